#include "model/value_watch.hpp"

namespace parallel_copy {

ValueWatch::ValueWatch(std::span<const WatchedColumn> columns)
    : columns_(columns), ranges_(make_span<ValueRange>(columns.size())),
      places_(make_span<int>(columns.size())) {
    std::fill(ranges_.begin(), ranges_.end(), ValueRange{});
}

void ValueWatch::note_value(std::size_t column, Datum value) {
    const int16 width = columns_[column].width;
    const int64 number = width == sizeof(int64)   ? DatumGetInt64(value)
                         : width == sizeof(int32) ? DatumGetInt32(value)
                                                  : DatumGetInt16(value);
    if (columns_[column].bounds.holds(number))
        ranges_[column].include({number, number});
}

void ValueWatch::find_places(TupleDesc layout) {
    layout_ = layout;
    for (std::size_t i = 0; i < columns_.size(); i++) {
        auto is_at = [&](int place) {
            return place < layout->natts && std::strcmp(NameStr(TupleDescAttr(layout, place)->attname),
                                                        NameStr(columns_[i].name)) == 0;
        };
        if (is_at(places_[i]))
            continue;
        for (places_[i] = 0; !is_at(places_[i]); places_[i]++) {
            if (places_[i] == layout->natts)
                elog(ERROR, "a row lacks column \"%s\"", NameStr(columns_[i].name));
        }
    }
}

void ValueWatch::note_row(TupleTableSlot* row) {
    if (row->tts_tupleDescriptor != layout_)
        find_places(row->tts_tupleDescriptor);
    for (std::size_t i = 0; i < columns_.size(); i++) {
        if (!TTS_EMPTY(row))
            slot_getsomeattrs(row, places_[i] + 1);
        if (!row->tts_isnull[places_[i]])
            note_value(i, row->tts_values[places_[i]]);
    }
}

void ValueWatch::note_tuple(HeapTupleHeader tuple, uint32 size, TupleDesc layout) {
    HeapTupleData row{size, {}, InvalidOid, tuple};
    for (std::size_t i = 0; i < columns_.size(); i++) {
        bool is_null = false;
        const Datum value = heap_getattr(&row, columns_[i].attribute, layout, &is_null);
        if (!is_null)
            note_value(i, value);
    }
}

void ValueWatch::include(std::span<const ValueRange> ranges) {
    for (std::size_t i = 0; i < ranges_.size(); i++)
        ranges_[i].include(ranges[i]);
}

} // namespace parallel_copy
