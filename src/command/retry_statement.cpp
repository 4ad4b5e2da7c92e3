#include "command/retry_statement.hpp"

#include "server/copy_options.hpp"

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/ruleutils.h"
}

namespace parallel_copy {
namespace {

// Any other option applies again.
constexpr std::string_view options_of_one_load[] = {
    "parallel", "on_error", "reject_table", "reject_limit", "freeze",       "create_table", "dialect",
    "encoding", "match_by", "skip_lines",   "skip_footer",  "load_history", "force",        "if_no_files"};

List* lasting_options(List* options) {
    List* kept = NIL;
    ListCell* cell = nullptr;
    foreach (cell, options) {
        if (std::ranges::count(options_of_one_load, lfirst_node(DefElem, cell)->defname) == 0)
            kept = lappend(kept, lfirst(cell));
    }
    return kept;
}

List* with_option(List* options, const char* name, std::string_view value) {
    auto* argument = reinterpret_cast<Node*>(makeString(pnstrdup(value.data(), value.size())));
    options = list_delete_ptr(options, option_named(options, name));
    return lappend(options, makeDefElem(pstrdup(name), argument, -1));
}

// What "dialect auto" has made of the syntax. Its guesses about values are kept apart.
List* with_choices(List* options, const Request& request, const InputPlan& plan) {
    auto add_if = [&](bool applies, const char* name, std::string_view value) {
        options = applies ? with_option(options, name, value) : options;
    };
    const Dialect& dialect = plan.dialect;
    add_if(plan.whole_documents, "records", "false");
    add_if(plan.traits.has_text_rows && plan.spelling.formatted_numbers, "formatted_numbers", "true");
    if (request.format().is_own())
        return options;
    add_if(true, "delimiter", dialect.whole_delimiter());
    add_if(dialect.format == FormatId::csv && dialect.quote != '"', "quote", {&dialect.quote, 1});
    add_if(dialect.format == FormatId::csv && dialect.escape != dialect.quote, "escape",
           {&dialect.escape, 1});
    add_if(dialect.keeps_stray_quotes, "stray_quotes", "keep");
    add_if(dialect.trims, "trim", "true");
    add_if(request.reading.trailing_delimiter == true, "trailing_delimiter", "true");
    add_if(plan.tolerance.skip_blank_lines, "blank_lines", "skip");
    add_if(request.reading.decimal_separator.has_value(), "decimal_separator",
           {&plan.spelling.separators.decimal, 1});
    return options;
}

List* options_of_load(const CopyStmt& statement, const Request& request, const InputPlan& plan) {
    // Parquet's rejects are JSON.
    List* options = with_option(lasting_options(statement.options), "format",
                                plan.dialect.format == FormatId::parquet ? "json" : request.format().name);
    if (plan.header != Header::none)
        options =
            with_option(options, "header", request.reading.header == HeaderUse::by_name ? "by_name" : "true");
    return request.detects_dialect ? with_choices(options, request, plan) : options;
}

void append_list(StringInfo text, List* strings, const char* (*quote)(const char*)) {
    ListCell* cell = nullptr;
    foreach (cell, strings)
        appendStringInfo(text, "%s%s", foreach_current_index(cell) == 0 ? "(" : ", ",
                         quote(strVal(lfirst(cell))));
    appendStringInfoChar(text, ')');
}

void append_option(StringInfo text, DefElem* option) {
    appendStringInfoString(text, quote_identifier(option->defname));
    if (option->arg == nullptr)
        return;
    appendStringInfoChar(text, ' ');
    if (IsA(option->arg, List))
        append_list(text, castNode(List, option->arg),
                    [](const char* item) -> const char* { return quote_literal_cstr(item); });
    else if (IsA(option->arg, String))
        appendStringInfoString(text, quote_literal_cstr(defGetString(option)));
    else
        appendStringInfoString(text, defGetString(option));
}

// Fields that were matched by position keep their columns, whatever becomes of the table's order.
List* column_names(const CopyStmt& statement, const Request& request, const InputPlan& plan,
                   Relation target) {
    const bool is_by_name = request.format().is_own()
                                ? !plan.whole_documents
                                : request.reading.header == HeaderUse::by_name ||
                                      option_named(statement.options, "fields") != nullptr;
    if (is_by_name || (statement.attlist != NIL && !plan.whole_documents))
        return statement.attlist;
    List* names = NIL;
    TupleDesc columns = RelationGetDescr(target);
    for (const FieldPlan& field : plan.fields) {
        if (field.attribute == InvalidAttrNumber)
            continue;
        if (!plan.assignments.is_operand(field.attribute))
            names = lappend(
                names, makeString(pstrdup(NameStr(TupleDescAttr(columns, field.attribute - 1)->attname))));
        else if (!request.format().is_own())
            names =
                lappend(names, makeString(pstrdup(NameStr(plan.assignments.operand(field.attribute).name))));
    }
    // A list may be all that keeps a document out of a column.
    return names != NIL ? names : statement.attlist;
}

// With schemas, and with constants that read alike under any settings.
const char* text_of_condition(Node* raw, Relation target) {
    ParseState* parse = make_parsestate(nullptr);
    addNSItemToQuery(parse,
                     addRangeTableEntryForRelation(parse, target, RowExclusiveLock, nullptr, false, false),
                     false, true, true);
    Node* condition = coerce_to_boolean(
        parse, transformExpr(parse, static_cast<Node*>(copyObjectImpl(raw)), EXPR_KIND_COPY_WHERE), "WHERE");

    const int nest_level = NewGUCNestLevel();
    for (const auto& [name, value] :
         {std::pair("search_path", ""), {"DateStyle", "ISO"}, {"extra_float_digits", "3"}})
        set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
    const char* text = deparse_expression(
        condition, deparse_context_for(RelationGetRelationName(target), RelationGetRelid(target)), false,
        false);
    AtEOXact_GUC(true, nest_level);
    return text;
}

} // namespace

LoadDescription describe_load(const CopyStmt& statement, const Request& request, const InputPlan& plan,
                              Relation target) {
    StringInfo text = makeStringInfo();
    if (List* names = column_names(statement, request, plan, target); names != NIL) {
        append_list(text, names, quote_identifier);
        appendStringInfoChar(text, ' ');
    }
    ListCell* cell = nullptr;
    foreach (cell, options_of_load(statement, request, plan)) {
        appendStringInfoString(text, foreach_current_index(cell) == 0 ? "FROM STDIN (" : ", ");
        append_option(text, lfirst_node(DefElem, cell));
    }
    appendStringInfoChar(text, ')');
    if (statement.whereClause != nullptr)
        appendStringInfo(text, " WHERE %s", text_of_condition(statement.whereClause, target));

    LoadDescription load{.statement = text->data,
                         .role = GetUserNameFromId(GetUserId(), false),
                         .target_owner = GetUserNameFromId(target->rd_rel->relowner, false),
                         // Receive functions convert from the client's.
                         .encoding = {plan.traits.has_typed_values ? PG_UTF8 : pg_get_client_encoding()}};
    load.capture_settings();
    Array<Oid> types;
    for (const Operand& operand :
         plan.traits.has_typed_values ? plan.assignments.operands : std::span<const Operand>())
        types.push(operand.column == InvalidAttrNumber ? operand.type : InvalidOid);
    load.operand_types = types.span();
    if (plan.checks.dialect_is_guessed)
        load.guesses = plan.checks.guesses;
    return load;
}

CopyStmt* parse_retry_statement(const char* text) {
    List* statements = raw_parser(text, RAW_PARSE_DEFAULT);
    Node* first = list_length(statements) == 1 ? linitial_node(RawStmt, statements)->stmt : nullptr;
    auto* statement = first != nullptr && IsA(first, CopyStmt) ? castNode(CopyStmt, first) : nullptr;
    if (statement == nullptr || !statement->is_from || statement->filename != nullptr)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the statement of a retry must be one COPY FROM STDIN"));
    return statement;
}

List* options_for_retry(List* options) {
    return with_option(with_option(lasting_options(options), "on_error", "reject"), "parallel", "0");
}

std::string_view option_value(const CopyStmt& statement, std::string_view name) {
    DefElem* option = option_named(statement.options, name);
    return option == nullptr || option->arg == nullptr || IsA(option->arg, List) ? "" : defGetString(option);
}

} // namespace parallel_copy
