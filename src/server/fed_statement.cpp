// To the parser the rows are a named relation, and the planner is given our own scan for it. The server's
// scan would not do: Citus runs the SELECT in a portal that lacks the statement's named relations.
#include "server/fed_statement.hpp"

#include "server/memory.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/xact.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/queryenvironment.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

constexpr const char* scan_name = "parallel_copy";

const FedStatement* current = nullptr; // A trigger may start another load.
set_rel_pathlist_hook_type earlier_hook = nullptr;

struct Scan {
    CustomScanState state;
    const FedStatement* statement;
};

TupleTableSlot* next_row(ScanState* scan) {
    TupleTableSlot* row = ExecClearTuple(scan->ss_ScanTupleSlot);
    reinterpret_cast<Scan*>(scan)->statement->supply(row);
    return row;
}

constexpr CustomExecMethods execution{
    .CustomName = scan_name,
    .BeginCustomScan = [](CustomScanState*, EState*, int) {},
    .ExecCustomScan =
        [](CustomScanState* scan) {
            return ExecScan(&scan->ss, next_row, [](ScanState*, TupleTableSlot*) { return true; });
        },
    .EndCustomScan = [](CustomScanState*) {},
    .ReScanCustomScan = [](CustomScanState*) { elog(ERROR, "the rows of a load cannot be read twice"); }};

Node* create_scan(CustomScan* /*plan*/) {
    auto* scan = static_cast<Scan*>(palloc0(sizeof(Scan)));
    NodeSetTag(scan, T_CustomScanState);
    scan->state.methods = &execution;
    scan->statement = current;
    return reinterpret_cast<Node*>(scan);
}

constexpr CustomScanMethods scanning{.CustomName = scan_name, .CreateCustomScanState = create_scan};

Plan* plan_scan(PlannerInfo* /*root*/, RelOptInfo* rows, CustomPath* /*path*/, List* targets, List* clauses,
                List* /*children*/) {
    CustomScan* plan = makeNode(CustomScan);
    plan->scan.plan.targetlist = targets;
    plan->scan.plan.qual = extract_actual_clauses(clauses, false);
    plan->methods = &scanning;
    for (int i = 0; i < current->columns->natts; i++) {
        const FormData_pg_attribute& column = *TupleDescAttr(current->columns, i);
        Var* value = makeVar(static_cast<int>(rows->relid), column.attnum, column.atttypid, column.atttypmod,
                             column.attcollation, 0);
        plan->custom_scan_tlist =
            lappend(plan->custom_scan_tlist, makeTargetEntry(&value->xpr, column.attnum, nullptr, false));
    }
    return &plan->scan.plan;
}

constexpr CustomPathMethods planning{.CustomName = scan_name, .PlanCustomPath = plan_scan};

// A transition table of the same name would belong to a table.
void offer_scan(PlannerInfo* root, RelOptInfo* rows, Index number, RangeTblEntry* entry) {
    if (earlier_hook != nullptr)
        earlier_hook(root, rows, number, entry);
    if (current == nullptr || entry->rtekind != RTE_NAMEDTUPLESTORE || OidIsValid(entry->relid) ||
        std::strcmp(entry->enrname, FedStatement::relation) != 0)
        return;
    CustomPath* path = makeNode(CustomPath);
    path->path.pathtype = T_CustomScan;
    path->path.parent = rows;
    path->path.pathtarget = rows->reltarget;
    path->path.rows = rows->rows;
    path->methods = &planning;
    rows->pathlist = lappend(NIL, path);
}

PlannedStmt* plan_statement(const FedStatement& statement) {
    static bool is_hooked = false;
    if (!std::exchange(is_hooked, true))
        earlier_hook = std::exchange(set_rel_pathlist_hook, offer_scan);

    auto* rows = make<EphemeralNamedRelationData>();
    rows->md = {.name = pstrdup(FedStatement::relation),
                .tupdesc = statement.columns,
                .enrtype = ENR_NAMED_TUPLESTORE,
                .enrtuples = -1};
    QueryEnvironment* environment = create_queryEnv();
    register_ENR(environment, rows);
    // It is not rewritten, since COPY follows no rules and the statement leaves no default to fill in.
    Query* query =
        parse_analyze_fixedparams(linitial_node(RawStmt, raw_parser(statement.text, RAW_PARSE_DEFAULT)),
                                  statement.text, nullptr, 0, environment);
    versions::permissions_of_target(query).insertedCols = statement.inserted_columns;
    return pg_plan_query(query, statement.text, 0, nullptr);
}

struct RowCounter {
    DestReceiver receiver{
        .receiveSlot = [](TupleTableSlot*,
                          DestReceiver* self) { return ++reinterpret_cast<RowCounter*>(self)->count > 0; },
        .rStartup = [](DestReceiver*, int, TupleDesc) {},
        .rShutdown = [](DestReceiver*) {},
        .rDestroy = [](DestReceiver*) {},
        .mydest = DestNone};
    uint64 count = 0;
};

uint64 execute_plan(PlannedStmt* plan, const char* text, const bool& is_given_up) {
    CommandCounterIncrement();
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    auto* returned = make<RowCounter>();
    QueryDesc* query = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot, &returned->receiver,
                                       nullptr, nullptr, 0);
    ExecutorStart(query, 0);
    versions::run_to_completion(query);
    const uint64 count = plan->hasReturning ? returned->count : query->estate->es_processed;
    if (!is_given_up) {
        ExecutorFinish(query);
        ExecutorEnd(query);
        FreeQueryDesc(query);
    }
    PopActiveSnapshot();
    return count;
}

} // namespace

uint64 FedStatement::run() const {
    MemoryContext memory = make_context("parallel_copy statement");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    const FedStatement* enclosing = std::exchange(current, this);
    volatile uint64 count = 0;
    PG_TRY();
    count = execute_plan(plan_statement(*this), text, is_given_up);
    PG_FINALLY();
    current = enclosing;
    PG_END_TRY();
    MemoryContextSwitchTo(outer);
    if (!is_given_up)
        MemoryContextDelete(memory);
    return count;
}

} // namespace parallel_copy
