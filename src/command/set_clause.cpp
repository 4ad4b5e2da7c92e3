#include "command/set_clause.hpp"

#include "model/assignments.hpp"
#include "server/action.hpp"
#include "server/versions/walker.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

constexpr std::string_view prefix = "UPDATE t SET ";
constexpr std::string_view file_name = "_file";
constexpr std::string_view line_name = "_line";

// The position of an error is one in the option's string, which the report then shows.
void in_option(const char* statement, Action work) {
    auto describe = [](void* source) {
        if (const int position = geterrposition(); position > 0) {
            errposition(0);
            internalerrposition(std::max(position - static_cast<int>(prefix.size()), 1));
            internalerrquery(static_cast<const char*>(source) + prefix.size());
        }
        errcontext("COPY option \"set\"");
    };
    ErrorContextCallback callback{error_context_stack, describe, const_cast<char*>(statement)};
    error_context_stack = &callback;
    work();
    error_context_stack = callback.previous;
}

[[noreturn]] void refuse(const char* statement, int sqlstate, const char* message, int location) {
    ParseState* parse = make_parsestate(nullptr);
    parse->p_sourcetext = statement;
    ereport(ERROR, errcode(sqlstate), errmsg_internal("%s", message), parser_errposition(parse, location));
    pg_unreachable();
}

const char* name_in(const ColumnRef& reference) {
    return list_length(reference.fields) == 1 && IsA(linitial(reference.fields), String)
               ? strVal(linitial(reference.fields))
               : nullptr;
}

// Null unless the expression is a field and nothing more.
const char* bare_field_in(Node* raw) {
    const char* name = IsA(raw, ColumnRef) ? name_in(*castNode(ColumnRef, raw)) : nullptr;
    return name != nullptr && name != file_name && name != line_name ? name : nullptr;
}

Node* variable(AttrNumber number, Oid type, int32 typmod, int location) {
    Var* result = makeVar(1, number, type, typmod, get_typcollation(type), 0);
    result->location = location;
    return reinterpret_cast<Node*>(result);
}

Node* value_of(const Assignments& assignments, const Operand& operand, int location) {
    if (operand.type != UNKNOWNOID)
        return variable(static_cast<AttrNumber>(&operand - assignments.operands.data() + 1), operand.type,
                        operand.typmod, location);
    Param* unknown = makeNode(Param);
    unknown->paramkind = PARAM_EXTERN;
    unknown->paramtype = UNKNOWNOID;
    unknown->paramtypmod = -1;
    unknown->location = location;
    return reinterpret_cast<Node*>(unknown);
}

Node* give_type(ParseState* /*parse*/, Param* unknown, Oid type, int32 /*typmod*/, int /*location*/) {
    if (unknown->paramtype != UNKNOWNOID)
        return nullptr;
    unknown->paramtype = type;
    unknown->paramcollid = get_typcollation(type);
    return reinterpret_cast<Node*>(unknown);
}

Node* resolve_name(ParseState* parse, ColumnRef* reference) {
    const auto& assignments = *static_cast<const Assignments*>(parse->p_ref_hook_state);
    const char* name = name_in(*reference);
    if (name == nullptr)
        return nullptr;
    if (name == file_name)
        return variable(file_variable(assignments), TEXTOID, -1, reference->location);
    if (name == line_name)
        return variable(line_variable(assignments), INT8OID, -1, reference->location);
    for (const Operand& operand : assignments.operands) {
        if (operand.column == InvalidAttrNumber && std::strcmp(NameStr(operand.name), name) == 0)
            return value_of(assignments, operand, reference->location);
    }
    return nullptr;
}

