#include "command/new_table.hpp"

#include "command/detection.hpp"
#include "command/feed.hpp"
#include "command/format_detection.hpp"
#include "command/options.hpp"
#include "command/statement.hpp"
#include "model/managers.hpp"
#include "server/errors.hpp"
#include "server/queries.hpp"
#include "server/table_creation.hpp"

extern "C" {
#include "access/xact.h"
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "parser/parser.h"
#include "utils/builtins.h"
}

namespace parallel_copy {
namespace {

// Nothing is opened for a statement that would be refused.
void check_may_create(const UtilityCall& call) {
    if (call.has_earlier_hooks())
        call.submit_without_table();
    PreventCommandIfReadOnly("CREATE TABLE");
    auto* name = static_cast<RangeVar*>(copyObjectImpl(call.copy().relation));
    (void)RangeVarGetAndCheckCreationNamespace(name, NoLock, nullptr);
}

bool loads_by_position(const Request& request, const InputPlan& plan) {
    if (request.format().is_own())
        return plan.whole_documents || plan.matches_by_position;
    return request.reading.header != HeaderUse::by_name &&
           (!request.detects_dialect || request.server_option("header") != nullptr);
}

std::span<const NewColumn> survey(ParseState* parse, const CopyStmt& statement, Input& input,
                                  Request& request) {
    input.make_rereadable();
    detect_own_format(input, nullptr, request);
    check_options_of_format(request);
    const InputPlan plan = read_statement(parse, InvalidOid, NIL, before_detection(request)).input;
    const ReadingOptions given = given_options(request, plan);
    const auto listed = static_cast<std::size_t>(list_length(statement.attlist));

    Array<NewColumn> columns;
    columns.append(request.format().survey({input, plan, given, request.detects_dialect, listed}));
    if (listed > 0 && loads_by_position(request, plan)) {
        columns.resize(std::min(columns.size(), listed));
        for (std::size_t i = 0; i < columns.size(); i++)
            columns[i].name = strVal(list_nth(statement.attlist, static_cast<int>(i)));
    }
    if (columns.empty())
        raise_bad_format("cannot create a table, as the input names no column");
    return columns.span();
}

const char* definition_of(const RangeVar* table, std::span<const NewColumn> columns) {
    StringInfoData text;
    initStringInfo(&text);
    appendStringInfo(&text, "CREATE TABLE %s (", qualified_name(table, InvalidOid));
    for (std::size_t i = 0; i < columns.size(); i++) {
        const char* name = columns[i].name[0] != '\0' ? columns[i].name : psprintf("column%zu", i + 1);
        const int size = pg_mbcliplen(name, static_cast<int>(strnlen(name, 2 * std::size_t{NAMEDATALEN})),
                                      NAMEDATALEN - 1);
        appendStringInfo(&text, "%s%s %s", i > 0 ? ", " : "", quote_identifier(pnstrdup(name, size)),
                         format_type_with_typemod(columns[i].type, columns[i].typmod));
    }
    appendStringInfoChar(&text, ')');
    return text.data;
}

// Citus distributes a table in one of its schemas only if the client has asked for it. Other extensions may
// not expect such a statement within another.
void run_definition(const char* text, const UtilityCall& call) {
    Node* statement = linitial_node(RawStmt, raw_parser(text, RAW_PARSE_DEFAULT))->stmt;
    ErrorContextCallback callback{
        error_context_stack,
        [](void* own) { errcontext("SQL statement \"%s\"", static_cast<const char*>(own)); },
        const_cast<char*>(text)};
    error_context_stack = &callback;
    run_utility(statement, text, citus_is_installed() ? call.context : PROCESS_UTILITY_QUERY);
    error_context_stack = callback.previous;
    CommandCounterIncrement();
}

} // namespace

Input* create_absent_table(ParseState* parse, const UtilityCall& call, Request& request) {
    const CopyStmt& statement = call.copy();
    if (OidIsValid(find_or_claim_table(statement.relation)))
        return nullptr;
    check_may_create(call);
    const InputPlan plan = read_statement(parse, InvalidOid, NIL, before_detection(request)).input;
    check_options(plan);
    if (!request.format().is_own() && loads_by_position(request, plan) && plan.header == Header::none &&
        statement.attlist == NIL)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("COPY option \"create_table\" needs names for the columns"),
                errhint("Give HEADER true if the input has a header, or else a column list."));

    Input* input = make_input(statement, InvalidOid, list_length(statement.attlist), request);
    if (input == nullptr)
        return nullptr;
    input->abandon_on_error([&] {
        const char* definition = definition_of(statement.relation, survey(parse, statement, *input, request));
        ereport(NOTICE, errmsg_internal("%s", definition));
        run_definition(definition, call);
    });
    return input;
}

} // namespace parallel_copy
