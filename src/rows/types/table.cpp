#include "rows/types/table.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

// A listed decoder as part of another, such as that of an array.
template <class Decoder>
class ListedDecoder final : public types::DecoderObject {
public:
    ListedDecoder(const types::ColumnType& type, FastType listed)
        : DecoderObject(type.oid), type_(type),
          overhead_(scratch_overhead(listed, type.typmod) + 4 * input_padding) {}

    bool decode(types::Surroundings& surroundings, std::string_view field, Datum& value) override {
        char* scratch = room(field.size() + overhead_);
        const types::Decoding in{surroundings, type_.typmod, field.data(), field.size(), scratch, value};
        if constexpr (ReadsText<Decoder>) {
            if (type_.form == ValueForm::text)
                return Decoder::from_text(in);
        }
        return Decoder::from_binary(in);
    }

private:
    types::ColumnType type_;
    std::size_t overhead_;
};

FastType listed_decoder_of(Oid type, int32 typmod, ValueForm form) {
#define PARALLEL_COPY_TRY(name)                                                                              \
    if (types::name::takes(type, typmod, form))                                                              \
        return FastType::name;
    PARALLEL_COPY_DECODERS(PARALLEL_COPY_TRY)
#undef PARALLEL_COPY_TRY
    return FastType::none;
}

} // namespace

types::DecoderObject* types::make_decoder(const ColumnType& type) {
    check_stack_depth();
    DecoderObject* decoder = nullptr;
    const FastType listed = listed_decoder_of(type.oid, type.typmod, type.form);
    with_decoder(listed, [&]<class Decoder>(Decoder) {
        if constexpr (!std::is_same_v<Decoder, ObjectNumber>)
            decoder = make<ListedDecoder<Decoder>>(type, listed);
        return true;
    });
    for (auto* maker : {make_scalar_decoder, make_json_decoder, make_enum_decoder, make_domain_decoder,
                        make_array_decoder, make_vector_decoder})
        decoder = decoder != nullptr ? decoder : maker(type);
    return decoder;
}

bool has_decoder(Oid type, int32 typmod, ValueForm form) {
    return types::make_decoder({type, typmod, form}) != nullptr;
}

bool can_be_redefined(Oid type) {
    const Oid element = get_element_type(type);
    const char kind = get_typtype(OidIsValid(element) ? element : type);
    return kind == TYPTYPE_DOMAIN || kind == TYPTYPE_ENUM;
}

FastType choose_decoder(Oid type, int32& typmod, ValueForm form, types::Surroundings& surroundings) {
    if (!DomainHasConstraints(type))
        type = getBaseTypeAndTypmod(type, &typmod);
    if (const FastType listed = listed_decoder_of(type, typmod, form); listed != FastType::none)
        return listed;

    types::DecoderObject* decoder = types::make_decoder({type, typmod, form});
    if (decoder == nullptr)
        return FastType::none;
    const int code =
        static_cast<int>(FastType::first_object) + static_cast<int>(surroundings.objects().size());
    surroundings.objects().push(decoder);
    return static_cast<FastType>(decoder->accepts_null() ? code : -code);
}

std::size_t padding_of(FastType type, int32 typmod) {
    std::size_t padding = 0;
    with_decoder(type, [&]<class Decoder>(Decoder) {
        if constexpr (requires { Decoder::padding(typmod); })
            padding = Decoder::padding(typmod);
        return true;
    });
    return padding;
}

std::size_t scratch_overhead(FastType type, int32 typmod) {
    static_assert(types::usual_overhead >= max_numeric_size + 16);
    return types::usual_overhead + padding_of(type, typmod);
}

} // namespace parallel_copy
