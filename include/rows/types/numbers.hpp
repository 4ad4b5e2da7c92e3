// Decoders of numbers, truth values and UUIDs.
#pragma once

#include "pure/base/big_endian.hpp"
#include "pure/decode/boolean.hpp"
#include "pure/decode/floating.hpp"
#include "pure/decode/integer.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/decode/uuid.hpp"
#include "rows/types/decoding.hpp"

namespace parallel_copy::types {

template <Oid type, class Bits>
struct SentAsBits : DecoderOf<type> {
    using Stored = Bits;

    static bool from_binary(const Decoding& in) {
        return in.size == sizeof(Bits) && in.keep(load_big_endian<Bits>(in.bytes));
    }
};

template <Oid type, class Int>
struct Integer : SentAsBits<type, Int> {
    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        Int number = 0;
        return decode_integer(in.bytes, in.size, number) && in.keep(number);
    }
};

template <Oid type, class Float, class Bits>
struct Floating : SentAsBits<type, Bits> {
    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        Float number = 0;
        return decode_float(in.bytes, in.size, number) && in.keep(std::bit_cast<Bits>(number));
    }
};

using Smallint = Integer<INT2OID, int16>;
using Int = Integer<INT4OID, int32>;
using Bigint = Integer<INT8OID, int64_t>;
using Real = Floating<FLOAT4OID, float, int32>;
using DoublePrecision = Floating<FLOAT8OID, double, int64_t>;

struct Numeric : DecoderOf<NUMERICOID> {
    using Stored = Varlena;

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        std::size_t size = decode_numeric(in.bytes, in.size, in.typmod, in.scratch + VARHDRSZ_SHORT);
        return in.keep_short_varlena(size) && size > 0;
    }

    static bool from_binary(const Decoding& in) {
        std::size_t size = receive_numeric(in.bytes, in.size, in.typmod, in.scratch + VARHDRSZ_SHORT);
        return in.keep_short_varlena(size) && size > 0;
    }
};

struct Boolean : DecoderOf<BOOLOID> {
    using Stored = int8;

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        bool truth = false;
        return decode_bool(in.bytes, in.size, truth) && in.keep(truth);
    }

    static bool from_binary(const Decoding& in) { return in.size == 1 && in.keep(in.bytes[0] != 0); }
};

struct Uuid : DecoderOf<UUIDOID> {
    using Stored = FixedBytes;
    static constexpr std::size_t size = 16;

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        return decode_uuid(in.bytes, in.size, reinterpret_cast<unsigned char*>(in.scratch)) &&
               in.keep_bytes(size);
    }

    static bool from_binary(const Decoding& in) {
        std::memcpy(in.scratch, in.bytes, size);
        return in.size == size && in.keep_bytes(size);
    }
};

} // namespace parallel_copy::types
