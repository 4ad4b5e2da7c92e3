// The types that have a decoder of ours. To add one, write it in this folder and list it here.
#pragma once

#include "rows/types/numbers.hpp"
#include "rows/types/strings.hpp"
#include "rows/types/times.hpp"

// A macro, since only a switch that is spelt out is sure to become one jump.
// clang-format off
#define PARALLEL_COPY_DECODERS(decoder) \
    decoder(Smallint) decoder(Int) decoder(Bigint) decoder(Real) decoder(DoublePrecision) decoder(Numeric) \
    decoder(Boolean) decoder(Date) decoder(Timestamp) decoder(Timestamptz) decoder(Uuid) \
    decoder(Text) decoder(Varchar) decoder(Bpchar) decoder(Bytea)
// clang-format on

namespace parallel_copy {

enum class FastType : uint8 {
    none,
#define PARALLEL_COPY_NAME(name) name,
    PARALLEL_COPY_DECODERS(PARALLEL_COPY_NAME)
#undef PARALLEL_COPY_NAME
};

// Returns false for none.
template <class Visitor>
[[gnu::always_inline]] inline bool with_decoder(FastType type, Visitor visit) {
    switch (type) {
#define PARALLEL_COPY_CASE(name)                                                                             \
    case FastType::name:                                                                                     \
        return visit(types::name{});
        PARALLEL_COPY_DECODERS(PARALLEL_COPY_CASE)
#undef PARALLEL_COPY_CASE
    case FastType::none:
        break;
    }
    return false;
}

template <class Decoder>
concept ReadsText = requires(const types::Decoding& in) {
    Decoder::from_text(in);
};

FastType fast_type_of(Oid type, int32 typmod, ValueForm form);

// The most blanks that the type adds to a value. One that adds any has to count the characters of every
// value.
std::size_t padding_of(FastType type, int32 typmod);

// The room that a value needs beyond the size of its field.
std::size_t scratch_overhead(FastType type, int32 typmod);

[[gnu::always_inline]] inline bool decode_text(FastType type, const types::Decoding& in) {
    return with_decoder(
        type, [&]<class Decoder>(Decoder) __attribute__((always_inline)) {
            if constexpr (ReadsText<Decoder>)
                return Decoder::from_text(in);
            return false;
        });
}

[[gnu::always_inline]] inline bool decode_binary(FastType type, const types::Decoding& in) {
    return with_decoder(
        type, [&]<class Decoder>(Decoder)
                  __attribute__((always_inline)) { return Decoder::from_binary(in); });
}

// As decode_text(), but the scratch pointer is the end of a tuple's data, to which the value is appended.
[[gnu::always_inline]] inline bool append_text(FastType type, const types::Decoding& in, uint16& infomask) {
    static_assert(ALIGNOF_SHORT == sizeof(int16) && ALIGNOF_INT == sizeof(int32) &&
                  ALIGNOF_DOUBLE == sizeof(int64));
    return with_decoder(
        type, [&]<class Decoder>(Decoder) __attribute__((always_inline)) {
            using Stored = typename Decoder::Stored;
            bool done = false;
            if constexpr (ReadsText<Decoder>)
                done = Decoder::from_text(in);
            if constexpr (std::is_same_v<Stored, types::Varlena>) {
                infomask = HEAP_HASVARWIDTH;
            } else if constexpr (std::is_integral_v<Stored>) {
                auto stored = static_cast<Stored>(in.value);
                in.scratch = reinterpret_cast<char*>(TYPEALIGN(sizeof(stored), in.scratch));
                std::memcpy(in.scratch, &stored, sizeof(stored));
                in.scratch += sizeof(stored);
            }
            return done;
        });
}

} // namespace parallel_copy
