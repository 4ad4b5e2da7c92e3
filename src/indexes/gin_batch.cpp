#include "indexes/gin_batch.hpp"

extern "C" {
#include "access/detoast.h"
#include "access/gin_private.h"
}

namespace parallel_copy {

struct GinBatch::State {
    GinState index;
    BuildAccumulator entries;
};

GinBatch::GinBatch(Relation index)
    : state_(make_span<State>(1).data()), memory_(make_context("parallel_copy GIN entries")) {
    initGinState(&state_->index, index);
    state_->entries.ginstate = &state_->index;
}

void GinBatch::add(const IndexValues& key, ItemPointer row) {
    TupleDesc columns = state_->index.origTupdesc;
    for (int i = 0; i < columns->natts; i++) {
        auto attribute = static_cast<OffsetNumber>(i + 1);
        int32 count = 0;
        GinNullCategory* categories = nullptr;
        Datum* entries =
            ginExtractEntries(&state_->index, attribute, key.values[i], key.nulls[i], &count, &categories);

        // An entry that may be too large goes in at once, so that the error names its row.
        int32 kept = 0;
        for (int32 j = 0; j < count; j++) {
            if (categories[j] == GIN_CAT_NORM_KEY && TupleDescAttr(columns, i)->attlen == -1 &&
                toast_raw_datum_size(entries[j]) > GinMaxItemSize / 2) {
                ginEntryInsert(&state_->index, attribute, entries[j], categories[j], row, 1, nullptr);
            } else {
                entries[kept] = entries[j];
                categories[kept++] = categories[j];
            }
        }

        MemoryContext outer = MemoryContextSwitchTo(memory_);
        if (state_->entries.tree == nullptr)
            ginInitBA(&state_->entries);
        ginInsertBAEntries(&state_->entries, row, attribute, entries, categories, kept);
        MemoryContextSwitchTo(outer);
    }
}

std::size_t GinBatch::bytes_in_use() const {
    return state_->entries.allocatedMemory;
}

void GinBatch::flush() {
    if (state_->entries.tree == nullptr)
        return;

    MemoryContext outer = MemoryContextSwitchTo(memory_);
    MemoryContext insertion_memory = make_context("parallel_copy GIN insertion");
    MemoryContextSwitchTo(insertion_memory);
    ginBeginBAScan(&state_->entries);
    OffsetNumber attribute = 0;
    Datum key = 0;
    GinNullCategory category = 0;
    uint32 count = 0;
    while (ItemPointer rows = ginGetBAEntry(&state_->entries, &attribute, &key, &category, &count)) {
        CHECK_FOR_INTERRUPTS();
        ginEntryInsert(&state_->index, attribute, key, category, rows, count, nullptr);
        MemoryContextReset(insertion_memory);
    }
    MemoryContextSwitchTo(outer);

    MemoryContextReset(memory_);
    state_->entries.tree = nullptr;
    state_->entries.allocatedMemory = 0;
}

} // namespace parallel_copy
