// What the decoders of all types share.
//
// A decoder makes the datum of a type without calling the server. What it declines, by returning false, goes
// to the type's own function, which also words any error. It is a struct with:
//
//   Stored                           the integer that holds a value in a tuple, or one of the two tags below
//   takes(type, typmod, form)        whether it reads such a column
//   from_text(in), from_binary(in)   if it takes that form
#pragma once

#include "model/input_plan.hpp"
#include "pure/decode/characters.hpp"
#include "rows/types/local_time.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy::types {

// Such values are built at the scratch pointer just as a tuple holds them.
struct Varlena {};
struct FixedBytes {};

// The room that a value may take beyond the size of its field: for a header, or for the whole of a small one.
inline constexpr std::size_t usual_overhead = 80;

class DecoderObject;

// What one process knows of the session and the chunk.
class Surroundings {
public:
    explicit Surroundings(const InputPlan& plan);

    // The fields to come lie in these bytes, unless they were unescaped. As far as the bytes are ASCII, that
    // spares counting characters.
    void survey(std::string_view rows);

    [[gnu::always_inline]] std::size_t count_characters(const char* text, std::size_t size) const {
        if (reinterpret_cast<uintptr_t>(text + size - 1) - reinterpret_cast<uintptr_t>(ascii_.data()) <
            ascii_.size())
            return size;
        return likely(utf8_) ? count_utf8_characters(text, size) : count_other_characters(text, size);
    }

    bool is_valid_text(const char* text, std::size_t size) const;
    LocalTime& local_time() { return local_time_; }
    // False if the order of day and month is the statement's to say, or the input's to show.
    bool follows_date_style() const { return follows_date_style_; }

    // A value that may outgrow its text is appended to a tuple only if it ends about here, or before.
    void limit_tuple(const char* end) { tuple_limit_ = reinterpret_cast<uintptr_t>(end); }
    bool tuple_has_room(const char* start, std::size_t size) const {
        return reinterpret_cast<uintptr_t>(start) + size <= tuple_limit_;
    }

    Array<DecoderObject*>& objects() { return objects_; }

private:
    static std::size_t count_other_characters(const char* text, std::size_t size);

    Kernel kernel_;
    bool utf8_;
    bool follows_date_style_;
    std::string_view ascii_;
    uintptr_t tuple_limit_ = 0;
    Array<DecoderObject*> objects_;
    LocalTime local_time_;
};

// One field on its way to a datum. Its bytes are followed by input_padding readable ones.
struct Decoding {
    Surroundings& surroundings;
    int32 typmod;
    const char* bytes;
    std::size_t size;
    char*& scratch; // Moves past a value that is built there.
    Datum& value;

    [[gnu::always_inline]] bool keep(int64 number) const {
        value = static_cast<Datum>(number);
        return true;
    }

    [[gnu::always_inline]] bool keep_bytes(std::size_t count) const {
        value = PointerGetDatum(scratch);
        scratch += count;
        return true;
    }

    // Its data has been written after the header's place.
    [[gnu::always_inline]] bool keep_short_varlena(std::size_t count) const {
        SET_VARSIZE_SHORT(scratch, count + VARHDRSZ_SHORT);
        return keep_bytes(count + VARHDRSZ_SHORT);
    }
};

template <Oid own_type>
struct DecoderOf {
    static bool takes(Oid type, int32 /*typmod*/, ValueForm /*form*/) { return type == own_type; }
};

} // namespace parallel_copy::types
