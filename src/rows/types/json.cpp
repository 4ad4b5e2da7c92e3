// Decoders of json and jsonb.
#include "rows/types/decoder_object.hpp"

#include "pure/decode/json.hpp"
#include "rows/types/strings.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy::types {
namespace {

class Json final : public DecoderObject {
public:
    explicit Json(const ColumnType& type)
        : DecoderObject(type.oid), is_jsonb_(type.oid == JSONBOID), is_sent_(type.form == ValueForm::binary) {
        parser_ = JsonParser::make(GetDatabaseEncoding() == PG_UTF8);
        release_.func = [](void* parser) { delete static_cast<JsonParser*>(parser); };
        release_.arg = parser_;
        MemoryContextRegisterResetCallback(CurrentMemoryContext, &release_);
    }

    bool decode(Surroundings& surroundings, std::string_view field, Datum& value) override {
        if (parser_ == nullptr || (is_sent_ && !unwrap(surroundings, field)))
            return false;
        char* out = room(JsonParser::room_for(field.size()));
        value = PointerGetDatum(out);
        if (is_jsonb_)
            return parser_->write_jsonb(field, out) > 0;
        if (!parser_->is_valid(field, out))
            return false;
        SET_VARSIZE(out, VARHDRSZ + field.copy(out + VARHDRSZ, field.size()));
        return true;
    }

private:
    // In the binary format, the text of a jsonb follows a version number.
    bool unwrap(const Surroundings& surroundings, std::string_view& field) const {
        if (is_jsonb_ && !field.starts_with('\1'))
            return false;
        field.remove_prefix(is_jsonb_ ? 1 : 0);
        return surroundings.is_valid_text(field.data(), field.size());
    }

    bool is_jsonb_;
    bool is_sent_;
    JsonParser* parser_; // Its memory is the library's own.
    MemoryContextCallback release_{};
};

} // namespace

DecoderObject* make_json_decoder(const ColumnType& type) {
    const bool is_json = type.oid == JSONBOID || type.oid == JSONOID;
    return is_json && is_in_database_encoding(type.form) ? make<Json>(type) : nullptr;
}

} // namespace parallel_copy::types
