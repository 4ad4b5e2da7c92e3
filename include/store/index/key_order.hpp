// The order of a B-tree's entries, and sorting by it.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "access/itup.h"
#include "utils/sortsupport.h"
}

namespace parallel_copy {

// In a unique index, the row's line number lies just before the tuple.
struct SortKey {
    uint64 prefix; // Stands for the first column, so that most comparisons need not visit the tuple.
    IndexTuple tuple;

    uint64 line() const { return reinterpret_cast<const uint64*>(tuple)[-1]; }
};

// Sorted keys point all over memory.
inline void prefetch_ahead(std::span<const SortKey> keys, std::size_t current) {
    constexpr std::size_t distance = 12;
    if (current + distance < keys.size()) {
        const auto* tuple = reinterpret_cast<const char*>(keys[current + distance].tuple);
        __builtin_prefetch(tuple);
        __builtin_prefetch(tuple + 64);
    }
}

class KeyOrder {
public:
    explicit KeyOrder(Relation index) : KeyOrder(index, index->rd_index->indisunique) {}
    // Keys that are known not to conflict go as in an index that is not unique.
    KeyOrder(Relation index, bool is_unique);

    bool is_unique() const { return unique_; }
    // Whether another entry with the same key would be a violation.
    bool must_be_unique(IndexTuple tuple) const;

    uint64 prefix_of(Datum value, bool null) const;
    // Whether an order that comes from the prefixes has to be verified.
    bool prefix_is_hint() const { return prefix_ == Prefix::text_hint; }

    int compare_columns(IndexTuple a, IndexTuple b) const;
    bool same_key(const SortKey& a, const SortKey& b) const {
        return (!prefix_decides() || a.prefix == b.prefix) && compare_columns(a.tuple, b.tuple) == 0;
    }

    // Equal keys go by row address, as in the index. Those that must be unique go by line, so that the later
    // row is the one that conflicts.
    int compare(const SortKey& a, const SortKey& b) const {
        if (prefix_decides() && a.prefix != b.prefix)
            return a.prefix < b.prefix ? -1 : 1;
        return compare_tuples(a, b);
    }

    void sort(std::span<SortKey> keys, Array<SortKey>& scratch) const;
    bool is_sorted(std::span<const SortKey> keys) const;

private:
    enum class Prefix : uint8 {
        none,
        unsigned_datum,
        signed_datum,
        negated_signed_datum,
        // The first bytes of a string. They sort as many collations do, but that must be verified.
        text_hint,
    };

    struct IntegerColumn {
        uint16 offset; // In a tuple without nulls.
        bool is_wide;
        bool is_reversed;
    };

    bool prefix_decides() const { return prefix_ != Prefix::none && !prefix_is_hint(); }
    void prepare_column(int column, bool abbreviate, SortSupport support) const;
    Prefix choose_prefix() const;
    std::span<const IntegerColumn> find_integer_columns() const;
    int compare_tuples(const SortKey& a, const SortKey& b) const;
    void sort_by_comparing(std::span<SortKey> keys) const;

    Relation index_;
    bool unique_;
    std::span<SortSupportData> columns_;
    std::span<const IntegerColumn> integer_columns_; // Empty unless all are such.
    SortSupport abbreviated_;
    Prefix prefix_;
    bool prefix_is_whole_key_;
};

} // namespace parallel_copy
