// The decoder of domains. It declines a value that fails a check, so that the server words the error. That
// runs the check twice, so it takes only domains whose checks have no effects and raise no errors.
#include "rows/types/decoder_object.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy::types {
namespace {

// A leakproof function raises no error that depends on its arguments. Nor do these, though they are not
// marked.
constexpr std::array<Oid, 12> harmless_functions = {
    F_NUMERIC_EQ,         F_NUMERIC_NE,       F_NUMERIC_LT,  F_NUMERIC_LE,    F_NUMERIC_GT,
    F_NUMERIC_GE,         F_TEXTLEN,          F_LENGTH_TEXT, F_LENGTH_BPCHAR, F_CHAR_LENGTH_TEXT,
    F_CHAR_LENGTH_BPCHAR, F_OCTET_LENGTH_TEXT};

bool may_fail(Oid function, void* /*context*/) {
    const bool is_harmless = std::ranges::count(harmless_functions, function) > 0 ||
                             (function < FirstGenbkiObjectId && get_func_leakproof(function) &&
                              func_volatile(function) == PROVOLATILE_IMMUTABLE);
    return !is_harmless ||
           !DatumGetBool(DirectFunctionCall2(has_function_privilege_id, ObjectIdGetDatum(function),
                                             PointerGetDatum(cstring_to_text("EXECUTE"))));
}

bool is_harmless(Node* node);

bool are_harmless(const List* arguments) {
    for (int i = 0; i < list_length(arguments); i++) {
        if (!is_harmless(static_cast<Node*>(list_nth(arguments, i))))
            return false;
    }
    return true;
}

bool is_harmless(Node* node) {
    check_stack_depth();
    if (check_functions_in_node(node, may_fail, nullptr))
        return false;
    switch (nodeTag(node)) {
    case T_Const:
    case T_CoerceToDomainValue:
        return true;
    case T_RelabelType:
        return is_harmless(reinterpret_cast<Node*>(castNode(RelabelType, node)->arg));
    case T_NullTest:
        return is_harmless(reinterpret_cast<Node*>(castNode(NullTest, node)->arg));
    case T_BoolExpr:
        return are_harmless(castNode(BoolExpr, node)->args);
    case T_OpExpr:
        return are_harmless(castNode(OpExpr, node)->args);
    case T_FuncExpr:
        return are_harmless(castNode(FuncExpr, node)->args);
    case T_ScalarArrayOpExpr:
        return are_harmless(castNode(ScalarArrayOpExpr, node)->args);
    default:
        return false;
    }
}

class Domain final : public DecoderObject {
public:
    Domain(const ColumnType& type, DecoderObject& base, List* checks, bool is_not_null)
        : DecoderObject(type.oid), base_(base), checks_(ExecInitCheck(checks, nullptr)),
          context_(CreateStandaloneExprContext()),
          verifies_text_(type.form == ValueForm::text && type_is_collatable(type.oid)),
          accepts_null_(!is_not_null && passes(0, true)) {}

    bool decode(Surroundings& surroundings, std::string_view field, Datum& value) override {
        // A reader may offer a field before it raises the error for bytes that its escapes have made.
        return (!verifies_text_ || surroundings.is_valid_text(field.data(), field.size())) &&
               base_.decode(surroundings, field, value) && passes(value, false);
    }

    bool accepts_null() const override { return accepts_null_; }

private:
    bool passes(Datum value, bool is_null) {
        context_->domainValue_datum = value;
        context_->domainValue_isNull = is_null;
        const bool holds = ExecCheck(checks_, context_);
        ResetExprContext(context_);
        return holds;
    }

    DecoderObject& base_;
    ExprState* checks_;
    ExprContext* context_;
    bool verifies_text_;
    bool accepts_null_;
};

} // namespace

DecoderObject* make_domain_decoder(const ColumnType& type) {
    ColumnType base{.typmod = -1, .form = type.form};
    base.oid = getBaseTypeAndTypmod(type.oid, &base.typmod);
    if (base.oid == type.oid)
        return nullptr;

    // The reference is dropped with the memory context, so it cannot be on the stack.
    auto* reference = make<DomainConstraintRef>();
    InitDomainConstraintRef(type.oid, reference, CurrentMemoryContext, false);
    List* checks = NIL;
    bool is_not_null = false;
    ListCell* cell = nullptr;
    foreach (cell, reference->constraints) {
        const auto* constraint = lfirst_node(DomainConstraintState, cell);
        if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL)
            is_not_null = true;
        else
            checks = lappend(checks, constraint->check_expr);
    }

    DecoderObject* decoder = are_harmless(checks) ? make_decoder(base) : nullptr;
    return decoder == nullptr || reference->constraints == NIL
               ? decoder
               : make<Domain>(type, *decoder, checks, is_not_null);
}

} // namespace parallel_copy::types
