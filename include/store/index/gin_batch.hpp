// Gathers entries for a GIN index and inserts them key by key.
//
// It bypasses the pending list, whose cleanup relies on a page lock that workers do not keep from each other.
#pragma once

#include "store/index/open_index.hpp"

extern "C" {
#include "access/gin_private.h"
}

namespace parallel_copy {

class GinBatch {
public:
    explicit GinBatch(Relation index);

    void add(const IndexValues& key, ItemPointer row);
    std::size_t bytes_in_use() const { return bytes_in_use_; }
    void flush();

private:
    // Keys are grouped by their bytes, which is far cheaper than the server's tree of comparisons. Equal keys
    // that differ as bytes are merely inserted apart.
    struct Key {
        Datum value;
        uint32 size; // 0 if the datum is the whole value.
        OffsetNumber column;
        GinNullCategory category;
    };

    struct Entry {
        Key key;
        Array<ItemPointerData> rows;
    };

    static uint32 hash_key(const void* key, Size);
    static int match_keys(const void* a, const void* b, Size);
    void gather(const Key& key, ItemPointer row);
    std::span<Entry*> sorted_entries();

    GinState index_{};
    MemoryContext memory_;
    HTAB* entries_ = nullptr;
    std::size_t bytes_in_use_ = 0;
};

} // namespace parallel_copy