// Finds the first node that makes the expression more than a function of one row.
bool find_forbidden(Node* node, void* found) {
    if (node == nullptr)
        return false;
    const bool returns_set = (IsA(node, FuncExpr) && castNode(FuncExpr, node)->funcretset) ||
                             (IsA(node, OpExpr) && castNode(OpExpr, node)->opretset);
    if (returns_set || IsA(node, Aggref) || IsA(node, GroupingFunc) || IsA(node, WindowFunc) ||
        IsA(node, SubLink)) {
        *static_cast<Node**>(found) = node;
        return true;
    }
    return expression_tree_walker(node, as_walker(find_forbidden), found);
}

} // namespace

SetClause::SetClause(const char* option, Relation target) : target_(target) {
    if (option == nullptr)
        return;
    statement_ = psprintf("%s%s", prefix.data(), option);
    assignments_.first_operand = static_cast<AttrNumber>(RelationGetNumberOfAttributes(target) + 1);
    in_option(statement_, [&] { parse_targets(); });
    assignments_.columns = columns_.span();
    assignments_.operands = operands_.span();
}

void SetClause::parse_targets() {
    List* statements = raw_parser(statement_, RAW_PARSE_DEFAULT);
    const auto* update = castNode(UpdateStmt, linitial_node(RawStmt, statements)->stmt);
    UpdateStmt* plain = makeNode(UpdateStmt);
    plain->relation = update->relation;
    plain->targetList = targets_ = update->targetList;
    if (list_length(statements) != 1 || !equal(update, plain))
        refuse(statement_, ERRCODE_SYNTAX_ERROR, "only a list of assignments is allowed", -1);

    // The type of a field's first operand shows "dialect auto" what the field holds, so text comes last.
    ListCell* cell = nullptr;
    foreach (cell, targets_)
        add_column(*lfirst_node(ResTarget, cell));
    foreach (cell, targets_) {
        if (Node* raw = lfirst_node(ResTarget, cell)->val; bare_field_in(raw) == nullptr)
            note_names(raw, this);
    }
}

void SetClause::add_column(const ResTarget& target) {
    if (target.indirection != NIL || IsA(target.val, MultiAssignRef))
        refuse(statement_, ERRCODE_FEATURE_NOT_SUPPORTED, "an assignment must be to one whole column",
               target.location);
    const auto attribute = static_cast<AttrNumber>(attnameAttNum(target_, target.name, false));
    if (attribute == InvalidAttrNumber)
        refuse(statement_, ERRCODE_UNDEFINED_COLUMN,
               psprintf("column \"%s\" of relation \"%s\" does not exist", target.name,
                        RelationGetRelationName(target_)),
               target.location);
    if (TupleDescAttr(RelationGetDescr(target_), attribute - 1)->attgenerated)
        refuse(statement_, ERRCODE_INVALID_COLUMN_REFERENCE,
               psprintf("column \"%s\" is a generated column", target.name), target.location);
    if (std::ranges::count(columns_, attribute, &FieldPlan::attribute) > 0)
        refuse(statement_, ERRCODE_DUPLICATE_COLUMN,
               psprintf("column \"%s\" is assigned more than once", target.name), target.location);
    columns_.push({attribute});
    if (const char* name = bare_field_in(target.val))
        add_operand(name, attribute);
}

// A domain's checks are left to the expression, since they must also see a field that is absent.
void SetClause::add_operand(const char* name, AttrNumber column) {
    Operand* last = nullptr;
    for (Operand& known : operands_)
        last = std::strcmp(NameStr(known.name), name) == 0 ? &known : last;
    if (last != nullptr && last->column == column)
        return;
    if (operands_.size() == MaxHeapAttributeNumber)
        refuse(statement_, ERRCODE_TOO_MANY_COLUMNS,
               psprintf("expressions can read at most %d fields", MaxHeapAttributeNumber), -1);
    if (last != nullptr)
        last->next = static_cast<AttrNumber>(assignments_.first_operand + operands_.size());

    Operand operand{.type = TEXTOID, .typmod = -1, .column = column, .is_first = last == nullptr};
    namestrcpy(&operand.name, name);
    if (column != InvalidAttrNumber) {
        Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(target_), column - 1);
        operand.typmod = attribute->atttypmod;
        operand.type = getBaseTypeAndTypmod(attribute->atttypid, &operand.typmod);
    }
    operands_.push(operand);
}

