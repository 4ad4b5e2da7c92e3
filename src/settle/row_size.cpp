#include "settle/row_size.hpp"

extern "C" {
#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datum.h"
}

namespace parallel_copy {
namespace {

// A page's room for the values of one row.
std::size_t room_for_values(TupleDesc columns) {
    return MaxHeapTupleSize - MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(columns->natts));
}

// "size_of" bounds the size of a value that cannot be moved out of its row, given the column's index.
template <class SizeOf>
bool may_overflow_page(Relation table, SizeOf size_of) {
    // Toasting leaves alone a value no larger than a pointer.
    constexpr std::size_t largest_remnant = MAXALIGN(TOAST_POINTER_SIZE);
    TupleDesc columns = RelationGetDescr(table);
    std::size_t size = 0;
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        if (column->attisdropped)
            continue;
        bool can_move = column->attstorage != TYPSTORAGE_PLAIN && OidIsValid(table->rd_rel->reltoastrelid);
        size = att_align_nominal(size, column->attalign) + (can_move ? largest_remnant : size_of(i));
    }
    return size > room_for_values(columns);
}

} // namespace

bool may_be_too_large(Relation table, TupleTableSlot* row) {
    slot_getallattrs(row);
    TupleDesc columns = row->tts_tupleDescriptor;
    // Such a value is fetched from its own table when the row is stored.
    for (int i = 0; i < columns->natts; i++) {
        if (!row->tts_isnull[i] && TupleDescAttr(columns, i)->attlen == -1 &&
            VARATT_IS_EXTERNAL(DatumGetPointer(row->tts_values[i])))
            return may_get_too_large_rows(table);
    }
    if (heap_compute_data_size(columns, row->tts_values, row->tts_isnull) <= room_for_values(columns))
        return false;
    return may_overflow_page(table, [&](int i) -> std::size_t {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        return row->tts_isnull[i] ? 0 : datumGetSize(row->tts_values[i], column->attbyval, column->attlen);
    });
}

bool may_get_too_large_rows(Relation table) {
    return may_overflow_page(table, [&](int i) -> std::size_t {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);
        int32 size =
            column->attlen > 0 ? column->attlen : type_maximum_size(column->atttypid, column->atttypmod);
        return size >= 0 ? size : BLCKSZ;
    });
}

} // namespace parallel_copy
