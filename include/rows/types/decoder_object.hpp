// A decoder that is called out of line: one that is large, has state, or makes values larger than their text.
#pragma once

#include "rows/types/decoding.hpp"

namespace parallel_copy::types {

// It raises no error for any field, and declines as other decoders do.
class DecoderObject {
public:
    // The work on a longer value lies in compressing it. This bounds the memory that a decoder keeps.
    static constexpr std::size_t max_field_size = std::size_t{1} << 20;

    struct Storage {
        int16 length;
        bool is_by_value;
        uint8 alignment;
    };

    // The field is padded as any other. A value by reference lasts until the next call, and may have either
    // kind of header.
    virtual bool decode(Surroundings& surroundings, std::string_view field, Datum& value) = 0;
    // Only a domain may not.
    virtual bool accepts_null() const { return true; }

    const Storage& storage() const { return storage_; }

    // As decode_text() and append_text().
    bool decode_for_row(const Decoding& in);
    bool append_to_tuple(const Decoding& in);

protected:
    explicit DecoderObject(Oid type);
    ~DecoderObject() = default;

    // Aligned, and valid until it is next asked for.
    char* room(std::size_t size) {
        // Growing in place would copy, and so touch, all of it.
        if (unlikely(size > room_.capacity())) {
            room_.release();
            room_.reserve(size + size / 2);
        }
        return room_.data();
    }

    // Most values are short, and two overlapping moves cost less than a call.
    [[gnu::always_inline]] static void copy(char* out, const char* bytes, std::size_t size) {
        auto copy_ends = [&](std::size_t width) __attribute__((always_inline)) {
            std::memcpy(out, bytes, width);
            std::memcpy(out + size - width, bytes + size - width, width);
        };
        if (size > 64 || size < 2)
            std::memcpy(out, bytes, size);
        else if (size >= 16)
            size > 32 ? copy_ends(32) : copy_ends(16);
        else if (size >= 4)
            size >= 8 ? copy_ends(8) : copy_ends(4);
        else
            copy_ends(2);
    }

private:
    Storage storage_{};
    Array<char> room_;
};

// Stands for one of the surroundings' objects where the listed decoders are called.
struct ObjectNumber {
    using Stored = void;

    int number;

    [[gnu::always_inline]] bool from_text(const Decoding& in) const {
        return call<&DecoderObject::decode_for_row>(in);
    }
    [[gnu::always_inline]] bool from_binary(const Decoding& in) const { return from_text(in); }

    [[gnu::always_inline]] bool append(const Decoding& in, uint16& infomask) const {
        infomask |= in.surroundings.objects()[number]->storage().length < 0 ? HEAP_HASVARWIDTH : 0;
        return call<&DecoderObject::append_to_tuple>(in);
    }

private:
    // With copies, so that the caller's variables can stay in registers.
    template <auto method>
    [[gnu::always_inline]] bool call(const Decoding& in) const {
        char* scratch = in.scratch;
        Datum value = 0;
        const bool done = (in.surroundings.objects()[number]->*method)(
            {in.surroundings, in.typmod, in.bytes, in.size, scratch, value});
        in.scratch = scratch;
        in.value = value;
        return done;
    }
};

struct ColumnType {
    Oid oid;
    int32 typmod;
    ValueForm form;
};

// For any type with a decoder, even an inline one. Returns null for the others.
DecoderObject* make_decoder(const ColumnType& type);

// Each returns null for a type that is not its own, or that it cannot read.
DecoderObject* make_array_decoder(const ColumnType& type);
DecoderObject* make_domain_decoder(const ColumnType& type);
DecoderObject* make_enum_decoder(const ColumnType& type);
DecoderObject* make_json_decoder(const ColumnType& type);
DecoderObject* make_scalar_decoder(const ColumnType& type);
DecoderObject* make_vector_decoder(const ColumnType& type);

} // namespace parallel_copy::types