bool SetClause::note_names(Node* node, void* self) {
    auto& clause = *static_cast<SetClause*>(self);
    if (node == nullptr)
        return false;
    if (IsA(node, SubLink) || IsA(node, SelectStmt))
        refuse(clause.statement_, ERRCODE_FEATURE_NOT_SUPPORTED, "subqueries are not allowed",
               exprLocation(node));
    if (!IsA(node, ColumnRef))
        return raw_expression_tree_walker(node, as_walker(note_names), self);

    const char* name = name_in(*castNode(ColumnRef, node));
    if (name == nullptr)
        refuse(clause.statement_, ERRCODE_SYNTAX_ERROR, "the name of a field cannot be qualified",
               exprLocation(node));
    clause.reads_file_name_ |= name == file_name;
    if (bare_field_in(node) != nullptr)
        clause.add_operand(name, InvalidAttrNumber);
    return false;
}

List* SetClause::with_assigned(List* columns) const {
    columns = list_copy(columns);
    for (const FieldPlan& assigned : columns_)
        columns = list_append_unique_int(columns, assigned.attribute);
    return columns;
}

Node* SetClause::analyse_value(ParseState* parse, const ResTarget& target, AttrNumber attribute,
                               const Assignments& assignments) const {
    Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target_), attribute - 1);
    const int location = exprLocation(target.val);
    Node* value = nullptr;
    if (IsA(target.val, SetToDefault)) {
        value = build_column_default(target_, attribute);
        if (value == nullptr)
            value = reinterpret_cast<Node*>(makeNullConst(UNKNOWNOID, -1, InvalidOid));
    } else if (bare_field_in(target.val) != nullptr) {
        value = value_of(assignments, *std::ranges::find(assignments.operands, attribute, &Operand::column),
                         location);
    } else {
        value = transformExpr(parse, static_cast<Node*>(copyObjectImpl(target.val)), EXPR_KIND_OTHER);
    }
    if (Node* forbidden = nullptr; find_forbidden(value, static_cast<void*>(&forbidden)))
        refuse(statement_, ERRCODE_FEATURE_NOT_SUPPORTED,
               "aggregate, window and set-returning functions are not allowed", exprLocation(forbidden));

    Node* coerced = coerce_to_target_type(parse, value, exprType(value), column->atttypid, column->atttypmod,
                                          COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
    if (coerced == nullptr)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" is of type %s but expression is of type %s", target.name,
                       format_type_be(column->atttypid), format_type_be(exprType(value))),
                errhint("Cast the expression."), parser_errposition(parse, location));
    assign_expr_collations(parse, coerced);
    return coerced;
}

void SetClause::analyse(InputPlan& plan) const {
    if (targets_ == NIL)
        return;
    ParseState* parse = make_parsestate(nullptr);
    parse->p_sourcetext = statement_;
    parse->p_pre_columnref_hook = resolve_name;
    parse->p_ref_hook_state = &plan.assignments;
    parse->p_coerce_param_hook = give_type;

    List* expressions = NIL;
    in_option(statement_, [&] {
        for (int i = 0; i < list_length(targets_); i++) {
            Node* value = analyse_value(parse, *list_nth_node(ResTarget, targets_, i), columns_[i].attribute,
                                        plan.assignments);
            Expr* planned = expression_planner(reinterpret_cast<Expr*>(value));
            (void)ExecInitExpr(planned, nullptr); // It checks the right to execute each function.
            expressions = lappend(expressions, planned);
        }
    });
    free_parsestate(parse);
    const char* text = nodeToString(expressions);
    plan.assignments.expressions = {text, std::strlen(text) + 1};
}

} // namespace parallel_copy
