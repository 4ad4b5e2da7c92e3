// Decoders of text, varchar, char and bytea.
#pragma once

#include "rows/types/decoding.hpp"

namespace parallel_copy::types {

struct Bytes {
    using Stored = Varlena;

    [[gnu::always_inline]] static bool copy(const Decoding& in, std::size_t blanks = 0) {
        std::size_t total = in.size + blanks;
        if (unlikely(total + VARHDRSZ_SHORT > VARATT_SHORT_MAX)) {
            char* out = in.scratch = reinterpret_cast<char*>(INTALIGN(in.scratch));
            return in.keep_bytes(VARHDRSZ + total) && copy_long(in.bytes, in.size, blanks, out);
        }

        // Whole vectors cost less than exact lengths, and both sides have room for the excess.
        char* data = in.scratch + VARHDRSZ_SHORT;
        copy_block(data, in.bytes);
        if (in.size > input_padding)
            copy_block(data + input_padding, in.bytes + input_padding);
        for (std::size_t done = 0; done < blanks; done += sizeof(Vector))
            *reinterpret_cast<Vector*>(data + in.size + done) = Vector{} + ' ';
        return in.keep_short_varlena(total);
    }

private:
    // Unlike memcpy, it takes one move where the processor has such registers.
    using Vector [[gnu::vector_size(32), gnu::aligned(1)]] = char;

    [[gnu::always_inline]] static void copy_block(char* to, const char* from) {
        static_assert(input_padding == 2 * sizeof(Vector));
        reinterpret_cast<Vector*>(to)[0] = reinterpret_cast<const Vector*>(from)[0];
        reinterpret_cast<Vector*>(to)[1] = reinterpret_cast<const Vector*>(from)[1];
    }

    static bool copy_long(const char* bytes, std::size_t size, std::size_t blanks, char* out);
};

struct Bytea : Bytes {
    static bool takes(Oid type, int32 /*typmod*/, ValueForm form) {
        return type == BYTEAOID && form == ValueForm::binary;
    }
    static bool from_binary(const Decoding& in) { return copy(in); }
};

// Binary text is in the client's encoding.
bool is_in_database_encoding(ValueForm form);

template <class Decoder>
struct Characters : Bytes {
    static bool from_binary(const Decoding& in) {
        return in.surroundings.is_valid_text(in.bytes, in.size) && Decoder::from_text(in);
    }
};

struct Text : Characters<Text> {
    static bool takes(Oid type, int32 typmod, ValueForm form) {
        bool is_unlimited = (type == VARCHAROID || type == BPCHAROID) && typmod < VARHDRSZ;
        return (type == TEXTOID || is_unlimited) && is_in_database_encoding(form);
    }

    [[gnu::always_inline]] static bool from_text(const Decoding& in) { return copy(in); }
};

struct Varchar : Characters<Varchar> {
    static bool takes(Oid type, int32 typmod, ValueForm form) {
        return type == VARCHAROID && typmod >= VARHDRSZ && is_in_database_encoding(form);
    }

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        std::size_t limit = in.typmod - VARHDRSZ;
        return (in.size <= limit || in.surroundings.count_characters(in.bytes, in.size) <= limit) && copy(in);
    }
};

struct Bpchar : Characters<Bpchar> {
    // Wider columns would need too much room set aside for their blanks.
    static constexpr int32 max_typmod = 4096;

    static std::size_t padding(int32 typmod) { return typmod; }

    static bool takes(Oid type, int32 typmod, ValueForm form) {
        return type == BPCHAROID && typmod >= VARHDRSZ && typmod <= max_typmod &&
               is_in_database_encoding(form);
    }

    [[gnu::always_inline]] static bool from_text(const Decoding& in) {
        std::size_t width = in.typmod - VARHDRSZ;
        std::size_t characters = in.surroundings.count_characters(in.bytes, in.size);
        return characters <= width && copy(in, width - characters);
    }
};

} // namespace parallel_copy::types
