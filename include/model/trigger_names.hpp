// Parses the expressions of a trigger's function, and makes the names in them variables of its program.
#pragma once

#include "model/trigger_program.hpp"
#include "server/plpgsql.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

class TriggerNames {
public:
    TriggerNames(const Plpgsql& library, const PLpgSQL_function& function, const TriggerData& call,
                 Array<TriggerVariable>& variables)
        : library_(library), function_(function), call_(call), variables_(variables) {}

    // Each takes one of the function's datums, and returns a reference to its variable.
    const Param* declare(int datum, Oid type, int32 typmod, Oid collation);
    const Param* target(int datum);

    // The result is planned.
    Expr* parse(const PLpgSQL_expr* source);
    // Null unless the expression has that type and depends only on the trigger, as a test of TG_OP does.
    const Const* constant(const PLpgSQL_expr* source, Oid type);

private:
    struct Binding {
        int datum;
        AttrNumber column; // If the datum is NEW or OLD.
        Param* reference;
    };

    static Node* resolve(ParseState* parse, ColumnRef* name, Node* column);
    Node* reference_to(const ColumnRef& name);
    Param* find(int datum, AttrNumber column = InvalidAttrNumber) const;
    Param* bind(int datum, AttrNumber column, Oid type, int32 typmod, Oid collation);
    Param* field(int record, const char* name);
    Node* special_variable(const PLpgSQL_var& variable);
    NullableDatum value_of(PLpgSQL_promise_type promise) const;

    const Plpgsql& library_;
    const PLpgSQL_function& function_;
    const TriggerData& call_;
    Array<TriggerVariable>& variables_;
    Array<Binding> bindings_;

    // Of the expression that is being parsed.
    PLpgSQL_nsitem* scope_ = nullptr;
    bool varies_ = false;
    // Not as a rule, since the planner would then drop operands that raise an error in PL/pgSQL.
    bool folds_special_variables_ = false;
};

} // namespace parallel_copy
