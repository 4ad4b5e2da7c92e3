#include "rows/tuple_draft.hpp"

#include "server/triggers.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t buffer_size = TOAST_TUPLE_THRESHOLD + DataLayout::overrun;

bool is_stored_generated(TupleDesc columns, int column) {
    return TupleDescAttr(columns, column)->attgenerated == ATTRIBUTE_GENERATED_STORED;
}

} // namespace

TupleDraft::TupleDraft(TupleTableSlot* row)
    : values(row->tts_values), nulls(row->tts_isnull), columns_(row->tts_tupleDescriptor), layout_(columns_),
      header_room_(TupleFormer::header_size(columns_->natts, true)), gaps_(make_span<Gap>(columns_->natts)),
      constants_(make_span<char>(buffer_size)), spare_(make_span<char>(buffer_size)) {}

void TupleDraft::plan_gaps(std::span<const bool> is_decoded, const ColumnDefaults& defaults) {
    open_columns_.clear();
    constants_infomask_ = 0;
    std::size_t used = 0;
    for (int i = 0; i < columns_->natts; i++) {
        gaps_[i] = {};
        if (is_decoded[i])
            continue;
        const std::optional<NullableDatum> known =
            is_stored_generated(columns_, i) ? std::nullopt : defaults.known_value(i + 1);
        if (known && (known->isnull || keep_constant(i, known->value, used)))
            continue;
        open_columns_.push(i);
        const DataLayout::Column& column = layout_.column(i);
        if (column.size > 0 && used + column.size + column.alignment_mask <= room_for_gaps) {
            gaps_[i] = {.size = static_cast<uint16>(column.size),
                        .alignment_mask = column.alignment_mask,
                        .is_by_value = column.kind == DataLayout::Kind::by_value};
            used += column.size + column.alignment_mask;
        }
    }
}

// "used" counts the bytes that gaps may take of a row, with their padding.
bool TupleDraft::keep_constant(std::size_t column, Datum value, std::size_t& used) {
    const DataLayout::Column& shape = layout_.column(column);
    uint16 infomask = 0;
    const std::size_t size =
        layout_.part(column, 1).fill(&value, nullptr, spare_.data(), room_for_gaps, infomask);
    if (size == DataLayout::declined || used + size + shape.alignment_mask > room_for_gaps)
        return false;
    char* const constant = &constants_[used];
    std::memcpy(constant, spare_.data(), size);
    const bool is_short = shape.size < 0 && VARATT_IS_SHORT(constant);
    gaps_[column] = {.constant = constant,
                     .size = static_cast<uint16>(size),
                     .alignment_mask = is_short ? uint8{0} : shape.alignment_mask};
    constants_infomask_ |= infomask;
    used += size + shape.alignment_mask;
    return true;
}

// Dropped columns take no room, so the two tables may differ in those.
TupleDraft::Places TupleDraft::places_in(ResultRelInfo* leaf, const TupleFormer& former) const {
    if (has_before_row_triggers(leaf->ri_TrigDesc) || former.largest_header() > header_room_)
        return {};
    TupleDesc own = RelationGetDescr(leaf->ri_RelationDesc);
    const std::span<uint16> places = make_span<uint16>(columns_->natts);
    int place = 0;
    for (int i = 0; i < columns_->natts; i++) {
        if (TupleDescAttr(columns_, i)->attisdropped)
            continue;
        // A partition has the same names as its root.
        while (TupleDescAttr(own, place)->attisdropped)
            place++;
        if (std::strcmp(NameStr(TupleDescAttr(own, place)->attname),
                        NameStr(TupleDescAttr(columns_, i)->attname)) != 0 ||
            former.layout().column(place) != layout_.column(i) ||
            is_stored_generated(own, place) != is_stored_generated(columns_, i))
            return {};
        places[i] = place++;
    }
    return places;
}

// The values may lie just where they are to go, so they make a detour unless the tuple ends at "start".
bool TupleDraft::lay_out_rest(std::size_t start, DataLayout rest, const Datum* rest_values,
                              const bool* rest_nulls) {
    char* const out = start == data.size ? data.start : spare_.data();
    const std::size_t size = rest.fill(rest_values, rest_nulls, out, data.limit, data.infomask, start);
    if (size > data.limit)
        return false;
    if (out != data.start)
        copy_value(data.start + start, out + start, size - start + MAXIMUM_ALIGNOF);
    data.size = size;
    return true;
}

} // namespace parallel_copy
