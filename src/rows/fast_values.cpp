#include "rows/fast_values.hpp"

#include "pure/scan/verify.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

// Wider columns would need too much room set aside for their blanks.
constexpr int32 max_fast_bpchar_typmod = 4096;

FastType string_type(Oid type, int32 typmod) {
    if (type == TEXTOID || typmod < VARHDRSZ)
        return FastType::text;
    if (type == VARCHAROID)
        return FastType::varchar;
    return typmod <= max_fast_bpchar_typmod ? FastType::bpchar : FastType::none;
}

} // namespace

FastType fast_type_of(Oid type, int32 typmod, bool binary) {
    switch (type) {
    case INT2OID:
        return FastType::smallint;
    case INT4OID:
        return FastType::integer;
    case INT8OID:
        return FastType::bigint;
    case FLOAT4OID:
        return FastType::real;
    case FLOAT8OID:
        return FastType::double_precision;
    case NUMERICOID:
        return FastType::numeric;
    case BOOLOID:
        return FastType::boolean;
    case DATEOID:
        return FastType::date;
    case TIMESTAMPOID:
        return FastType::timestamp;
    case TIMESTAMPTZOID:
        return FastType::timestamptz;
    case UUIDOID:
        return FastType::uuid;
    case BYTEAOID:
        return binary ? FastType::bytea : FastType::none;
    case TEXTOID:
    case VARCHAROID:
    case BPCHAROID:
        // Binary text is in the client's encoding.
        return binary && pg_get_client_encoding() != GetDatabaseEncoding() ? FastType::none
                                                                           : string_type(type, typmod);
    default:
        return FastType::none;
    }
}

std::size_t scratch_overhead(FastType type, int32 typmod) {
    constexpr std::size_t header_or_whole_value = max_numeric_size + 16;
    return header_or_whole_value + (type == FastType::bpchar ? typmod : 0);
}

FastValues::FastValues(Kernel kernel) : kernel_(kernel), utf8_(GetDatabaseEncoding() == PG_UTF8) {}

void FastValues::survey(std::string_view rows) {
    ascii_ = rows.substr(0, valid_ascii_prefix(rows.data(), rows.size(), kernel_));
}

bool FastValues::long_string(const char* text, std::size_t size, std::size_t blanks, char* out) {
    std::size_t total = VARHDRSZ + size + blanks;
    if (!AllocSizeIsValid(total))
        return false;
    SET_VARSIZE(out, total);
    std::memcpy(out + VARHDRSZ, text, size);
    std::memset(out + VARHDRSZ + size, ' ', blanks);
    return true;
}

std::size_t FastValues::count_other_characters(const char* text, std::size_t size) {
    return pg_mbstrlen_with_len(text, static_cast<int>(size));
}

bool FastValues::is_valid_text(const char* text, std::size_t size) const {
    std::size_t valid = valid_ascii_prefix(text, size, kernel_);
    if (valid < size && utf8_)
        valid += valid_utf8_prefix(text + valid, size - valid, kernel_);
    return valid == size || pg_verifymbstr(text + valid, static_cast<int>(size - valid), true);
}

bool FastValues::from_binary(FastType type, int32 typmod, const char* bytes, std::size_t size, char*& scratch,
                             Datum& value) const {
    switch (type) {
    case FastType::smallint:
        return size == sizeof(int16) && keep(load_big_endian<int16>(bytes), value);
    case FastType::integer:
    case FastType::real:
        return size == sizeof(int32) && keep(load_big_endian<int32>(bytes), value);
    case FastType::bigint:
    case FastType::double_precision:
        return size == sizeof(int64) && keep(load_big_endian<int64>(bytes), value);
    case FastType::numeric:
        return keep_short_varlena(receive_numeric(bytes, size, typmod, scratch + 1), scratch, value);
    case FastType::boolean:
        return size == 1 && keep(bytes[0] != 0, value);
    case FastType::date: {
        auto days = load_big_endian<int32>(bytes);
        return size == sizeof(days) && valid_date(days) && keep(days, value);
    }
    case FastType::timestamp:
    case FastType::timestamptz: {
        auto moment = load_big_endian<int64>(bytes);
        return size == sizeof(moment) && valid_timestamp(moment) &&
               keep(round_timestamp(moment, typmod), value);
    }
    case FastType::uuid:
        std::memcpy(scratch, bytes, uuid_size);
        return size == uuid_size && keep_uuid(scratch, value);
    case FastType::bytea:
        return string(bytes, size, 0, scratch, value);
    case FastType::text:
        return is_valid_text(bytes, size) && string(bytes, size, 0, scratch, value);
    case FastType::varchar:
        return is_valid_text(bytes, size) && varchar(typmod, bytes, size, scratch, value);
    case FastType::bpchar:
        return is_valid_text(bytes, size) && bpchar(typmod, bytes, size, scratch, value);
    default:
        return false;
    }
}

} // namespace parallel_copy
