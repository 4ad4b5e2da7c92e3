#include "rows/decoded_row.hpp"

#include "pure/scan/cut.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

constexpr std::array<Oid, 6> time_types = {DATEOID,      TIMEOID,        TIMETZOID,
                                           TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID};

const char* zone_abbreviations() {
    return GetConfigOption("timezone_abbreviations", false, false);
}

} // namespace

bool workers_may_decode(Oid type) {
    if (!OidIsValid(type) || type >= FirstGenbkiObjectId)
        return false;
    if (Oid element = get_element_type(type); OidIsValid(element))
        return workers_may_decode(element);
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &function, &parameter);
    return func_volatile(function) == PROVOLATILE_IMMUTABLE || std::ranges::count(time_types, type) > 0;
}

InputSettings::InputSettings()
    : date_order_(::DateOrder), interval_style_(IntervalStyle), array_nulls_(Array_nulls),
      zone_(session_timezone), abbreviations_(pstrdup(zone_abbreviations())) {}

bool InputSettings::have_changed() const {
    return date_order_ != ::DateOrder || interval_style_ != IntervalStyle || array_nulls_ != Array_nulls ||
           zone_ != session_timezone || std::strcmp(abbreviations_, zone_abbreviations()) != 0;
}

void DecodedRow::remove_from(Chunk& chunk) const {
    // The last row of a file may lack its line end.
    uint64 bytes = std::min<uint64>(text_size + terminator_size(chunk.line_end), chunk.size);
    chunk.line_before = line;
    chunk.offset += bytes;
    chunk.text_offset += bytes;
    chunk.size -= bytes;
    chunk.rows--;
}

DecodedLayout::DecodedLayout(TupleDesc target)
    : columns_(CreateTupleDescCopy(target)), passing_(make_span<Passing>(target->natts)),
      sizes_(make_span<std::size_t>(target->natts)) {
    for (int i = 0; i < target->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(target, i);
        passing_[i] = column->attbyval ? Passing::by_value : Passing::by_reference;
        if (column->attisdropped || workers_may_decode(column->atttypid))
            continue;
        passing_[i] = Passing::as_text;
        TupleDescInitEntry(columns_, column->attnum, NameStr(column->attname), TEXTOID, -1, 0);
    }
}

bool DecodedLayout::pack(uint64 line, std::size_t text_size, std::span<const FieldPlan> fields,
                         const Datum* values, const bool* nulls, ParcelPacker& packer) const {
    std::size_t offset = MAXALIGN(sizeof(DecodedRow) + fields.size() * (sizeof(Datum) + sizeof(bool)));
    std::size_t size = offset;
    for (std::size_t i = 0; i < fields.size(); i++) {
        int column = fields[i].attribute - 1;
        sizes_[i] = nulls[column] || passing_[column] == Passing::by_value
                        ? 0
                        : datumGetSize(values[column], false, TupleDescAttr(columns_, column)->attlen);
        size += MAXALIGN(sizes_[i]);
    }
    if (size > Parcels::parcel_size)
        return false;

    char* row = packer.allocate(size);
    new (row) DecodedRow{line, static_cast<uint32>(text_size), static_cast<uint32>(size)};
    auto* datums = reinterpret_cast<Datum*>(row + sizeof(DecodedRow));
    auto* flags = reinterpret_cast<bool*>(datums + fields.size());
    for (std::size_t i = 0; i < fields.size(); i++) {
        int column = fields[i].attribute - 1;
        flags[i] = nulls[column];
        datums[i] = sizes_[i] > 0 ? offset : values[column];
        if (sizes_[i] > 0)
            std::memcpy(row + offset, DatumGetPointer(values[column]), sizes_[i]);
        offset += MAXALIGN(sizes_[i]);
    }
    return true;
}

void DecodedLayout::unpack(const DecodedRow& row, std::span<const FieldPlan> fields, Datum* values,
                           bool* nulls) const {
    const auto* datums = reinterpret_cast<const Datum*>(&row + 1);
    const auto* flags = reinterpret_cast<const bool*>(datums + fields.size());
    for (std::size_t i = 0; i < fields.size(); i++) {
        int column = fields[i].attribute - 1;
        nulls[column] = flags[i];
        values[column] = datums[i] + (passing_[column] == Passing::by_value ? 0 : PointerGetDatum(&row));
    }
}

} // namespace parallel_copy
