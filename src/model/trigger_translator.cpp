#include "model/trigger_translator.hpp"

#include "model/proof.hpp"
#include "model/trigger_names.hpp"
#include "server/bypass/data_errors.hpp"

extern "C" {
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

using Kind = TriggerStep::Kind;

// PL/pgSQL has rules of its own for records, and goes through text where there is no cast.
Expr* cast(Expr* value, Oid type, int32 typmod) {
    auto* node = reinterpret_cast<Node*>(value);
    Oid given = exprType(node);
    if (given == type && (typmod == -1 || exprTypmod(node) == typmod))
        return value;
    node = get_typtype(given) == TYPTYPE_PSEUDO || type_is_rowtype(given) || type_is_rowtype(type)
               ? nullptr
               : coerce_to_target_type(nullptr, node, given, type, typmod, COERCION_PLPGSQL,
                                       COERCE_IMPLICIT_CAST, -1);
    if (node == nullptr)
        give_up_proof("It converts a record.");
    return expression_planner(reinterpret_cast<Expr*>(node));
}

// By the type's output function, which a cast to text need not use.
Expr* as_text(Expr* value) {
    CoerceViaIO* text = makeNode(CoerceViaIO);
    text->arg = value;
    text->resulttype = TEXTOID;
    text->resultcollid = DEFAULT_COLLATION_OID;
    text->coerceformat = COERCE_IMPLICIT_CAST;
    text->location = -1;
    return &text->xpr;
}

char field_of(PLpgSQL_raise_option_type option) {
    switch (option) {
    case PLPGSQL_RAISEOPTION_ERRCODE:
        return PG_DIAG_SQLSTATE;
    case PLPGSQL_RAISEOPTION_MESSAGE:
        return PG_DIAG_MESSAGE_PRIMARY;
    case PLPGSQL_RAISEOPTION_DETAIL:
        return PG_DIAG_MESSAGE_DETAIL;
    case PLPGSQL_RAISEOPTION_HINT:
        return PG_DIAG_MESSAGE_HINT;
    case PLPGSQL_RAISEOPTION_COLUMN:
        return PG_DIAG_COLUMN_NAME;
    case PLPGSQL_RAISEOPTION_CONSTRAINT:
        return PG_DIAG_CONSTRAINT_NAME;
    case PLPGSQL_RAISEOPTION_DATATYPE:
        return PG_DIAG_DATATYPE_NAME;
    case PLPGSQL_RAISEOPTION_TABLE:
        return PG_DIAG_TABLE_NAME;
    case PLPGSQL_RAISEOPTION_SCHEMA:
        return PG_DIAG_SCHEMA_NAME;
    }
    give_up_proof("It has an unknown option of RAISE.");
}

// The methods that return a truth value tell whether control can pass beyond what they added.
class Translator {
public:
    Translator(const Plpgsql& library, const PLpgSQL_function& function, const TriggerData& call,
               TriggerProgram& program)
        : library_(library), function_(function), program_(program),
          names_(library, function, call, program.variables) {}

    bool add_block(const PLpgSQL_stmt_block& block);

private:
    struct Branch {
        const PLpgSQL_expr* condition;
        List* statements;
    };

    bool add_statements(List* statements);
    bool add_statement(PLpgSQL_stmt* statement);
    void add_declaration(const PLpgSQL_datum* datum);
    void add_assignment(const Param* target, Expr* value, const char* context);
    bool add_branches(std::span<const Branch> branches, const char* context, const auto& add_rest);
    bool add_if(const PLpgSQL_stmt_if& statement, const char* context);
    bool add_case(const PLpgSQL_stmt_case& statement, const char* context);
    void add_return(const PLpgSQL_stmt_return& statement, const char* context);
    bool add_raise(const PLpgSQL_stmt_raise& statement, const char* context);
    void add_format(const PLpgSQL_stmt_raise& statement, TriggerReport& report);

    int add(Expr* value) {
        program_.expressions.push(value);
        return static_cast<int>(program_.expressions.size()) - 1;
    }
    int add(const TriggerStep& step) {
        program_.steps.push(step);
        return static_cast<int>(program_.steps.size()) - 1;
    }
    void land(int jump) { program_.steps[jump].target = static_cast<int>(program_.steps.size()); }

    const Plpgsql& library_;
    const PLpgSQL_function& function_;
    TriggerProgram& program_;
    TriggerNames names_;
};

bool Translator::add_block(const PLpgSQL_stmt_block& block) {
    if (block.exceptions != nullptr)
        give_up_proof("It has an EXCEPTION block.");
    for (int datum : std::span(block.initvarnos, block.n_initvars))
        add_declaration(function_.datums[datum]);
    return add_statements(block.body);
}

void Translator::add_declaration(const PLpgSQL_datum* datum) {
    const auto* variable = reinterpret_cast<const PLpgSQL_var*>(datum);
    if (datum->dtype != PLPGSQL_DTYPE_VAR || variable->notnull)
        give_up_proof("It declares a record, or a variable that is NOT NULL.");
    const PLpgSQL_type& type = *variable->datatype;
    if (variable->default_val == nullptr && type.typtype == TYPTYPE_DOMAIN)
        give_up_proof("It declares a variable of a domain without a value.");

    Expr* value = variable->default_val != nullptr
                      ? names_.parse(variable->default_val)
                      : &makeNullConst(type.typoid, type.atttypmod, type.collation)->xpr;
    add_assignment(names_.declare(datum->dno, type.typoid, type.atttypmod, type.collation), value,
                   psprintf(_("PL/pgSQL function %s line %d %s"), function_.fn_signature, variable->lineno,
                            _("during statement block local variable initialization")));
}

void Translator::add_assignment(const Param* target, Expr* value, const char* context) {
    add({Kind::assign, context, add(cast(value, target->paramtype, target->paramtypmod)), target->paramid});
}

bool Translator::add_statements(List* statements) {
    check_stack_depth();
    ListCell* cell = nullptr;
    foreach (cell, statements) {
        if (!add_statement(static_cast<PLpgSQL_stmt*>(lfirst(cell))))
            return false;
    }
    return true;
}

bool Translator::add_statement(PLpgSQL_stmt* statement) {
    const char* name = library_.statement_name(statement);
    const char* context =
        psprintf(_("PL/pgSQL function %s line %d at %s"), function_.fn_signature, statement->lineno, name);
    switch (statement->cmd_type) {
    case PLPGSQL_STMT_BLOCK:
        return add_block(*reinterpret_cast<PLpgSQL_stmt_block*>(statement));
    case PLPGSQL_STMT_ASSIGN: {
        const auto* assignment = reinterpret_cast<PLpgSQL_stmt_assign*>(statement);
        const Param* target = names_.target(assignment->varno);
        add_assignment(target, names_.parse(assignment->expr), context);
        return true;
    }
    case PLPGSQL_STMT_IF:
        return add_if(*reinterpret_cast<PLpgSQL_stmt_if*>(statement), context);
    case PLPGSQL_STMT_CASE:
        return add_case(*reinterpret_cast<PLpgSQL_stmt_case*>(statement), context);
    case PLPGSQL_STMT_RAISE:
        return add_raise(*reinterpret_cast<PLpgSQL_stmt_raise*>(statement), context);
    case PLPGSQL_STMT_RETURN:
        add_return(*reinterpret_cast<PLpgSQL_stmt_return*>(statement), context);
        return false;
    default:
        give_up_proof(psprintf("It has a statement of the kind \"%s\".", name));
    }
}

// "add_rest" adds what is done if no condition holds.
bool Translator::add_branches(std::span<const Branch> branches, const char* context, const auto& add_rest) {
    Array<int> exits;
    const Branch* certain = nullptr;
    for (const Branch& branch : branches) {
        const Const* truth = names_.constant(branch.condition, BOOLOID);
        if (truth != nullptr && !truth->constisnull && DatumGetBool(truth->constvalue)) {
            certain = &branch;
            break;
        }
        if (truth != nullptr)
            continue;
        int test = add({Kind::jump_unless, context, add(cast(names_.parse(branch.condition), BOOLOID, -1))});
        if (add_statements(branch.statements))
            exits.push(add({Kind::jump, context}));
        land(test);
    }
    bool goes_on = certain != nullptr ? add_statements(certain->statements) : add_rest();
    for (int jump : exits)
        land(jump);
    return goes_on || !exits.empty();
}

bool Translator::add_if(const PLpgSQL_stmt_if& statement, const char* context) {
    Array<Branch> branches;
    branches.push({statement.cond, statement.then_body});
    ListCell* cell = nullptr;
    foreach (cell, statement.elsif_list) {
        const auto* branch = static_cast<PLpgSQL_if_elsif*>(lfirst(cell));
        branches.push({branch->cond, branch->stmts});
    }
    return add_branches(branches.span(), context, [&] { return add_statements(statement.else_body); });
}

// The conditions name a hidden variable, which takes the type of the value that is tested.
bool Translator::add_case(const PLpgSQL_stmt_case& statement, const char* context) {
    if (statement.t_expr != nullptr) {
        Expr* tested = names_.parse(statement.t_expr);
        Oid type = exprType(reinterpret_cast<Node*>(tested));
        int32 typmod = exprTypmod(reinterpret_cast<Node*>(tested));
        add_assignment(names_.declare(statement.t_varno, type, typmod, get_typcollation(type)), tested,
                       context);
    }
    Array<Branch> branches;
    ListCell* cell = nullptr;
    foreach (cell, statement.case_when_list) {
        const auto* branch = static_cast<PLpgSQL_case_when*>(lfirst(cell));
        branches.push({branch->expr, branch->stmts});
    }
    return add_branches(branches.span(), context, [&] {
        if (statement.have_else)
            return add_statements(statement.else_stmts);
        auto* report = make<TriggerReport>(TriggerReport{ERROR, ERRCODE_CASE_NOT_FOUND, {}});
        report->parts.push({0, _("case not found"), -1});
        report->parts.push({PG_DIAG_MESSAGE_HINT, _("CASE statement is missing ELSE part."), -1});
        add({.kind = Kind::report, .context = context, .report = report});
        return false;
    });
}

// In an insertion, OLD is null.
void Translator::add_return(const PLpgSQL_stmt_return& statement, const char* context) {
    Expr* value = statement.expr != nullptr ? names_.parse(statement.expr) : nullptr;
    if (statement.retvarno == function_.new_varno)
        add({Kind::keep_row, context});
    else if (statement.retvarno == function_.old_varno ||
             (value != nullptr && IsA(value, Const) && castNode(Const, value)->constisnull))
        add({Kind::drop_row, context});
    else
        give_up_proof("It returns something other than NEW, OLD or NULL.");
}

// PL/pgSQL has checked that there is a value for each placeholder.
void Translator::add_format(const PLpgSQL_stmt_raise& statement, TriggerReport& report) {
    std::string_view rest = statement.message;
    for (int used = 0;;) {
        std::size_t length = std::min(rest.find('%'), rest.size());
        report.parts.push({0, pnstrdup(rest.data(), length), -1});
        rest.remove_prefix(length);
        if (rest.empty())
            return;
        if (rest.starts_with("%%")) {
            report.parts.push({0, "%", -1});
            rest.remove_prefix(2);
        } else {
            const auto* value = static_cast<PLpgSQL_expr*>(list_nth(statement.params, used++));
            report.parts.push({0, nullptr, add(as_text(names_.parse(value)))});
            rest.remove_prefix(1);
        }
    }
}

bool Translator::add_raise(const PLpgSQL_stmt_raise& statement, const char* context) {
    if (statement.condname == nullptr && statement.message == nullptr && statement.options == NIL)
        give_up_proof("It has a RAISE without parameters.");
    auto* report = make<TriggerReport>(TriggerReport{statement.elog_level, 0, {}});
    const char* condition = statement.condname;
    std::bitset<128> given;
    given[PG_DIAG_SQLSTATE] = condition != nullptr;
    given[PG_DIAG_MESSAGE_PRIMARY] = statement.message != nullptr;
    if (statement.message != nullptr)
        add_format(statement, *report);

    ListCell* cell = nullptr;
    foreach (cell, statement.options) {
        const auto* option = static_cast<PLpgSQL_raise_option*>(lfirst(cell));
        char field = field_of(option->opt_type);
        if (given[field])
            give_up_proof("It gives an option of RAISE twice.");
        given[field] = true;
        if (field != PG_DIAG_SQLSTATE)
            report->parts.push({field, nullptr, add(as_text(names_.parse(option->expr)))});
        else if (const Const* code = names_.constant(option->expr, TEXTOID);
                 code != nullptr && !code->constisnull)
            condition = TextDatumGetCString(code->constvalue);
        else
            give_up_proof("It computes an error's code.");
    }

    bool is_error = report->level >= ERROR;
    if (condition != nullptr)
        report->sqlstate = library_.sqlstate_of(condition, true);
    if (report->sqlstate == 0 && is_error)
        report->sqlstate = ERRCODE_RAISE_EXCEPTION;
    // Such an error ends a load at once, without waiting for those of earlier rows.
    if (is_error && !is_data_error(report->sqlstate))
        give_up_proof("It raises an error whose code is not about a row.");
    if (!given[PG_DIAG_MESSAGE_PRIMARY])
        report->parts.push(
            {0, pstrdup(condition != nullptr ? condition : unpack_sql_state(report->sqlstate)), -1});
    add({.kind = Kind::report, .context = context, .report = report});
    return !is_error;
}

} // namespace

void translate_trigger(Relation table, const Trigger& trigger, CmdType event, TriggerProgram& program) {
    Trigger fired = trigger;
    TriggerData data{};
    data.type = T_TriggerData;
    data.tg_event = TRIGGER_EVENT_BEFORE | TRIGGER_EVENT_ROW |
                    (event == CMD_INSERT ? TRIGGER_EVENT_INSERT : TRIGGER_EVENT_UPDATE);
    data.tg_relation = table;
    data.tg_trigger = &fired;

    FmgrInfo function{};
    function.fn_oid = trigger.tgfoid;
    function.fn_mcxt = CurrentMemoryContext;
    auto* call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(0)));
    InitFunctionCallInfoData(*call, &function, 0, InvalidOid, reinterpret_cast<Node*>(&data), nullptr);

    Plpgsql library;
    const PLpgSQL_function& parsed = *library.compile(call, false);
    if (Translator(library, parsed, data, program).add_block(*parsed.action))
        give_up_proof("It may end without RETURN.");
}

} // namespace parallel_copy
