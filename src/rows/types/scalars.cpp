// Decoders of the text of bytea, inet, cidr, time and interval.
#include "rows/types/decoder_object.hpp"

#include "pure/decode/datetime.hpp"
#include "pure/decode/hex.hpp"
#include "pure/decode/network.hpp"
#include "pure/decode/styled_times.hpp"

#include <sys/socket.h>

extern "C" {
#include "utils/datetime.h"
#include "utils/inet.h"
#include "utils/timestamp.h"
}

namespace parallel_copy::types {
namespace {

class HexBytes final : public DecoderObject {
public:
    HexBytes() : DecoderObject(BYTEAOID) {}

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        if (!field.starts_with("\\x"))
            return false;
        field.remove_prefix(2);
        char* out = room(VARHDRSZ + field.size() / 2 + digits::word_size);
        SET_VARSIZE(out, VARHDRSZ + field.size() / 2);
        value = PointerGetDatum(out);
        return decode_hex(field.data(), field.size(), out + VARHDRSZ);
    }
};

class Address final : public DecoderObject {
public:
    explicit Address(Oid type) : DecoderObject(type), is_cidr_(type == CIDROID) {}

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        NetworkAddress address{};
        if (!decode_address(field, address) || (is_cidr_ && !address.is_network()))
            return false;
        SET_VARSIZE(&stored_, offsetof(inet, inet_data.ipaddr) + address.size);
        stored_.inet_data.family = address.size == 4 ? PGSQL_AF_INET : PGSQL_AF_INET6;
        stored_.inet_data.bits = address.prefix_bits;
        std::ranges::copy(address.bytes, stored_.inet_data.ipaddr);
        value = PointerGetDatum(&stored_);
        return true;
    }

private:
    alignas(ALIGNOF_INT) inet stored_{};
    bool is_cidr_;
};

class Time final : public DecoderObject {
public:
    explicit Time(int32 typmod) : DecoderObject(TIMEOID), places_(typmod) {}

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        int64_t microseconds = 0;
        if (!decode_time(field, microseconds))
            return false;
        value = Int64GetDatum(round_timestamp(microseconds, places_));
        return true;
    }

private:
    int32 places_;
};

class Duration final : public DecoderObject {
public:
    // Other ranges of fields may cut some off.
    static bool keeps_all_fields(int32 typmod) {
        constexpr int day_to_second =
            INTERVAL_MASK(DAY) | INTERVAL_MASK(HOUR) | INTERVAL_MASK(MINUTE) | INTERVAL_MASK(SECOND);
        return typmod < 0 || INTERVAL_RANGE(typmod) == INTERVAL_FULL_RANGE ||
               INTERVAL_RANGE(typmod) == day_to_second;
    }

    explicit Duration(int32 typmod) : DecoderObject(INTERVALOID), places_(INTERVAL_PRECISION(typmod)) {}

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        // In that style, a leading minus may be for all parts.
        ParsedInterval parsed{};
        if ((IntervalStyle == INTSTYLE_SQL_STANDARD && field.starts_with('-')) ||
            !decode_interval(field, parsed))
            return false;
        stored_ = {round_timestamp(parsed.microseconds, places_), parsed.days, parsed.months};
        value = PointerGetDatum(&stored_);
        return true;
    }

private:
    Interval stored_{};
    int32 places_;
};

} // namespace

DecoderObject* make_scalar_decoder(const ColumnType& type) {
    switch (type.form == ValueForm::text ? type.oid : InvalidOid) {
    case BYTEAOID:
        return make<HexBytes>();
    case INETOID:
    case CIDROID:
        return make<Address>(type.oid);
    case TIMEOID:
        return make<Time>(type.typmod);
    case INTERVALOID:
        return Duration::keeps_all_fields(type.typmod) ? make<Duration>(type.typmod) : nullptr;
    default:
        return nullptr;
    }
}

} // namespace parallel_copy::types
