// Lays values out as a tuple in one pass. The server measures first, and allocates.
#pragma once

#include "server/memory.hpp"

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

class DataLayout {
public:
    static constexpr std::size_t declined = SIZE_MAX;
    // Filling may write this far past its limit.
    static constexpr std::size_t overrun = MaxHeapAttributeNumber * 2 * sizeof(Datum);

    explicit DataLayout(TupleDesc columns);

    std::size_t column_count() const { return columns_.size(); }

    // Writes the values that are not null, with zeros up to a maximal alignment, and returns their size. It
    // may decline beyond "limit", and declines values that are stored elsewhere. "nulls" may be null.
    std::size_t fill(const Datum* values, const bool* nulls, char* out, std::size_t limit,
                     uint16& infomask) const;

private:
    enum class Kind : uint8 { by_value, fixed_size, packed_varlena, plain_varlena, c_string };

    struct Column {
        Kind kind;
        uint8 alignment_mask;
        int16 size;
    };

    template <bool may_be_null>
    std::size_t fill_columns(const Datum* values, const bool* nulls, char* out, std::size_t limit,
                             uint16& infomask) const;

    std::span<Column> columns_;
};

class TupleFormer {
public:
    static constexpr std::size_t room_needed = BLCKSZ + DataLayout::overrun;

    TupleFormer(TupleDesc columns, TupleStamp stamp);

    // Returns the tuple's size, or 0 if the row has to be toasted first.
    std::size_t form(const Datum* values, const bool* nulls, char* out) const;

    // For any row of toasted values that fits a page. Raises stock's error for one that does not.
    std::size_t form_toasted(Datum* values, bool* nulls, char* out) const;

    std::size_t header_size(bool has_nulls) const {
        return MAXALIGN(SizeofHeapTupleHeader + (has_nulls ? BITMAPLEN(layout_.column_count()) : 0));
    }

private:
    bool has_nulls(const bool* nulls) const;
    HeapTupleHeader start_tuple(char* out, bool has_nulls) const;

    TupleDesc columns_;
    DataLayout layout_;
    alignas(MAXIMUM_ALIGNOF) std::array<char, MAXALIGN(SizeofHeapTupleHeader)> header_{};
};

} // namespace parallel_copy
