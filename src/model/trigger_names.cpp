#include "model/trigger_names.hpp"

#include "model/proof.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

NullableDatum text_value(const char* text) {
    return {CStringGetTextDatum(text), false};
}

NullableDatum name_value(const char* name) {
    return {DirectFunctionCall1(namein, CStringGetDatum(name)), false};
}

// TG_ARGV counts from 0.
NullableDatum arguments_of(const Trigger& trigger) {
    int count = trigger.tgnargs;
    if (count == 0)
        return {0, true};
    std::span<Datum> texts = make_span<Datum>(count);
    for (int i = 0; i < count; i++)
        texts[i] = CStringGetTextDatum(trigger.tgargs[i]);
    int first = 0;
    return {PointerGetDatum(construct_md_array(texts.data(), nullptr, 1, &count, &first, TEXTOID, -1, false,
                                               TYPALIGN_INT)),
            false};
}

} // namespace

Param* TriggerNames::find(int datum, AttrNumber column) const {
    const Binding* found = std::find_if(bindings_.begin(), bindings_.end(), [&](const Binding& binding) {
        return binding.datum == datum && binding.column == column;
    });
    return found != bindings_.end() ? found->reference : nullptr;
}

Param* TriggerNames::bind(int datum, AttrNumber column, Oid type, int32 typmod, Oid collation) {
    if (get_typtype(type) == TYPTYPE_PSEUDO)
        give_up_proof("It has a variable of a pseudo-type.");
    Param* reference = makeNode(Param);
    reference->paramkind = PARAM_EXEC;
    reference->paramid = static_cast<int>(variables_.size());
    reference->paramtype = type;
    reference->paramtypmod = typmod;
    reference->paramcollid = collation;
    reference->location = -1;
    variables_.push({.column = datum == function_.new_varno ? column : AttrNumber{InvalidAttrNumber},
                     .is_varlena = get_typlen(type) == -1});
    bindings_.push({datum, column, reference});
    return reference;
}

const Param* TriggerNames::declare(int datum, Oid type, int32 typmod, Oid collation) {
    return bind(datum, InvalidAttrNumber, type, typmod, collation);
}

// In an insertion, the fields of OLD are null.
Param* TriggerNames::field(int record, const char* name) {
    if (record != function_.new_varno && record != function_.old_varno)
        give_up_proof("It uses a record other than NEW and OLD.");
    auto number = static_cast<AttrNumber>(attnameAttNum(call_.tg_relation, name, false));
    if (number == InvalidAttrNumber)
        give_up_proof("It names a column that the table lacks.");
    Form_pg_attribute column = TupleDescAttr(RelationGetDescr(call_.tg_relation), number - 1);
    if (column->attgenerated)
        give_up_proof("It names a generated column.");
    Param* known = find(record, number);
    return known != nullptr ? known
                            : bind(record, number, column->atttypid, column->atttypmod, column->attcollation);
}

const Param* TriggerNames::target(int datum) {
    const PLpgSQL_datum* named = function_.datums[datum];
    const Param* reference = nullptr;
    if (named->dtype == PLPGSQL_DTYPE_VAR) {
        reference = find(datum);
    } else if (named->dtype == PLPGSQL_DTYPE_RECFIELD) {
        const auto* part = reinterpret_cast<const PLpgSQL_recfield*>(named);
        if (part->recparentno == function_.new_varno)
            reference = field(part->recparentno, part->fieldname);
    }
    if (reference == nullptr)
        give_up_proof("It assigns to something other than its own variables and the fields of NEW.");
    return reference;
}

