#include "command/utility_call.hpp"

#include "command/pg_parquet.hpp"
#include "server/empty_query.hpp"
#include "server/memory.hpp"
#include "server/session_settings.hpp"
#include "server/subtransaction.hpp"

extern "C" {
#include "executor/instrument.h"
#include "nodes/makefuncs.h"
}

namespace parallel_copy {
namespace {

// The original may be part of a cached plan.
PlannedStmt* copy_of(const PlannedStmt* original) {
    return static_cast<PlannedStmt*>(copyObjectImpl(original));
}

List* with_parallel_first(List* options) {
    ListCell* cell = nullptr;
    foreach (cell, options) {
        auto* option = lfirst_node(DefElem, cell);
        if (std::strcmp(option->defname, "parallel") == 0)
            return lcons(option, list_delete_cell(options, cell));
    }
    return lcons(makeDefElem(pstrdup("parallel"), nullptr, -1), options);
}

bool refuses_first_option(const ErrorData& error) {
    return error.sqlerrcode == ERRCODE_SYNTAX_ERROR && error.funcname != nullptr &&
           std::strcmp(error.funcname, "ProcessCopyOptions") == 0;
}

} // namespace

void raise_option_ignored(const char* option) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("COPY option \"%s\" cannot be used, as another extension runs this statement", option));
    pg_unreachable();
}

void UtilityCall::pass_on_with(List* options) const {
    UtilityCall changed = *this;
    changed.planned = copy_of(planned);
    castNode(CopyStmt, changed.planned->utilityStmt)->options = static_cast<List*>(copyObjectImpl(options));
    changed.pass_on();
}

// The last hook calls the server directly, so we cannot put ourselves below it. But the server reads a COPY's
// options after all its checks and before it opens the input, and it stops at an option of ours. That error
// brings the statement back to us.
ErrorData* UtilityCall::try_out(List* column_names, bool is_bare, QueryCompletion& outcome) const {
    InitializeQueryCompletion(&outcome);
    UtilityCall trial = *this;
    trial.planned = copy_of(planned);
    trial.completion = &outcome;
    auto* statement = castNode(CopyStmt, trial.planned->utilityStmt);
    statement->attlist = static_cast<List*>(copyObjectImpl(column_names));
    statement->options = with_parallel_first(is_bare ? NIL : statement->options);
    if (is_bare)
        statement->whereClause = nullptr;

    // A hook may learn of an error only by the end of its memory, as pgaudit does.
    MemoryContext memory = make_context("parallel_copy approval");
    ErrorData* error = try_in_subtransaction([&] {
        MemoryContextSwitchTo(memory);
        // It would refuse our options before the server has checked anything.
        pg_parquet::disable();
        trial.pass_on();
    });
    MemoryContextDelete(memory);
    return error;
}

std::optional<uint64> UtilityCall::submit_for_approval(List* column_names, bool is_bare) const {
    QueryCompletion outcome;
    ErrorData* error = try_out(column_names, is_bare, outcome);
    if (error == nullptr)
        return outcome.nprocessed;
    if (!refuses_first_option(*error))
        ReThrowError(error);
    return std::nullopt;
}

void UtilityCall::submit_without_table() const {
    QueryCompletion outcome;
    ErrorData* error = try_out(copy().attlist, false, outcome);
    if (error == nullptr)
        raise_option_ignored("create_table");
    if (error->sqlerrcode != ERRCODE_UNDEFINED_TABLE)
        ReThrowError(error);
}

// That extension also counts any query that has an identifier. If its hook is a later one, it has taken the
// statement's away.
void UtilityCall::measure(Action load, const uint64& rows) const {
    if (planned->queryId == 0 || !has_earlier_hooks() || !setting_is_on("pg_stat_statements.track_utility")) {
        load();
        return;
    }
    Instrumentation usage;
    InstrInit(&usage, INSTRUMENT_ALL);
    InstrStartNode(&usage);
    load();
    InstrStopNode(&usage, static_cast<double>(rows));
    report_as_query(*planned, text, usage, rows);
}

} // namespace parallel_copy
