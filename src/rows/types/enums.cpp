// The decoder of enums, which has the labels in a hash table.
#include "rows/types/decoder_object.hpp"

#include "rows/types/strings.hpp"

extern "C" {
#include "catalog/pg_enum.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy::types {
namespace {

class Enum final : public DecoderObject {
public:
    explicit Enum(Oid type) : DecoderObject(type) {
        CatCList* rows = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
        labels_ = make_span<Label>(std::bit_ceil(4 * static_cast<std::size_t>(rows->n_members) + 1));
        for (int i = 0; i < rows->n_members; i++) {
            const auto* row = reinterpret_cast<Form_pg_enum>(GETSTRUCT(&rows->members[i]->tuple));
            // The server refuses a label that this transaction has added to an older type.
            if (!EnumUncommitted(row->oid))
                add(NameStr(row->enumlabel), row->oid);
        }
        ReleaseSysCacheList(rows);
    }

    bool decode(Surroundings& /*surroundings*/, std::string_view field, Datum& value) override {
        const Oid found = find(field).oid;
        value = ObjectIdGetDatum(found);
        return OidIsValid(found);
    }

private:
    struct Label {
        uint64 head; // Its first word, which is all of most labels.
        const char* text;
        uint32 size;
        Oid oid; // Invalid in a free slot.
    };

    static uint64 head_of(std::string_view text) {
        return digits::keep_first(digits::load<uint64>(text.data()),
                                  std::min(text.size(), digits::word_size));
    }

    // The text lies in a name, which has room for a word.
    void add(std::string_view text, Oid oid) {
        find(text) = {head_of(text), pnstrdup(text.data(), text.size()), static_cast<uint32>(text.size()),
                      oid};
    }

    // Returns the label's slot, or the free one where it belongs.
    Label& find(std::string_view text) const {
        constexpr uint64 golden_ratio = 0x9e3779b97f4a7c15;
        const uint64 head = head_of(text);
        const bool is_long = text.size() > digits::word_size;
        const uint64 tail = is_long ? digits::load<uint64>(&text[text.size() - digits::word_size]) : 0;
        // A product's upper bits depend on all of its factor, and the swap makes them the lower ones.
        for (uint64 slot = __builtin_bswap64((head + std::rotl(tail, 29)) * golden_ratio);; slot++) {
            Label& label = labels_[slot & (labels_.size() - 1)];
            if (!OidIsValid(label.oid) ||
                (label.head == head && label.size == text.size() &&
                 (!is_long || std::memcmp(label.text, text.data(), label.size) == 0)))
                return label;
        }
    }

    std::span<Label> labels_;
};

} // namespace

DecoderObject* make_enum_decoder(const ColumnType& type) {
    return type_is_enum(type.oid) && is_in_database_encoding(type.form) ? make<Enum>(type.oid) : nullptr;
}

} // namespace parallel_copy::types
