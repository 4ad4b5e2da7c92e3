// How each index of a table gets its entries.
#include "plan/planner.hpp"

#include "model/proof.hpp"
#include "model/safety.hpp"
#include "server/relations.hpp"

extern "C" {
#include "access/genam.h"
#include "access/transam.h"
#include "catalog/pg_am.h"
#include "executor/executor.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

constexpr const char* create_later = "Create the index after the load.";

struct Choice {
    IndexStrategy strategy;
    const char* reason;
    const char* remedy = nullptr;
    bool prefers_build = false;
};

// A rebuild cannot name the row at fault, and runs code as the table's owner. So it is only for indexes that
// no row can fail: on plain columns of a small, fixed size. B-trees gain nothing over sorted insertion.
bool gains_from_rebuild(Relation index) {
    constexpr int largest_column = 64;
    Oid method = index->rd_rel->relam;
    const FormData_pg_index& definition = *index->rd_index;
    if ((method != HASH_AM_OID && method != GIST_AM_OID && method != SPGIST_AM_OID) ||
        !definition.indisvalid || RelationGetIndexExpressions(index) != NIL ||
        RelationGetIndexPredicate(index) != NIL)
        return false;
    for (int i = 0; i < definition.indnatts; i++) {
        int size = TupleDescAttr(RelationGetDescr(index), i)->attlen;
        if (size < 0 || size > largest_column)
            return false;
    }
    // An open cursor would make the server refuse, and we take no lock that stock COPY does not hold.
    return index->rd_refcnt == 1 && CheckRelationLockedByMe(index, AccessExclusiveLock, false);
}

bool has_known_method(Relation index) {
    return index->rd_rel->relam < FirstNormalObjectId ||
           std::string_view(get_func_name(index->rd_amhandler)) == "blhandler";
}

// A build checks no constraint as a load must, makes an index valid, and runs its code as the table's owner.
bool may_build_instead(Relation index) {
    SafetyCheck check(false);
    auto check_rights = [&] {
        ExecInitExprList(RelationGetIndexExpressions(index), nullptr);
        ExecInitQual(RelationGetIndexPredicate(index), nullptr);
    };
    return !index->rd_index->indisunique && index->rd_index->indisvalid &&
           check.expression(reinterpret_cast<Node*>(RelationGetIndexExpressions(index))) &&
           check.expression(reinterpret_cast<Node*>(RelationGetIndexPredicate(index))) &&
           attempt_proof(check_rights);
}

// Page locks do not conflict between workers, so only methods known to do without them are allowed there.
Choice choose_strategy(Relation index, bool table_is_empty, bool table_is_new) {
    if (index->rd_index->indisexclusion)
        return {IndexStrategy::leader,
                "which row violates an exclusion constraint depends on the order of insertion",
                "Add the constraint after the load."};
    if (table_is_empty && !has_known_method(index) && may_build_instead(index))
        return {.strategy = IndexStrategy::leader,
                .reason = "the table is empty, so the index is built after the load if the locks allow",
                .prefers_build = true};
    if (SafetyCheck check(false); !check.index(index)) {
        Obstacle obstacle = check.obstacle("it");
        return {IndexStrategy::leader, obstacle.reason, obstacle.remedy};
    }
    if (table_is_empty && table_is_new && gains_from_rebuild(index))
        return {IndexStrategy::rebuild, "the table is new and empty, so the index is built after the load"};

    constexpr Choice row_by_row{IndexStrategy::direct, "its entries are inserted one by one", create_later};
    switch (index->rd_rel->relam) {
    case BTREE_AM_OID:
        return {IndexStrategy::sorted, "its keys are sorted, and inserted by the page"};
    case GIN_AM_OID:
        return {IndexStrategy::gin, "its entries are gathered, and inserted by the key"};
    case GIST_AM_OID:
        // The stand-in LSNs by which it then detects a split are distinct only within one process.
        if (skips_wal(index))
            return {IndexStrategy::leader, "GiST without WAL is safe for one process only", create_later};
        return row_by_row;
    case HASH_AM_OID:
    case SPGIST_AM_OID:
    case BRIN_AM_OID:
        return row_by_row;
    default:
        if (has_known_method(index))
            return row_by_row;
        return {IndexStrategy::leader, "its access method is not known to be safe in workers", create_later};
    }
}

// Without its constraints, a load that settles rows would keep those that it is to update, skip or reject.
Verdict verdict_for(const Choice& choice, Relation index, const Policy& policy, bool is_temporary) {
    bool is_needed =
        policy.settles_rows() && (index->rd_index->indisunique || index->rd_index->indisexclusion);
    bool in_leader =
        is_temporary || choice.strategy == IndexStrategy::leader || choice.strategy == IndexStrategy::rebuild;
    return {in_leader ? Place::leader : Place::workers, choice.remedy == nullptr, choice.reason,
            is_needed ? nullptr : choice.remedy};
}

} // namespace

// An index that becomes ready later needs no entries from us: its builder waits for our lock on the table.
void Planner::plan_indexes(Relation table, LeafPlan& leaf) {
    // Settling writes single rows to every index.
    bool is_empty = RelationGetNumberOfBlocks(table) == 0 && !statement_.policy.settles_rows();
    leaf.indexes.first = indexes_.size();
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), RowExclusiveLock);
        if (index->rd_index->indisready) {
            Choice choice = leaf.sink == LeafSink::leader
                                ? Choice{IndexStrategy::leader, "the leader stores the rows", create_later}
                                : choose_strategy(index, is_empty, leaf.new_storage);
            // Its errors would have to quote rows, whose texts the leader gets only at the end of the round.
            if (route_.is_temporary && choice.strategy != IndexStrategy::rebuild &&
                choice.strategy != IndexStrategy::leader && !statement_.policy.settles_rows() &&
                route_.stock_inserts_singly(target_, table))
                choice = {IndexStrategy::leader, "the table is temporary, and has a trigger or volatile code",
                          create_later};
            note({"index", table, RelationGetRelationName(index)},
                 verdict_for(choice, index, statement_.policy, route_.is_temporary));
            indexes_.push({RelationGetRelid(index), 0, choice.strategy, index->rd_index->indisunique,
                           choice.prefers_build});
            leaf.has_leader_indexes = leaf.has_leader_indexes || choice.strategy == IndexStrategy::leader;
        }
        index_close(index, RowExclusiveLock);
    }
    leaf.indexes.end = indexes_.size();
}

} // namespace parallel_copy
