// The decoder of the text of pgvector's vector, which is stored as its number of dimensions and its floats.
#include "rows/types/decoder_object.hpp"

#include "pure/decode/array.hpp"
#include "pure/decode/floating.hpp"

extern "C" {
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy::types {
namespace {

class Vector final : public DecoderObject {
public:
    explicit Vector(const ColumnType& type) : DecoderObject(type.oid), dimensions_(type.typmod) {}

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        if (!field.starts_with('[') || !field.ends_with(']'))
            return false;
        auto* header = reinterpret_cast<Header*>(room(sizeof(Header) + (field.size() / 2) * sizeof(float)));
        auto* floats = reinterpret_cast<float*>(header + 1);
        int count = 0;
        for (ElementSplitter splitter(field.substr(1, field.size() - 2)); !splitter.is_done();) {
            std::string_view text = splitter.peek_bare();
            splitter.pass(text);
            // As Python prints a list.
            text.remove_prefix(text.starts_with(' ') ? 1 : 0);
            if (!decode_float(text.data(), text.size(), floats[count++]))
                return false;
        }
        *header = {.dimensions = static_cast<int16>(count)};
        SET_VARSIZE(header, sizeof(Header) + count * sizeof(float));
        value = PointerGetDatum(header);
        return count <= max_dimensions && (dimensions_ < 0 || count == dimensions_);
    }

private:
    static constexpr int max_dimensions = 16000;

    struct Header {
        int32 varlena;
        int16 dimensions;
        int16 zero;
    };

    int32 dimensions_;
};

// By the code that reads it, since anyone may name a type "vector".
bool is_read_by_pgvector(Oid type) {
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &function, &parameter);
    HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    if (!HeapTupleIsValid(row))
        elog(ERROR, "cache lookup failed for function %u", function);
    auto text_at = [&](AttrNumber column) -> std::string_view {
        bool is_null = false;
        const Datum stored = SysCacheGetAttr(PROCOID, row, column, &is_null);
        return is_null ? "" : TextDatumGetCString(stored);
    };
    const std::string_view library = text_at(Anum_pg_proc_probin);
    const bool matches =
        (library == "$libdir/vector" || library == "vector") && text_at(Anum_pg_proc_prosrc) == "vector_in";
    ReleaseSysCache(row);
    return matches;
}

} // namespace

DecoderObject* make_vector_decoder(const ColumnType& type) {
    return type.form == ValueForm::text && is_read_by_pgvector(type.oid) ? make<Vector>(type) : nullptr;
}

} // namespace parallel_copy::types
