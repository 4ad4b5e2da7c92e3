#include "rows/tuple_former.hpp"

#include "pure/base/digits.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy {

DataLayout::DataLayout(TupleDesc columns) : columns_(make_span<Column>(columns->natts)) {
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        Kind kind = Kind::c_string;
        if (column->attlen > 0)
            kind = column->attbyval ? Kind::by_value : Kind::fixed_size;
        else if (column->attlen == -1)
            kind = column->attstorage == TYPSTORAGE_PLAIN ? Kind::plain_varlena : Kind::packed_varlena;
        columns_[i] = {kind, static_cast<uint8>(att_align_nominal(1, column->attalign) - 1), column->attlen};
    }
}

template <bool may_be_null>
[[gnu::always_inline]] inline std::size_t
DataLayout::fill_columns(const Datum* values, const bool* nulls, char* out, std::size_t limit,
                         uint16& infomask, std::size_t offset) const {
    const std::span<const Column> columns = columns_;
    uint16 flags = 0;
    for (std::size_t i = 0; i < columns.size(); i++) {
        if (may_be_null && nulls[i])
            continue;
        const Column column = columns[i];
        // This also clears what a whole datum left behind a narrower value.
        clear_padding(out + offset);
        std::size_t aligned = (offset + column.alignment_mask) & ~std::size_t{column.alignment_mask};
        if (column.kind == Kind::by_value) {
            std::memcpy(out + aligned, &values[i], sizeof(Datum));
            offset = aligned + column.size;
            continue;
        }

        const char* value = DatumGetPointer(values[i]);
        std::size_t size = column.size;
        if (column.kind == Kind::fixed_size) {
            offset = aligned;
        } else if (column.kind == Kind::c_string || VARATT_IS_EXTERNAL(value)) {
            return declined;
        } else if (flags = HEAP_HASVARWIDTH; VARATT_IS_SHORT(value)) {
            if (column.kind == Kind::plain_varlena)
                return declined;
            size = VARSIZE_SHORT(value);
        } else if (column.kind == Kind::packed_varlena && VARATT_CAN_MAKE_SHORT(value)) {
            SET_VARSIZE_SHORT(out + offset, VARATT_CONVERTED_SHORT_SIZE(value));
            offset += VARHDRSZ_SHORT;
            size = VARSIZE(value) - VARHDRSZ;
            value += VARHDRSZ;
            if (size == 0)
                continue;
        } else {
            offset = aligned;
            size = VARSIZE(value);
        }
        if (unlikely(offset + size > limit))
            return declined;
        copy_value(out + offset, value, size);
        offset += size;
    }
    clear_padding(out + offset);
    infomask |= flags;
    return offset;
}

std::size_t DataLayout::fill(const Datum* values, const bool* nulls, char* out, std::size_t limit,
                             uint16& infomask, std::size_t offset) const {
    return nulls != nullptr ? fill_columns<true>(values, nulls, out, limit, infomask, offset)
                            : fill_columns<false>(values, nulls, out, limit, infomask, offset);
}

TupleFormer::TupleFormer(TupleDesc columns, TupleStamp stamp)
    : columns_(columns), layout_(columns), largest_header_(header_size(true)) {
    auto* header = reinterpret_cast<HeapTupleHeader>(header_.data());
    header->t_infomask = HEAP_XMAX_INVALID;
    HeapTupleHeaderSetNatts(header, columns->natts);
    HeapTupleHeaderSetXmin(header, stamp.transaction);
    HeapTupleHeaderSetCmin(header, stamp.command);
    if (stamp.frozen)
        HeapTupleHeaderSetXminFrozen(header);
    ItemPointerSetInvalid(&header->t_ctid);
    header->t_hoff = header_.size();
}

inline bool TupleFormer::has_nulls(const bool* nulls) const {
    return std::memchr(nulls, 1, layout_.column_count()) != nullptr;
}

void TupleFormer::mark_nulls(HeapTupleHeader tuple, std::span<const uint16> null_columns) const {
    std::size_t count = layout_.column_count();
    std::memset(tuple->t_bits, UINT8_MAX, count / BITS_PER_BYTE);
    if (count % BITS_PER_BYTE != 0)
        tuple->t_bits[count / BITS_PER_BYTE] = (1 << count % BITS_PER_BYTE) - 1;
    for (uint16 column : null_columns)
        tuple->t_bits[column / BITS_PER_BYTE] &= ~(1 << column % BITS_PER_BYTE);
}

inline void TupleFormer::write_bitmap(HeapTupleHeader tuple, const bool* nulls) const {
    // It moves the lowest bit of each byte into the highest byte.
    constexpr uint64 gatherer = 0x0102040810204080;
    std::size_t left = layout_.column_count();
    bits8* out = tuple->t_bits;
    for (; left >= BITS_PER_BYTE; left -= BITS_PER_BYTE, nulls += BITS_PER_BYTE)
        *out++ = ~(digits::load<uint64>(reinterpret_cast<const char*>(nulls)) * gatherer >> 56);
    unsigned present = 0;
    for (std::size_t i = 0; i < left; i++)
        present |= unsigned{!nulls[i]} << i;
    if (left > 0)
        *out = present;
}

HeapTupleHeader TupleFormer::add_header(const TupleData& data, const bool* nulls) const {
    const bool any_null = has_nulls(nulls);
    HeapTupleHeader tuple = start_tuple(data.start - (any_null ? largest_header_ : header_.size()), any_null);
    tuple->t_infomask |= data.infomask;
    if (any_null)
        write_bitmap(tuple, nulls);
    return tuple;
}

std::size_t TupleFormer::form(const Datum* values, const bool* nulls, char* out) const {
    bool any_null = has_nulls(nulls);
    HeapTupleHeader tuple = start_tuple(out, any_null);
    if (any_null)
        write_bitmap(tuple, nulls);

    std::size_t start = tuple->t_hoff;
    std::size_t limit = TOAST_TUPLE_THRESHOLD - start;
    std::size_t size =
        layout_.fill(values, any_null ? nulls : nullptr, out + start, limit, tuple->t_infomask);
    return size <= limit ? start + size : 0;
}

std::size_t TupleFormer::form_toasted(Datum* values, bool* nulls, char* out) const {
    bool any_null = has_nulls(nulls);
    HeapTupleHeader tuple = start_tuple(out, any_null);
    std::size_t data_size = heap_compute_data_size(columns_, values, nulls);
    std::size_t size = tuple->t_hoff + data_size;
    if (MAXALIGN(size) > MaxHeapTupleSize)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("row is too big: size %zu, maximum size %zu", static_cast<std::size_t>(MAXALIGN(size)),
                       static_cast<std::size_t>(MaxHeapTupleSize)));

    char* data = out + tuple->t_hoff;
    std::memset(data, 0, MAXALIGN(data_size));
    heap_fill_tuple(columns_, values, nulls, data, data_size, &tuple->t_infomask,
                    any_null ? tuple->t_bits : nullptr);
    return size;
}

} // namespace parallel_copy
