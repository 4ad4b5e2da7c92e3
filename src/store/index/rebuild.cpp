#include "store/index/rebuild.hpp"

#include "model/progress.hpp"
#include "model/settings.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/locks.hpp"
#include "server/relations.hpp"
#include "server/subtransaction.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "storage/lmgr.h"
#include "tcop/pquery.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// Routing opens the indexes of a partition, and the server rebuilds none that is open.
void close_routed_indexes(const Executor& executor) {
    ListCell* cell = nullptr;
    foreach (cell, executor.estate->es_tuple_routing_result_relations) {
        auto* partition = lfirst_node(ResultRelInfo, cell);
        ExecCloseIndices(partition);
        partition->ri_NumIndices = 0;
    }
}

bool ends_its_transaction() {
    return !IsTransactionBlock() && !IsSubTransaction() && ActivePortal != nullptr &&
           ActivePortal->commandTag == CMDTAG_COPY;
}

bool is_ours_alone(Oid table) {
    Relation relation = table_open(table, NoLock);
    bool is_locked = CheckRelationLockedByMe(relation, AccessExclusiveLock, false);
    table_close(relation, NoLock);
    return is_locked;
}

// A build also updates the catalogs, and would wait there for an uncommitted GRANT.
void build_without_waiting(Oid index, Oid table) {
    int nest_level = NewGUCNestLevel();
    set_config_option("lock_timeout", "200ms", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
    versions::rebuild_index(index, get_rel_persistence(table));
    AtEOXact_GUC(true, nest_level);
}

void report_filling(Oid index, const char* reason) {
    ereport(
        settings->on_fallback == fallback_silent ? DEBUG1 : NOTICE,
        errmsg("index \"%s\" is filled row by row, which is slower than building it", get_rel_name(index)),
        errdetail("%s", reason),
        errhint("Lock or truncate the table earlier in the load's transaction, or create the index after "
                "the load."));
}

} // namespace

void rebuild_indexes(const LoadPlan& plan, const Executor& executor, List* written_tables) {
    if (!plan.route.has_index(IndexStrategy::rebuild))
        return;

    progress::set_phase(progress::Phase::building_indexes);
    close_routed_indexes(executor);
    for (const IndexPlan& index : plan.route.indexes) {
        progress::set_work(&index - plan.route.indexes.data(), plan.route.indexes.size());
        Oid table = plan.route.leaves[index.leaf].relation;
        if (index.strategy == IndexStrategy::rebuild && list_member_oid(written_tables, table)) {
            versions::rebuild_index(index.index, get_rel_persistence(table));
            CommandCounterIncrement();
        }
    }
}

// A build keeps others from the table until the commit. So it waits for nobody, and takes no new lock in a
// transaction that could stay open: a client that goes on to use a second connection would wait for ever.
bool try_to_build_index(Oid index, Oid table, const Executor& executor, bool may_wait_later) {
    if (!ends_its_transaction() && !is_ours_alone(table)) {
        report_filling(index, "A build would lock the table until this transaction ends.");
        return false;
    }
    if (may_wait_later && !is_ours_alone(table)) {
        report_filling(index, "A build would lock the table while constraints and triggers wait for others.");
        return false;
    }
    progress::set_phase(progress::Phase::building_indexes);
    close_routed_indexes(executor);

    bool is_in_use = false;
    auto build = [&] {
        is_in_use = !try_to_lock(table, ShareLock) || !try_to_lock(index, AccessExclusiveLock);
        if (!is_in_use)
            build_without_waiting(index, table);
    };
    ErrorData* error = try_in_subtransaction(build, &is_in_use);
    if (is_in_use || (error != nullptr && error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE)) {
        report_filling(index, "Another transaction is using the table.");
    } else if (error == nullptr) {
        // A build moves readers' predicate locks from the index to the table, and inserts no entry that meets
        // them.
        note_serializable_write(table);
        CommandCounterIncrement();
    } else if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_INSUFFICIENT_RESOURCES ||
               is_data_error(error->sqlerrcode)) {
        elog(DEBUG1, "parallel_copy could not build \"%s\": %s", get_rel_name(index), error->message);
    } else {
        ReThrowError(error);
    }
    return !is_in_use && error == nullptr;
}

} // namespace parallel_copy
