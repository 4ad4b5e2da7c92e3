// Makes datums of the common types without calling the server. What it declines goes to the type's own
// function, which also words any error.
#pragma once

#include "server/memory.hpp"

#include "pure/base/big_endian.hpp"
#include "pure/decode/boolean.hpp"
#include "pure/decode/characters.hpp"
#include "pure/decode/datetime.hpp"
#include "pure/decode/floating.hpp"
#include "pure/decode/integer.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/decode/uuid.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/syntax.hpp"
#include "rows/local_time.hpp"

namespace parallel_copy {

enum class FastType : uint8 {
    none,
    smallint,
    integer,
    bigint,
    real,
    double_precision,
    numeric,
    boolean,
    date,
    timestamp,
    timestamptz,
    uuid,
    text,
    varchar,
    bpchar,
    bytea,
};

// The column that a field of the input goes to.
struct FieldColumn {
    FastType fast_type;
    bool has_separators;
    AttrNumber index; // From 0. Negative for a field that is passed over.
    int32 typmod;
};

FastType fast_type_of(Oid type, int32 typmod, bool binary);

// The room that a value needs beyond the size of its field.
std::size_t scratch_overhead(FastType type, int32 typmod);

// Values that are not passed by value are built at "scratch", which moves past them. A field must be
// followed by input_padding readable bytes.
class FastValues {
public:
    explicit FastValues(Kernel kernel);

    // The fields to come lie in these bytes, unless they were unescaped. As far as the bytes are ASCII, that
    // spares counting characters.
    void survey(std::string_view rows);

    [[gnu::always_inline]] bool from_text(FastType type, int32 typmod, const char* text, std::size_t size,
                                          char*& scratch, Datum& value) {
        switch (type) {
        case FastType::smallint:
            return integer<int16>(text, size, value);
        case FastType::integer:
            return integer<int32>(text, size, value);
        case FastType::bigint:
            return integer<int64_t>(text, size, value);
        case FastType::real:
            return floating<float, int32>(text, size, value);
        case FastType::double_precision:
            return floating<double, int64>(text, size, value);
        case FastType::numeric:
            return keep_short_varlena(decode_numeric(text, size, typmod, scratch + 1), scratch, value);
        case FastType::boolean: {
            bool truth = false;
            return decode_bool(text, size, truth) && keep(truth, value);
        }
        case FastType::date: {
            int32 days = 0;
            return decode_date(text, size, days) && keep(days, value);
        }
        case FastType::timestamp:
        case FastType::timestamptz:
            return timestamp(type == FastType::timestamptz, typmod, text, size, value);
        case FastType::uuid:
            return decode_uuid(text, size, reinterpret_cast<unsigned char*>(scratch)) &&
                   keep_uuid(scratch, value);
        case FastType::text:
            return string(text, size, 0, scratch, value);
        case FastType::varchar:
            return varchar(typmod, text, size, scratch, value);
        case FastType::bpchar:
            return bpchar(typmod, text, size, scratch, value);
        default:
            return false;
        }
    }

    bool from_binary(FastType type, int32 typmod, const char* bytes, std::size_t size, char*& scratch,
                     Datum& value) const;

private:
    // Unlike memcpy, it takes one move where the processor has such registers.
    using Bytes [[gnu::vector_size(32), gnu::aligned(1)]] = char;

    static constexpr std::size_t uuid_size = 16;

    static bool keep(int64 number, Datum& value) {
        value = static_cast<Datum>(number);
        return true;
    }

    static bool keep_uuid(char*& scratch, Datum& value) {
        value = PointerGetDatum(scratch);
        scratch += uuid_size;
        return true;
    }

    static bool keep_short_varlena(std::size_t size, char*& scratch, Datum& value) {
        SET_VARSIZE_SHORT(scratch, size + VARHDRSZ_SHORT);
        value = PointerGetDatum(scratch);
        scratch += size + VARHDRSZ_SHORT;
        return size > 0;
    }

