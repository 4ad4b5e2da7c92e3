// Evaluates column defaults, with the values that the leader drew for the chunk.
#pragma once

#include "rows/executor.hpp"

namespace parallel_copy {

class DefaultTaker {
public:
    virtual void take_default(AttrNumber attribute) = 0;

protected:
    ~DefaultTaker() = default;
};

class ColumnDefaults {
public:
    ColumnDefaults(const LoadPlan& plan, const Executor& executor);
    // Knows only which columns have one, so evaluate() must be diverted.
    ColumnDefaults(const InputPlan& plan, Relation table);

    bool has_default(AttrNumber attribute) const { return columns_[attribute - 1].exists; }
    // While there is a taker, evaluate() tells it and gives null.
    void divert_to(DefaultTaker* taker) { taker_ = taker; }

    // If the column is absent, and gets the same value in every row from now on.
    std::optional<NullableDatum> known_value(int attribute) const;

    // The other columns and operands are absent from now on, but for those that are assigned.
    void expect(std::span<const FieldPlan> fields);

    // The values are taken in order.
    void supply(std::span<int64> drawn_values) { reset(drawn_values, false); }
    // Evaluates nothing from now on, but lists which draw each value would be for.
    void record_demand(std::span<int64> uses) { reset(uses, true); }
    std::size_t values_used() const { return next_value_; }
    bool ran_out() const { return ran_out_; }
    bool has_failed() const { return ran_out_ || evaluating_; }

    // Gives the next values to the executor's parameters for these draws.
    void take_draws(PlanRange draws);
    void evaluate(AttrNumber attribute, Datum* values, bool* nulls);

    // Sets the columns that the input does not give.
    [[gnu::always_inline]] void fill_absent(Datum* values, bool* nulls) {
        for (AttrNumber attribute : absent_) {
            const Column& column = columns_[attribute - 1];
            if (column.kind == Kind::known) {
                values[attribute - 1] = column.value;
                nulls[attribute - 1] = column.is_null;
            } else if (column.kind == Kind::drawn && !recording_ && next_value_ < drawn_values_.size() &&
                       drawn_values_[next_value_] >= ~column.largest &&
                       drawn_values_[next_value_] <= column.largest) {
                values[attribute - 1] = Int64GetDatum(drawn_values_[next_value_++]);
                nulls[attribute - 1] = false;
            } else {
                evaluate(attribute, values, nulls);
            }
        }
    }

private:
    enum class Kind : uint8 {
        known,    // It has none, or a constant one that has been evaluated.
        constant, // The first row that needs it evaluates it, and gets any error.
        drawn,    // A drawn integer as it is.
        computed,
    };

    struct Column {
        ExprState* expression;
        PlanRange draws;
        Kind kind;
        bool is_null;
        bool exists;
        Datum value;
        int64 largest; // That a drawn value may be.
    };

    void reset(std::span<int64> drawn_values, bool recording);

    const Assignments& assignments_;
    TupleDesc descriptor_;
    MemoryContext memory_ = CurrentMemoryContext;
    ExprContext* context_;
    std::span<const Draw> uses_;
    std::span<Column> columns_;
    Array<AttrNumber> absent_;
    std::span<ParamExecData> parameters_;
    std::span<int64> drawn_values_;
    DefaultTaker* taker_ = nullptr;
    std::size_t next_value_ = 0;
    bool recording_ = false;
    bool ran_out_ = false;
    bool evaluating_ = false;
};

} // namespace parallel_copy
