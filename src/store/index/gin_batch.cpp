#include "store/index/gin_batch.hpp"

extern "C" {
#include "common/hashfn.h"
#include "utils/datum.h"
}

namespace parallel_copy {

GinBatch::GinBatch(Relation index) : memory_(make_context("parallel_copy GIN entries")) {
    initGinState(&index_, index);
}

uint32 GinBatch::hash_key(const void* key, Size) {
    const auto& it = *static_cast<const Key*>(key);
    const void* bytes = it.size == 0 ? static_cast<const void*>(&it.value) : DatumGetPointer(it.value);
    return hash_bytes(static_cast<const unsigned char*>(bytes), it.size == 0 ? sizeof(Datum) : it.size) ^
           it.column;
}

int GinBatch::match_keys(const void* a, const void* b, Size) {
    const auto& one = *static_cast<const Key*>(a);
    const auto& other = *static_cast<const Key*>(b);
    if (one.size != other.size || one.column != other.column || one.category != other.category)
        return 1;
    return one.size == 0 ? one.value != other.value
                         : std::memcmp(DatumGetPointer(one.value), DatumGetPointer(other.value), one.size);
}

void GinBatch::add(const IndexValues& key, ItemPointer row) {
    for (int i = 0; i < index_.origTupdesc->natts; i++) {
        Form_pg_attribute type = TupleDescAttr(index_.origTupdesc, i);
        auto column = static_cast<OffsetNumber>(i + 1);
        int32 count = 0;
        GinNullCategory* categories = nullptr;
        Datum* values = ginExtractEntries(&index_, column, key.values[i], key.nulls[i], &count, &categories);

        for (int32 j = 0; j < count; j++) {
            Key entry{categories[j] == GIN_CAT_NORM_KEY ? values[j] : 0, 0, column, categories[j]};
            if (entry.category == GIN_CAT_NORM_KEY && !type->attbyval) {
                if (type->attlen == -1)
                    entry.value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(entry.value));
                entry.size = datumGetSize(entry.value, false, type->attlen);
            }
            // An entry that may be too large goes in at once, so that the error names its row.
            if (entry.size > GinMaxItemSize / 2)
                ginEntryInsert(&index_, column, entry.value, entry.category, row, 1, nullptr);
            else
                gather(entry, row);
        }
    }
}

void GinBatch::gather(const Key& key, ItemPointer row) {
    if (entries_ == nullptr) {
        HASHCTL table{};
        table.keysize = sizeof(Key);
        table.entrysize = sizeof(Entry);
        table.hash = hash_key;
        table.match = match_keys;
        table.hcxt = memory_;
        entries_ = hash_create("parallel_copy GIN keys", 256, &table,
                               HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
        bytes_in_use_ = MemoryContextMemAllocated(memory_, true);
    }

    bool found = false;
    auto* entry = static_cast<Entry*>(hash_search(entries_, &key, HASH_ENTER, &found));
    if (!found) {
        entry->rows = Array<ItemPointerData>(memory_);
        if (key.size > 0)
            entry->key.value = PointerGetDatum(
                std::memcpy(MemoryContextAlloc(memory_, key.size), DatumGetPointer(key.value), key.size));
    }
    bool allocates = entry->rows.size() == entry->rows.capacity();
    entry->rows.push(*row);
    if (allocates)
        bytes_in_use_ = MemoryContextMemAllocated(memory_, true);
}

// In the index's order, so that each of its pages is visited once.
std::span<GinBatch::Entry*> GinBatch::sorted_entries() {
    std::span<Entry*> sorted = make_span<Entry*>(hash_get_num_entries(entries_));
    HASH_SEQ_STATUS scan;
    hash_seq_init(&scan, entries_);
    for (Entry** next = sorted.data(); void* entry = hash_seq_search(&scan);)
        *next++ = static_cast<Entry*>(entry);

    auto compare = [](const void* a, const void* b, void* index) {
        const Key& one = (*static_cast<Entry* const*>(a))->key;
        const Key& other = (*static_cast<Entry* const*>(b))->key;
        return ginCompareAttEntries(static_cast<GinState*>(index), one.column, one.value, one.category,
                                    other.column, other.value, other.category);
    };
    qsort_interruptible(sorted.data(), sorted.size(), sizeof(Entry*), compare, &index_);
    return sorted;
}

void GinBatch::flush() {
    if (entries_ == nullptr)
        return;

    MemoryContext outer = MemoryContextSwitchTo(memory_);
    std::span<Entry*> sorted = sorted_entries();
    MemoryContext insertion_memory = make_context("parallel_copy GIN insertion");
    MemoryContextSwitchTo(insertion_memory);
    auto precedes = [](ItemPointerData a, ItemPointerData b) { return ginCompareItemPointers(&a, &b) < 0; };
    for (const Entry* entry : sorted) {
        CHECK_FOR_INTERRUPTS();
        const Array<ItemPointerData>& rows = entry->rows;
        if (!std::is_sorted(rows.begin(), rows.end(), precedes))
            std::sort(rows.begin(), rows.end(), precedes);
        // The server merges a list in one allocation, whose size is limited.
        constexpr std::size_t most_at_once = std::size_t{1} << 20;
        for (std::size_t first = 0; first < rows.size(); first += most_at_once)
            ginEntryInsert(&index_, entry->key.column, entry->key.value, entry->key.category, &rows[first],
                           std::min(rows.size() - first, most_at_once), nullptr);
        MemoryContextReset(insertion_memory);
    }
    MemoryContextSwitchTo(outer);

    MemoryContextReset(memory_);
    entries_ = nullptr;
    bytes_in_use_ = 0;
}

} // namespace parallel_copy