    template <class Int>
    [[gnu::always_inline]] static bool integer(const char* text, std::size_t size, Datum& value) {
        Int number = 0;
        return decode_integer(text, size, number) && keep(number, value);
    }

    template <class Float, class Bits>
    [[gnu::always_inline]] static bool floating(const char* text, std::size_t size, Datum& value) {
        Float number = 0;
        return decode_float(text, size, number) && keep(std::bit_cast<Bits>(number), value);
    }

    [[gnu::always_inline]] bool timestamp(bool zoned, int32 typmod, const char* text, std::size_t size,
                                          Datum& value) {
        ParsedTimestamp parsed{};
        if (!decode_timestamp(text, size, parsed) ||
            ((parsed.zulu || parsed.t_separator) && !local_time_.iso_letters_are_plain()))
            return false;
        int64 offset = !zoned ? 0 : parsed.has_offset ? parsed.offset : local_time_.offset_at(parsed.local);
        return keep(round_timestamp(parsed.local - offset * USECS_PER_SEC, typmod), value);
    }

    [[gnu::always_inline]] static bool string(const char* text, std::size_t size, std::size_t blanks,
                                              char*& scratch, Datum& value) {
        std::size_t total = size + blanks;
        if (unlikely(total + VARHDRSZ_SHORT > VARATT_SHORT_MAX)) {
            scratch = reinterpret_cast<char*>(INTALIGN(scratch));
            value = PointerGetDatum(scratch);
            return long_string(text, size, blanks, std::exchange(scratch, scratch + VARHDRSZ + total));
        }

        // Whole vectors cost less than exact lengths, and both sides have room for the excess.
        char* data = scratch + VARHDRSZ_SHORT;
        copy_block(data, text);
        if (size > input_padding)
            copy_block(data + input_padding, text + input_padding);
        for (std::size_t done = 0; done < blanks; done += sizeof(Bytes))
            *reinterpret_cast<Bytes*>(data + size + done) = Bytes{} + ' ';
        keep_short_varlena(total, scratch, value);
        return true;
    }

    [[gnu::always_inline]] static void copy_block(char* to, const char* from) {
        static_assert(input_padding == 2 * sizeof(Bytes));
        reinterpret_cast<Bytes*>(to)[0] = reinterpret_cast<const Bytes*>(from)[0];
        reinterpret_cast<Bytes*>(to)[1] = reinterpret_cast<const Bytes*>(from)[1];
    }

    static bool long_string(const char* text, std::size_t size, std::size_t blanks, char* out);

    [[gnu::always_inline]] std::size_t count_characters(const char* text, std::size_t size) const {
        if (reinterpret_cast<uintptr_t>(text + size - 1) - reinterpret_cast<uintptr_t>(ascii_.data()) <
            ascii_.size())
            return size;
        return likely(utf8_) ? count_utf8_characters(text, size) : count_other_characters(text, size);
    }

    static std::size_t count_other_characters(const char* text, std::size_t size);

    [[gnu::always_inline]] bool varchar(int32 typmod, const char* text, std::size_t size, char*& scratch,
                                        Datum& value) const {
        std::size_t limit = typmod - VARHDRSZ;
        return (size <= limit || count_characters(text, size) <= limit) &&
               string(text, size, 0, scratch, value);
    }

    [[gnu::always_inline]] bool bpchar(int32 typmod, const char* text, std::size_t size, char*& scratch,
                                       Datum& value) const {
        std::size_t width = typmod - VARHDRSZ;
        std::size_t characters = count_characters(text, size);
        return characters <= width && string(text, size, width - characters, scratch, value);
    }

    bool is_valid_text(const char* text, std::size_t size) const;

    Kernel kernel_;
    bool utf8_;
    std::string_view ascii_;
    LocalTime local_time_;
};

} // namespace parallel_copy
