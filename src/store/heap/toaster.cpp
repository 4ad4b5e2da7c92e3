#include "store/heap/toaster.hpp"

extern "C" {
#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/toast_internals.h"
#include "catalog/pg_type.h"
}

namespace parallel_copy {
namespace {

// The server toasts values as they lie in a tuple, so give each the header that it would have there.
// An expanded value stays so, since only then does it get a long header whatever its size.
Datum with_stored_header(Datum datum, Form_pg_attribute column) {
    auto* value = reinterpret_cast<varlena*>(DatumGetPointer(datum));
    if (VARATT_IS_EXTERNAL(value))
        return datum;
    if (column->attstorage == TYPSTORAGE_PLAIN)
        return PointerGetDatum(VARATT_IS_SHORT(value) ? detoast_attr(value) : value);
    if (VARATT_IS_SHORT(value) || !VARATT_CAN_MAKE_SHORT(value))
        return PointerGetDatum(value);

    std::size_t size = VARATT_CONVERTED_SHORT_SIZE(value);
    auto* packed = static_cast<char*>(palloc(size));
    SET_VARSIZE_SHORT(packed, size);
    std::memcpy(packed + VARHDRSZ_SHORT, VARDATA(value), size - VARHDRSZ_SHORT);
    return PointerGetDatum(packed);
}

} // namespace

Datum* Toaster::toast(Relation table, const TupleFormer& former, const Datum* values, bool* nulls,
                      Output output) {
    TupleDesc columns = RelationGetDescr(table);
    const std::span<Datum> untoasted = make_span<Datum>(columns->natts);
    row_ = {};
    row_.ttc_rel = table;
    row_.ttc_values = make_span<Datum>(columns->natts).data();
    row_.ttc_isnull = nulls;
    row_.ttc_attr = make_span<ToastAttrInfo>(columns->natts).data();
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        bool is_varlena = column->attlen == -1 && !nulls[i];
        row_.ttc_values[i] = untoasted[i] = is_varlena ? with_stored_header(values[i], column) : values[i];
        if (auto* value = reinterpret_cast<varlena*>(DatumGetPointer(values[i]));
            is_varlena && VARATT_IS_EXTERNAL_EXPANDED(value))
            row_.ttc_values[i] = PointerGetDatum(detoast_external_attr(value));
    }

    toast_tuple_init(&row_);
    std::size_t header_size = former.header_size((row_.ttc_flags & TOAST_HAS_NULLS) != 0);
    bool had_external_values = (row_.ttc_flags & TOAST_NEEDS_CHANGE) != 0;
    if (had_external_values ||
        header_size + heap_compute_data_size(columns, untoasted.data(), nulls) > TOAST_TUPLE_THRESHOLD)
        shrink(header_size, output);
    return (row_.ttc_flags & TOAST_NEEDS_CHANGE) != 0 ? row_.ttc_values : untoasted.data();
}

bool Toaster::exceeds(std::size_t limit) const {
    // Newer minor releases refuse to add up more than a gigabyte.
    for (int i = 0; i < RelationGetNumberOfAttributes(row_.ttc_rel); i++) {
        if (!row_.ttc_isnull[i] && TupleDescAttr(RelationGetDescr(row_.ttc_rel), i)->attlen == -1 &&
            VARSIZE_ANY(DatumGetPointer(row_.ttc_values[i])) > limit)
            return true;
    }
    return heap_compute_data_size(RelationGetDescr(row_.ttc_rel), row_.ttc_values, row_.ttc_isnull) > limit;
}

// Each pass takes the largest values first, until the row fits. Columns with MAIN storage are touched last.
void Toaster::shrink(std::size_t header_size, const Output& output) {
    Relation table = row_.ttc_rel;
    bool has_toast_table = OidIsValid(table->rd_rel->reltoastrelid);
    std::size_t target = RelationGetToastTupleTarget(table, TOAST_TUPLE_TARGET) - header_size;

    auto pass = [&](std::size_t limit, bool compressing, bool main_storage, auto treat) {
        while ((compressing || has_toast_table) && exceeds(limit)) {
            int column = toast_tuple_find_biggest_attribute(&row_, compressing, main_storage);
            if (column < 0)
                break;
            treat(column);
        }
    };
    auto move = [&](int column) { move_out_of_line(column, output); };

    pass(target, true, false, [&](int column) {
        if (TupleDescAttr(RelationGetDescr(table), column)->attstorage == TYPSTORAGE_EXTENDED)
            compress(column);
        else
            row_.ttc_attr[column].tai_colflags |= TOASTCOL_INCOMPRESSIBLE;
        // A value that alone is too large has to go, which may spare the others from being compressed.
        if (has_toast_table && static_cast<std::size_t>(row_.ttc_attr[column].tai_size) > target)
            move(column);
    });
    pass(target, false, false, move);
    pass(target, true, true, [&](int column) { compress(column); });
    pass(TOAST_TUPLE_TARGET_MAIN - header_size, false, true, move);
}

