#include "server/empty_query.hpp"

#include "server/bypass/permission_hook.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

QueryDesc* make_empty_query(CmdType command, const char* text) {
    PlannedStmt* empty = makeNode(PlannedStmt);
    empty->commandType = command;
    empty->planTree = &makeNode(Result)->plan;
    return CreateQueryDesc(empty, text, GetActiveSnapshot(), InvalidSnapshot, None_Receiver, nullptr, nullptr,
                           0);
}

void end_query(QueryDesc* query) {
    ExecutorFinish(query);
    ExecutorEnd(query);
    FreeQueryDesc(query);
}

} // namespace

void check_rights_in_query(const ParseState* parse) {
    QueryDesc* query = make_empty_query(CMD_INSERT, parse->p_sourcetext);
    versions::set_range_table(query->plannedstmt, parse);
    ExecutorStart(query, 0);
    end_query(query);
}

void check_rights_without_hooks(const ParseState* parse) {
    without_permission_hook([&] { versions::check_permissions(parse); });
}

void report_as_query(const PlannedStmt& statement, const char* text, const Instrumentation& usage,
                     uint64 rows) {
    QueryDesc* query = make_empty_query(CMD_SELECT, text);
    query->plannedstmt->queryId = statement.queryId;
    query->plannedstmt->stmt_location = statement.stmt_location;
    query->plannedstmt->stmt_len = statement.stmt_len;
    // It reads no table, and must leave no entry in an audit log.
    without_permission_hook([&] { ExecutorStart(query, 0); });

    if (query->totaltime != nullptr)
        *query->totaltime = usage;
    query->estate->es_processed = rows;
#if PG_VERSION_NUM >= 160000
    query->estate->es_total_processed = rows;
#endif
    end_query(query);
}

} // namespace parallel_copy
