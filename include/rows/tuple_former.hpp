// Lays values out as a tuple in one pass. The server measures first, and allocates.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "access/heaptoast.h"
}

namespace parallel_copy {

// A tuple on its way to a page. Its t_ctid says where it went.
struct HeapRow {
    HeapTupleHeader tuple;
    uint32 size;
    uint32 leaf;
    uint64 line;
};

// What makes a tuple part of the load's transaction.
struct TupleStamp {
    TransactionId transaction;
    CommandId command;
    bool frozen;
};

// A tuple's values, laid out by someone other than TupleFormer.
struct TupleData {
    static constexpr std::size_t room = std::size_t{4} * BLCKSZ; // For a writer that overruns its limit.

    char* start;
    std::size_t limit; // A larger row has to be toasted.
    std::size_t size = 0;
    uint16 infomask = 0;
    std::span<const uint16> null_columns = {};
};

// The bytes between values, and after the last, must be zero.
inline void clear_padding(char* after_value) {
    std::memset(after_value, 0, MAXIMUM_ALIGNOF);
}

// Two overlapping moves cover each range of sizes, which beats a call for the short values that are usual.
// The size is not zero.
[[gnu::always_inline]] inline void copy_value(char* out, const char* value, std::size_t size) {
    auto copy_ends = [&](std::size_t width) {
        std::memcpy(out, value, width);
        std::memcpy(out + size - width, value + size - width, width);
    };
    if (size < 4) {
        out[0] = value[0];
        out[size / 2] = value[size / 2];
        out[size - 1] = value[size - 1];
    } else if (size <= 8) {
        copy_ends(4);
    } else if (size <= 16) {
        copy_ends(8);
    } else if (size <= 32) {
        copy_ends(16);
    } else {
        std::memcpy(out, value, size);
    }
}

class DataLayout {
public:
    enum class Kind : uint8 { by_value, fixed_size, packed_varlena, plain_varlena, c_string };

    struct Column {
        bool operator==(const Column&) const = default;

        Kind kind;
        uint8 alignment_mask;
        int16 size;
    };

    static constexpr std::size_t declined = SIZE_MAX;
    // Filling may write this far past its limit.
    static constexpr std::size_t overrun = MaxHeapAttributeNumber * 2 * sizeof(Datum);

    explicit DataLayout(TupleDesc columns);

    std::size_t column_count() const { return columns_.size(); }
    const Column& column(std::size_t index) const { return columns_[index]; }
    DataLayout part(std::size_t first, std::size_t count = std::dynamic_extent) const {
        return DataLayout(columns_.subspan(first, count));
    }

    // Writes the values that are not null from "offset" on, with zeros up to a maximal alignment, and returns
    // where they end. It may decline beyond "limit", and declines values that are stored elsewhere. "nulls"
    // may be null.
    std::size_t fill(const Datum* values, const bool* nulls, char* out, std::size_t limit, uint16& infomask,
                     std::size_t offset = 0) const;

private:
    explicit DataLayout(std::span<Column> columns) : columns_(columns) {}

    template <bool may_be_null>
    std::size_t fill_columns(const Datum* values, const bool* nulls, char* out, std::size_t limit,
                             uint16& infomask, std::size_t offset) const;

    std::span<Column> columns_;
};

class TupleFormer {
public:
    static constexpr std::size_t room_needed = BLCKSZ + DataLayout::overrun;
    static_assert(room_needed >= UINT8_MAX + TupleData::room);

    TupleFormer(TupleDesc columns, TupleStamp stamp);

    // Returns the tuple's size, or 0 if the row has to be toasted first.
    std::size_t form(const Datum* values, const bool* nulls, char* out) const;

    // For any row of toasted values that fits a page. Raises stock's error for one that does not.
    std::size_t form_toasted(Datum* values, bool* nulls, char* out) const;

    // For values that are written in place. The header goes before them, and may not start at "out".
    TupleData place_data(char* out) const {
        return {out + largest_header_, TOAST_TUPLE_THRESHOLD - largest_header_};
    }
    HeapTupleHeader add_header(const TupleData& data) const {
        bool has_nulls = !data.null_columns.empty();
        HeapTupleHeader tuple =
            start_tuple(data.start - (has_nulls ? largest_header_ : header_.size()), has_nulls);
        tuple->t_infomask |= data.infomask;
        if (has_nulls)
            mark_nulls(tuple, data.null_columns);
        return tuple;
    }

    // Takes the nulls from the row's flags, and not from the data's list.
    HeapTupleHeader add_header(const TupleData& data, const bool* nulls) const;

    const DataLayout& layout() const { return layout_; }
    std::size_t largest_header() const { return largest_header_; }
    std::size_t header_size(bool has_nulls) const { return header_size(layout_.column_count(), has_nulls); }
    static std::size_t header_size(std::size_t columns, bool has_nulls) {
        return MAXALIGN(SizeofHeapTupleHeader + (has_nulls ? BITMAPLEN(columns) : 0));
    }

private:
    bool has_nulls(const bool* nulls) const;
    void mark_nulls(HeapTupleHeader tuple, std::span<const uint16> null_columns) const;
    void write_bitmap(HeapTupleHeader tuple, const bool* nulls) const;

    HeapTupleHeader start_tuple(char* out, bool has_nulls) const {
        auto* tuple = reinterpret_cast<HeapTupleHeader>(out);
        std::memcpy(out, header_.data(), header_.size());
        if (has_nulls) {
            tuple->t_infomask |= HEAP_HASNULL;
            tuple->t_hoff = largest_header_;
            for (std::size_t offset = header_.size(); offset < largest_header_; offset += MAXIMUM_ALIGNOF)
                clear_padding(out + offset);
        }
        return tuple;
    }

    TupleDesc columns_;
    DataLayout layout_;
    std::size_t largest_header_;
    alignas(MAXIMUM_ALIGNOF) std::array<char, MAXALIGN(SizeofHeapTupleHeader)> header_{};
};

} // namespace parallel_copy