void Toaster::compress(int column) {
    ToastAttrInfo& state = row_.ttc_attr[column];
    Datum& value = row_.ttc_values[column];
    char method = CompressionMethodIsValid(state.tai_compression)
                      ? state.tai_compression
                      : static_cast<char>(default_toast_compression);
    const void* compressed = method == TOAST_PGLZ_COMPRESSION
                                 ? compress_with_pglz(reinterpret_cast<varlena*>(DatumGetPointer(value)))
                                 : static_cast<void*>(DatumGetPointer(toast_compress_datum(value, method)));
    if (compressed == nullptr) {
        state.tai_colflags |= TOASTCOL_INCOMPRESSIBLE;
        return;
    }
    value = PointerGetDatum(compressed);
    state.tai_size = VARSIZE(compressed);
    row_.ttc_flags |= TOAST_NEEDS_CHANGE;
}

varlena* Toaster::compress_with_pglz(const varlena* value) {
    if (encoder_ == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        encoder_ = make<PglzEncoder>();
        MemoryContextSwitchTo(outer);
    }

    // A buffer that is kept spares the page faults of a large new one.
    auto raw_size = static_cast<int32>(VARSIZE_ANY_EXHDR(value));
    compressed_.reserve(PglzEncoder::output_capacity(raw_size));
    int32 size = encoder_->compress(VARDATA_ANY(value), raw_size, compressed_.data());
    // As in the server, the saving must outweigh the header and its alignment.
    int32 total = size + static_cast<int32>(VARHDRSZ_COMPRESSED);
    if (size < 0 || total >= raw_size - 2)
        return nullptr;

    auto* result = static_cast<varlena*>(palloc(total));
    SET_VARSIZE_COMPRESSED(result, total);
    TOAST_COMPRESS_SET_SIZE_AND_COMPRESS_METHOD(result, raw_size, TOAST_PGLZ_COMPRESSION_ID);
    std::memcpy(reinterpret_cast<char*>(result) + VARHDRSZ_COMPRESSED, compressed_.data(), size);
    return result;
}

void Toaster::move_out_of_line(int column, const Output& output) {
    const char* value = DatumGetPointer(row_.ttc_values[column]);
    std::span<const char> stored(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));

    varatt_external pointer{};
    if (VARATT_IS_COMPRESSED(value)) {
        pointer.va_rawsize = static_cast<int32>(VARDATA_COMPRESSED_GET_EXTSIZE(value) + VARHDRSZ);
        VARATT_EXTERNAL_SET_SIZE_AND_COMPRESS_METHOD(pointer, stored.size(),
                                                     VARDATA_COMPRESSED_GET_COMPRESS_METHOD(value));
    } else {
        pointer.va_rawsize = static_cast<int32>(stored.size() + VARHDRSZ);
        pointer.va_extinfo = stored.size();
    }
    pointer.va_toastrelid = row_.ttc_rel->rd_rel->reltoastrelid;
    pointer.va_valueid = output.table.cut_into_chunks(stored, output.leaf, output.memory, output.chunks);

    auto* reference = static_cast<char*>(palloc(TOAST_POINTER_SIZE));
    SET_VARTAG_EXTERNAL(reference, VARTAG_ONDISK);
    std::memcpy(VARDATA_EXTERNAL(reference), &pointer, sizeof(pointer));
    row_.ttc_values[column] = PointerGetDatum(reference);
    row_.ttc_attr[column].tai_colflags |= TOASTCOL_IGNORE;
    row_.ttc_flags |= TOAST_NEEDS_CHANGE;
}

} // namespace parallel_copy
