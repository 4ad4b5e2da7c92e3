// Keeps the least and the greatest value of integer columns, for the sequences that these belong to.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

struct ValueRange {
    int64 least = INT64_MAX;
    int64 most = INT64_MIN;

    bool is_empty() const { return least > most; }
    bool holds(int64 value) const { return value >= least && value <= most; }
    void include(ValueRange other) {
        least = std::min(least, other.least);
        most = std::max(most, other.most);
    }
};

struct WatchedColumn {
    NameData name; // A partition may have the column in another place.
    AttrNumber attribute;
    int16 width;
    ValueRange bounds; // Of the sequence. Other values can never be drawn, and do not count.
};

class ValueWatch {
public:
    explicit ValueWatch(std::span<const WatchedColumn> columns);

    void note_value(std::size_t column, Datum value);
    // In the layout of the target or of any partition. The slot may have values and yet count as empty.
    void note_row(TupleTableSlot* row);
    // In the target's layout.
    void note_tuple(HeapTupleHeader tuple, uint32 size, TupleDesc layout);
    // Takes in what another process has seen.
    void include(std::span<const ValueRange> ranges);

    std::span<const ValueRange> ranges() const { return ranges_; }

private:
    void find_places(TupleDesc layout);

    std::span<const WatchedColumn> columns_;
    std::span<ValueRange> ranges_;
    TupleDesc layout_ = nullptr; // Of the last row.
    std::span<int> places_;      // In that.
};

} // namespace parallel_copy
