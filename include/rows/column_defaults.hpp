// Evaluates column defaults, with the values that the leader drew for the chunk.
#pragma once

#include "rows/executor.hpp"

namespace parallel_copy {

class ColumnDefaults {
public:
    ColumnDefaults(const LoadPlan& plan, const Executor& executor);
    // As if the columns had none.
    explicit ColumnDefaults(TupleDesc columns)
        : context_(nullptr), columns_(make_span<Column>(columns->natts)) {}

    bool has_default(AttrNumber attribute) const { return columns_[attribute - 1].expression != nullptr; }

    // The other columns are absent from now on.
    void expect(std::span<const FieldPlan> fields);

    // The values are taken in order.
    void supply(std::span<int64> drawn_values) { reset(drawn_values, false); }
    // Evaluates nothing from now on, but lists which draw each value would be for.
    void record_demand(std::span<int64> uses) { reset(uses, true); }
    std::size_t values_used() const { return next_value_; }
    bool ran_out() const { return ran_out_; }
    bool has_failed() const { return ran_out_ || evaluating_; }

    void evaluate(AttrNumber attribute, Datum* values, bool* nulls);

    // Sets the columns that the input does not give.
    void fill_absent(Datum* values, bool* nulls) {
        for (AttrNumber attribute : absent_)
            evaluate(attribute, values, nulls);
    }

private:
    struct Column {
        ExprState* expression;
        PlanRange draws;
    };

    void reset(std::span<int64> drawn_values, bool recording);

    ExprContext* context_;
    std::span<const Draw> uses_;
    std::span<Column> columns_;
    Array<AttrNumber> absent_;
    std::span<ParamExecData> parameters_;
    std::span<int64> drawn_values_;
    std::size_t next_value_ = 0;
    bool recording_ = false;
    bool ran_out_ = false;
    bool evaluating_ = false;
};

} // namespace parallel_copy
