#include "rows/types/decoder_object.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy::types {

DecoderObject::DecoderObject(Oid type) {
    char alignment = 0;
    get_typlenbyvalalign(type, &storage_.length, &storage_.is_by_value, &alignment);
    storage_.alignment = static_cast<uint8>(att_align_nominal(1, alignment));
}

bool DecoderObject::decode_for_row(const Decoding& in) {
    if (in.size > max_field_size || !decode(in.surroundings, {in.bytes, in.size}, in.value))
        return false;
    if (storage_.is_by_value)
        return true;

    const char* value = DatumGetPointer(in.value);
    const std::size_t size = storage_.length > 0 ? storage_.length : VARSIZE_ANY(value);
    char* place = reinterpret_cast<char*>(MAXALIGN(in.scratch));
    if (place + size <= in.scratch + in.size + usual_overhead)
        in.scratch = place + size;
    else
        place = static_cast<char*>(palloc(size));
    in.value = PointerGetDatum(std::memcpy(place, value, size));
    return true;
}

bool DecoderObject::append_to_tuple(const Decoding& in) {
    if (!decode(in.surroundings, {in.bytes, in.size}, in.value))
        return false;
    char* place = reinterpret_cast<char*>(TYPEALIGN(storage_.alignment, in.scratch));
    if (storage_.is_by_value) {
        std::memcpy(place, &in.value, sizeof(Datum));
        in.scratch = place + storage_.length;
        return true;
    }

    const char* value = DatumGetPointer(in.value);
    const bool is_varlena = storage_.length < 0;
    const std::size_t size = is_varlena ? VARSIZE_ANY_EXHDR(value) : storage_.length;
    if (!in.surroundings.tuple_has_room(in.scratch, size))
        return false;
    if (is_varlena && size + VARHDRSZ_SHORT <= VARATT_SHORT_MAX) {
        SET_VARSIZE_SHORT(in.scratch, size + VARHDRSZ_SHORT);
        place = in.scratch + VARHDRSZ_SHORT;
    } else if (is_varlena) {
        SET_VARSIZE(place, size + VARHDRSZ);
        place += VARHDRSZ;
    }
    copy(place, is_varlena ? VARDATA_ANY(value) : value, size);
    in.scratch = place + size;
    return true;
}

} // namespace parallel_copy::types
