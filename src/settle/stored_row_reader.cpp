#include "settle/stored_row_reader.hpp"

extern "C" {
#include "access/tableam.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {

ResultRelInfo* StoredRowReader::table(uint32 leaf) {
    RoutedRow& open = leaves_[leaf];
    if (open.table == nullptr) {
        EState* estate = executor_.estate;
        MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
        ResultRelInfo* root =
            executor_.routing != nullptr || executor_.has_chunks ? executor_.target : nullptr;
        open.table = ExecGetTriggerResultRel(estate, plan_.route.leaves[leaf].relation, root);
        open.slot = table_slot_create(open.table->ri_RelationDesc, &estate->es_tupleTable);
        MemoryContextSwitchTo(outer);
    }
    return open.table;
}

RoutedRow StoredRowReader::fetch(const RowAddress& address) {
    Relation relation = table(address.leaf)->ri_RelationDesc;
    const RoutedRow& open = leaves_[address.leaf];
    if (current_ != open.slot)
        release();
    current_ = open.slot;

    ItemPointerData row = address.row;
    if (!table_tuple_fetch_row_version(relation, &row, SnapshotAny, open.slot))
        elog(ERROR, "failed to fetch a loaded row of \"%s\"", RelationGetRelationName(relation));
    return open;
}

void StoredRowReader::release() {
    if (current_ != nullptr)
        ExecClearTuple(std::exchange(current_, nullptr));
}

} // namespace parallel_copy
