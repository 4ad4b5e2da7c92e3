// The types that have a decoder of ours. To add one, write it in this folder and list it here or, if it
// is an object, in make_decoder().
#pragma once

#include "rows/types/decoder_object.hpp"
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

// A column with a decoder object has first_object plus the object's number, negated if it refuses nulls.
enum class FastType : int16 {
    none,
#define PARALLEL_COPY_NAME(name) name,
    PARALLEL_COPY_DECODERS(PARALLEL_COPY_NAME)
#undef PARALLEL_COPY_NAME
        first_object,
};

// If not, the type's own function has to see a null.
inline bool passes_null(FastType type) {
    return type > FastType::none;
}

// The visitor gets one of the listed decoders, or an ObjectNumber. Returns false for none.
template <class Visitor>
[[gnu::always_inline]] inline bool with_decoder(FastType type, Visitor visit) {
    switch (type) {
#define PARALLEL_COPY_CASE(name)                                                                             \
    case FastType::name:                                                                                     \
        return visit(types::name{});
        PARALLEL_COPY_DECODERS(PARALLEL_COPY_CASE)
#undef PARALLEL_COPY_CASE
    case FastType::none:
        return false;
    default:
        return visit(
            types::ObjectNumber{std::abs(static_cast<int>(type)) - static_cast<int>(FastType::first_object)});
    }
}

template <class Decoder>
concept ReadsText = requires(Decoder decoder, const types::Decoding& in) {
    decoder.from_text(in);
};

bool has_decoder(Oid type, int32 typmod, ValueForm form);

// Whether a command can change what its decoder read from the catalogs.
bool can_be_redefined(Oid type);

// For a domain, it may change the typmod to the base type's. A domain's own functions ignore theirs.
FastType choose_decoder(Oid type, int32& typmod, ValueForm form, types::Surroundings& surroundings);

// The most blanks that the type adds to a value. One that adds any has to count the characters of every
// value.
std::size_t padding_of(FastType type, int32 typmod);

// The room that a value needs beyond the size of its field.
std::size_t scratch_overhead(FastType type, int32 typmod);

[[gnu::always_inline]] inline bool decode_text(FastType type, const types::Decoding& in) {
    return with_decoder(
        type, [&]<class Decoder>(Decoder decoder) __attribute__((always_inline)) {
            if constexpr (ReadsText<Decoder>)
                return decoder.from_text(in);
            return false;
        });
}

[[gnu::always_inline]] inline bool decode_binary(FastType type, const types::Decoding& in) {
    return with_decoder(
        type, [&]<class Decoder>(Decoder decoder)
                  __attribute__((always_inline)) { return decoder.from_binary(in); });
}

// As decode_text(), but the scratch pointer is the end of a tuple's data, to which the value is appended.
// The tuple needs room for Surroundings::limit_tuple() besides that for the fields and their overheads.
[[gnu::always_inline]] inline bool append_text(FastType type, const types::Decoding& in, uint16& infomask) {
    static_assert(ALIGNOF_SHORT == sizeof(int16) && ALIGNOF_INT == sizeof(int32) &&
                  ALIGNOF_DOUBLE == sizeof(int64));
    return with_decoder(
        type, [&]<class Decoder>(Decoder decoder) __attribute__((always_inline)) {
            using Stored = typename Decoder::Stored;
            bool done = false;
            if constexpr (std::is_same_v<Decoder, types::ObjectNumber>)
                done = decoder.append(in, infomask);
            else if constexpr (ReadsText<Decoder>)
                done = decoder.from_text(in);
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
