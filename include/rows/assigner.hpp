// Evaluates the expressions of the option "set" for each row, in the order in which they are written.
#pragma once

#include "model/error_position.hpp"
#include "rows/column_defaults.hpp"
#include "rows/types/decoder_object.hpp"

namespace parallel_copy {

class Assigner {
public:
    Assigner(const LoadPlan& plan, const Executor& executor, ColumnDefaults& defaults,
             ErrorPosition& position);

    // For each row that has taken its defaults. It takes the values of all expressions at once, as a
    // rehearsal does not learn which of them will fail.
    void take_draws() {
        if (draws_.first < draws_.end)
            defaults_.take_draws(draws_);
    }

    // The arrays have the operands after the table's columns.
    void assign(Datum* values, bool* nulls);

private:
    // A cast of a field's text that a decoder of ours tries first. Its result is a further variable, which is
    // null if it declines. So only the server's own cast can fail, and only where the expression comes to it.
    struct Cast {
        int operand;
        Oid type;
        types::DecoderObject* decoder;
    };

    struct Step {
        ExprState* expression;
        int shortcut; // A variable that is the result unless it is null, or -1.
        int column;
        int16 length;
        const char* name;
        std::size_t casts_end; // Of those that this and the earlier steps need.
    };

    static Node* put_decoders_first(Node* node, void* self);
    std::optional<AttrNumber> variable_for(const CoerceViaIO& cast);
    TupleDesc describe_variables() const;
    void set_origin();
    void decode(std::size_t number);

    const Assignments& assignments_;
    ColumnDefaults& defaults_;
    ErrorPosition& position_;
    ExprContext* context_;
    types::Surroundings surroundings_;
    PlanRange draws_;
    Array<Step> steps_;
    Array<Cast> casts_;
    TupleTableSlot* variables_ = nullptr;
    bool reads_origin_ = false;
    Array<char> file_;   // As a value of type text.
    Array<char> padded_; // What a decoder reads.
};

} // namespace parallel_copy
