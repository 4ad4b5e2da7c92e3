#include "store/index/rebuild.hpp"

#include "model/progress.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/xact.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

void rebuild_indexes(const LoadPlan& plan, const Executor& executor, List* written_tables) {
    if (!plan.route.has_index(IndexStrategy::rebuild))
        return;

    progress::set_phase(progress::Phase::building_indexes);

    // Routing opens the indexes of a partition, and the server rebuilds none that is open.
    ListCell* cell = nullptr;
    foreach (cell, executor.estate->es_tuple_routing_result_relations) {
        auto* partition = lfirst_node(ResultRelInfo, cell);
        ExecCloseIndices(partition);
        partition->ri_NumIndices = 0;
    }

    for (const IndexPlan& index : plan.route.indexes) {
        progress::set_work(&index - plan.route.indexes.data(), plan.route.indexes.size());
        Oid table = plan.route.leaves[index.leaf].relation;
        if (index.strategy == IndexStrategy::rebuild && list_member_oid(written_tables, table)) {
            versions::rebuild_index(index.index, get_rel_persistence(table));
            CommandCounterIncrement();
        }
    }
}

} // namespace parallel_copy
