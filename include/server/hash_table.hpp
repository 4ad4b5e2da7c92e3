// The server's hash table, for entries that begin with a key of whole 64-bit words.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "utils/hsearch.h"
}

namespace parallel_copy {

template <class Entry>
class HashTable {
    using Key = decltype(Entry::key);
    static_assert(offsetof(Entry, key) == 0 && sizeof(Key) % sizeof(uint64) == 0);

public:
    HashTable() {
        HASHCTL control{};
        control.keysize = sizeof(Key);
        control.entrysize = sizeof(Entry);
        control.hash = hash_words;
        control.hcxt = CurrentMemoryContext;
        table_ =
            hash_create("parallel_copy entries", 256, &control, HASH_ELEM | HASH_FUNCTION | HASH_CONTEXT);
    }

    Entry* find(const Key& key) const {
        return static_cast<Entry*>(hash_search(table_, &key, HASH_FIND, nullptr));
    }

    // Returns the entry that has its key, and whether that is this one.
    std::pair<Entry*, bool> add(const Entry& entry) {
        bool is_known = false;
        auto* place = static_cast<Entry*>(hash_search(table_, &entry.key, HASH_ENTER, &is_known));
        if (!is_known)
            *place = entry;
        return {place, !is_known};
    }

    std::size_t size() const { return hash_get_num_entries(table_); }

private:
    static uint32 hash_words(const void* key, Size /*size*/) {
        uint64 hash = 0;
        for (const uint64 word : std::span(static_cast<const uint64*>(key), sizeof(Key) / sizeof(uint64)))
            hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 32);
        return static_cast<uint32>(hash);
    }

    HTAB* table_;
};

} // namespace parallel_copy
