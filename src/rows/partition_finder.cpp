#include "rows/partition_finder.hpp"

extern "C" {
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/fmgroids.h"
#include "utils/partcache.h"
}

namespace parallel_copy {
namespace {

bool compares_as_integers(const PartitionKeyData& key) {
    constexpr std::array<std::pair<Oid, int>, 6> comparisons{{{F_BTINT2CMP, 2},
                                                              {F_BTINT4CMP, 4},
                                                              {F_BTINT8CMP, 8},
                                                              {F_DATE_CMP, 4},
                                                              {F_TIMESTAMP_CMP, 8},
                                                              {F_TIMESTAMPTZ_CMP, 8}}};
    return key.partnatts == 1 && key.partattrs[0] != InvalidAttrNumber && key.parttypbyval[0] &&
           std::ranges::count(comparisons,
                              std::pair<Oid, int>(key.partsupfunc[0].fn_oid, key.parttyplen[0])) > 0;
}

} // namespace

const PartitionFinder::Range& PartitionFinder::range_of(int64 key) const {
    const Range* first = ranges_.begin();
    for (std::size_t count = ranges_.size(); count > 1; count -= count / 2)
        first += first[count / 2].low <= key ? count / 2 : 0;
    return *first;
}

ResultRelInfo* PartitionFinder::ask_executor(TupleTableSlot* row) {
    ResultRelInfo* table =
        ExecFindPartition(executor_.modify, executor_.target, executor_.routing, row, executor_.estate);
    if (!std::exchange(has_looked_, true)) {
        learn_bounds();
    } else if (column_ >= 0 && !row->tts_isnull[column_]) {
        const int64 key = key_of(row->tts_values[column_]);
        if (key >= last_->low && key <= last_->high)
            *last_->table = table;
    }
    return table;
}

// The executor keeps the bounds that it first saw, whatever is attached or detached since.
void PartitionFinder::learn_bounds() {
    Relation root = executor_.relation();
    const PartitionKeyData& key = *RelationGetPartitionKey(root);
    // A row for a table that is itself a partition must also meet its bound.
    if (root->rd_rel->relispartition || key.strategy == PARTITION_STRATEGY_HASH || !compares_as_integers(key))
        return;
    const PartitionDescData& partitions =
        *PartitionDirectoryLookup(executor_.estate->es_partition_directory, root);
    const PartitionBoundInfoData& bounds = *partitions.boundinfo;
    auto** tables =
        static_cast<ResultRelInfo**>(MemoryContextAllocZero(memory_, partitions.nparts * sizeof(void*)));
    unused_bits_ = 64 - BITS_PER_BYTE * key.parttyplen[0];

    const bool is_list = key.strategy == PARTITION_STRATEGY_LIST;
    const auto is_value = [&](int bound) {
        return is_list || bounds.kind[bound][0] == PARTITION_RANGE_DATUM_VALUE;
    };
    for (int bound = 0; bound < bounds.ndatums; bound++) {
        // A range's partition is listed with its upper bound.
        const int partition = bounds.indexes[is_list ? bound : bound + 1];
        if (partition < 0 || !partitions.is_leaf[partition])
            continue;
        const int64 low = is_value(bound) ? key_of(bounds.datums[bound][0]) : INT64_MIN;
        const int64 end = is_list || !is_value(bound + 1) ? INT64_MAX : key_of(bounds.datums[bound + 1][0]);
        if (is_list || low < end)
            ranges_.push({low,
                          is_list               ? low
                          : is_value(bound + 1) ? end - 1
                                                : INT64_MAX,
                          &tables[partition]});
    }
    last_ = ranges_.begin();
    column_ = ranges_.empty() ? -1 : key.partattrs[0] - 1;
}

} // namespace parallel_copy