NullableDatum TriggerNames::value_of(PLpgSQL_promise_type promise) const {
    switch (promise) {
    case PLPGSQL_PROMISE_TG_NAME:
        return name_value(call_.tg_trigger->tgname);
    case PLPGSQL_PROMISE_TG_WHEN:
        return text_value("BEFORE");
    case PLPGSQL_PROMISE_TG_LEVEL:
        return text_value("ROW");
    case PLPGSQL_PROMISE_TG_OP:
        return text_value(TRIGGER_FIRED_BY_INSERT(call_.tg_event) ? "INSERT" : "UPDATE");
    case PLPGSQL_PROMISE_TG_RELID:
        return {ObjectIdGetDatum(RelationGetRelid(call_.tg_relation)), false};
    case PLPGSQL_PROMISE_TG_TABLE_NAME:
        return name_value(RelationGetRelationName(call_.tg_relation));
    case PLPGSQL_PROMISE_TG_TABLE_SCHEMA:
        return name_value(get_namespace_name(RelationGetNamespace(call_.tg_relation)));
    case PLPGSQL_PROMISE_TG_NARGS:
        return {Int32GetDatum(call_.tg_trigger->tgnargs), false};
    case PLPGSQL_PROMISE_TG_ARGV:
        return arguments_of(*call_.tg_trigger);
    default:
        give_up_proof("It uses an unknown special variable.");
    }
}

Node* TriggerNames::special_variable(const PLpgSQL_var& variable) {
    const PLpgSQL_type& type = *variable.datatype;
    NullableDatum value = value_of(variable.promise);
    if (folds_special_variables_)
        return reinterpret_cast<Node*>(makeConst(type.typoid, type.atttypmod, type.collation, type.typlen,
                                                 value.value, value.isnull, type.typbyval));
    Param* reference = find(variable.dno);
    if (reference == nullptr) {
        reference = bind(variable.dno, InvalidAttrNumber, type.typoid, type.atttypmod, type.collation);
        variables_.back().start = value;
    }
    return reinterpret_cast<Node*>(reference);
}

Node* TriggerNames::reference_to(const ColumnRef& name) {
    std::array<const char*, 3> words{};
    int count = list_length(name.fields);
    if (count > std::ssize(words) || !IsA(llast(name.fields), String))
        give_up_proof("It uses a whole record.");
    for (int i = 0; i < count; i++)
        words[i] = strVal(list_nth(name.fields, i));

    int used = 0;
    const PLpgSQL_nsitem* item = library_.look_up_name(scope_, false, words[0], words[1], words[2], &used);
    Param* reference = nullptr;
    if (item != nullptr && item->itemtype == PLPGSQL_NSTYPE_REC && used == count - 1) {
        reference = field(item->itemno, words[used]);
    } else if (item != nullptr && item->itemtype == PLPGSQL_NSTYPE_VAR && used == count) {
        const PLpgSQL_datum* datum = function_.datums[item->itemno];
        if (datum->dtype == PLPGSQL_DTYPE_PROMISE)
            return special_variable(*reinterpret_cast<const PLpgSQL_var*>(datum));
        reference = find(item->itemno);
    }
    if (reference == nullptr)
        give_up_proof("It uses a whole record, or a name that it has not declared.");
    varies_ = true;
    return reinterpret_cast<Node*>(reference);
}

Node* TriggerNames::resolve(ParseState* parse, ColumnRef* name, Node* /*column*/) {
    return static_cast<Node*>(
        copyObjectImpl(static_cast<TriggerNames*>(parse->p_ref_hook_state)->reference_to(*name)));
}

Expr* TriggerNames::parse(const PLpgSQL_expr* source) {
    scope_ = source->ns;
    varies_ = false;
    ParseState* state = make_parsestate(nullptr);
    state->p_post_columnref_hook = resolve;
    state->p_ref_hook_state = this;
    return expression_planner(
        reinterpret_cast<Expr*>(parse_lone_expression(state, source->query, source->parseMode)));
}

const Const* TriggerNames::constant(const PLpgSQL_expr* source, Oid type) {
    if (Expr* general = parse(source); varies_ || contain_mutable_functions(reinterpret_cast<Node*>(general)))
        return nullptr;
    folds_special_variables_ = true;
    Expr* folded = parse(source);
    folds_special_variables_ = false;
    return IsA(folded, Const) && castNode(Const, folded)->consttype == type ? castNode(Const, folded)
                                                                            : nullptr;
}

} // namespace parallel_copy
