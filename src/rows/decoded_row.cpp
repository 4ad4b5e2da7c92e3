#include "rows/decoded_row.hpp"

extern "C" {
#include "utils/datum.h"
}

namespace parallel_copy {
namespace {

// Our decoders give a short value a one-byte header. The leader would have to widen it, as input functions
// give none.
bool has_short_header(Datum value, int length) {
    return length == -1 && VARATT_IS_SHORT(DatumGetPointer(value));
}

bool lies_in(std::string_view part, std::string_view whole) {
    auto offset = reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(whole.data());
    return offset <= whole.size() && part.size() <= whole.size() - offset;
}

} // namespace

char* RelayRecord::append(ParcelPacker& packer, Kind kind, std::size_t payload_size) {
    if (!can_hold(payload_size))
        elog(ERROR, "a record of %zu bytes does not fit a parcel", payload_size);
    char* place = packer.allocate(sizeof(RelayRecord) + payload_size);
    return (new (place) RelayRecord{kind, static_cast<uint32>(payload_size)})->payload().data();
}

void DecodedLayout::begin(std::span<const FieldPlan> fields, std::string_view data) {
    data_ = data;
    columns_.clear();
    for (const FieldPlan& field : fields) {
        assignments_.each_use_of(field, [&](AttrNumber use) {
            Form_pg_attribute column = TupleDescAttr(table_, use - 1);
            columns_.push({static_cast<int16>(use - 1), column->attlen, column->attbyval});
        });
    }
}

std::size_t DecodedLayout::measure_values(const Datum* values, const bool* nulls) {
    std::size_t total = 0;
    for (Column& column : columns_) {
        const Datum value = values[column.index];
        if (column.is_by_value || nulls[column.index])
            column.size = 0;
        else if (has_short_header(value, column.length))
            column.size = VARSIZE_SHORT(DatumGetPointer(value)) - VARHDRSZ_SHORT + VARHDRSZ;
        else
            column.size = datumGetSize(value, false, column.length);
        total += MAXALIGN(column.size);
    }
    return total;
}

bool DecodedLayout::pack(Decoded outcome, const ErrorPosition& position, const Datum* values,
                         const bool* nulls, std::span<const char> steps, ParcelPacker& packer) {
    using Text = DecodedRow::Text;
    const bool has_values = outcome == Decoded::row;
    const std::string_view text = position.row.value_or("");
    const Text place = !position.row ? Text::none : lies_in(text, data_) ? Text::in_chunk : Text::in_record;
    std::size_t offset = MAXALIGN(sizeof(DecodedRow) + columns_.size() * (sizeof(Datum) + sizeof(bool)));
    const std::size_t values_end = has_values ? offset + measure_values(values, nulls) : sizeof(DecodedRow);
    const std::size_t steps_offset = values_end + (place == Text::in_record ? MAXALIGN(text.size()) : 0);
    if (!RelayRecord::can_hold(steps_offset + steps.size()))
        return false;

    char* row = RelayRecord::append(packer, RelayRecord::Kind::row, steps_offset + steps.size());
    new (row)
        DecodedRow{position.line,
                   static_cast<uint32>(place == Text::in_chunk ? text.data() - data_.data() : values_end),
                   static_cast<uint32>(text.size()),
                   static_cast<uint32>(steps_offset),
                   place,
                   outcome};
    if (place == Text::in_record)
        text.copy(row + values_end, text.size());
    std::ranges::copy(steps, row + steps_offset);
    if (!has_values)
        return true;

    auto* datum = reinterpret_cast<Datum*>(row + sizeof(DecodedRow));
    auto* flag = reinterpret_cast<bool*>(datum + columns_.size());
    for (const Column& column : columns_) {
        const Datum value = values[column.index];
        *flag++ = nulls[column.index];
        *datum++ = column.size > 0 ? offset : value;
        if (column.size > 0 && has_short_header(value, column.length)) {
            SET_VARSIZE(row + offset, column.size);
            std::memcpy(VARDATA(row + offset), VARDATA_SHORT(DatumGetPointer(value)), column.size - VARHDRSZ);
        } else if (column.size > 0) {
            std::memcpy(row + offset, DatumGetPointer(value), column.size);
        }
        offset += MAXALIGN(column.size);
    }
    return true;
}

std::span<char> DecodedLayout::unpack(RelayRecord& record, ErrorPosition& position, Datum* values,
                                      bool* nulls) const {
    const char* start = record.payload().data();
    const auto& row = *reinterpret_cast<const DecodedRow*>(start);
    position.move_to(row.line);
    if (row.text != DecodedRow::Text::none)
        position.row.emplace(
            (row.text == DecodedRow::Text::in_chunk ? data_.data() : start) + row.text_offset, row.text_size);
    if (row.outcome == Decoded::row) {
        const auto* datum = reinterpret_cast<const Datum*>(&row + 1);
        const auto* flag = reinterpret_cast<const bool*>(datum + columns_.size());
        for (const Column& column : columns_) {
            nulls[column.index] = *flag++;
            values[column.index] = *datum++ + (column.is_by_value ? 0 : PointerGetDatum(start));
        }
    }
    return record.payload().subspan(row.steps_offset);
}

} // namespace parallel_copy
