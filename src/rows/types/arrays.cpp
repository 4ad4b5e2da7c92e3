// The decoder of the text of arrays.
#include "rows/types/decoder_object.hpp"

#include "pure/decode/array.hpp"
#include "rows/types/numbers.hpp"

extern "C" {
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy::types {
namespace {

// Blanks can make an array of char thousands of times as large as its text.
constexpr std::size_t max_array_size = 16 * DecoderObject::max_field_size;
static_assert(max_array_dimensions == MAXDIM);

class AnyArray : public DecoderObject {
public:
    AnyArray(Oid type, Oid element_type, DecoderObject& element)
        : DecoderObject(type), element_type_(element_type), element_(element) {}

    bool decode(Surroundings& surroundings, std::string_view field, Datum& value) override {
        dimensions_ = field.find_first_not_of('{');
        if (dimensions_ == 0 || dimensions_ > max_array_dimensions || !field.ends_with('}'))
            return false;
        bytes_.resize(ARR_OVERHEAD_NONULLS(dimensions_));
        nulls_.clear();
        count_ = 0;
        if (!(dimensions_ == 1 ? add_list(surroundings, field) : add_nested_lists(surroundings, field)))
            return false;
        value = PointerGetDatum(finish());
        return true;
    }

protected:
    virtual bool add_elements(Surroundings& surroundings, std::string_view list) {
        for (ElementSplitter splitter(list); !splitter.is_done();) {
            if (!add_element(surroundings, splitter, list.size()))
                return false;
        }
        return true;
    }

    bool add_element(Surroundings& surroundings, ElementSplitter& splitter, std::size_t list_size) {
        using Found = ElementSplitter::Found;
        std::string_view text;
        const Found found = splitter.take(text, room(list_size + input_padding));
        count_++;
        if (found == Found::null) {
            nulls_.push(count_ - 1);
            return Array_nulls && element_.accepts_null();
        }
        Datum value = 0;
        if (found == Found::unusual || !element_.decode(surroundings, text, value))
            return false;
        append(value);
        return bytes_.size() <= max_array_size;
    }

    Array<char> bytes_;
    int count_ = 0;

private:
    bool add_list(Surroundings& surroundings, std::string_view field) {
        const std::string_view list = field.substr(1, field.size() - 2);
        if (!list.empty() && !add_elements(surroundings, list))
            return false;
        sizes_[0] = count_;
        return true;
    }

    // Versions differ on empty lists, which this declines.
    bool add_nested_lists(Surroundings& surroundings, std::string_view field) {
        auto read = [&](std::string_view list) {
            const int before = count_;
            return add_elements(surroundings, list) ? count_ - before : 0;
        };
        sizes_.fill(0);
        return take_nested_lists(field, {sizes_.data(), dimensions_}, read) && field.empty();
    }

    // Elements have long headers, and even the last is followed by its padding.
    void append(Datum value) {
        const Storage storage = element_.storage();
        const char* source =
            storage.is_by_value ? reinterpret_cast<const char*>(&value) : DatumGetPointer(value);
        const bool is_varlena = storage.length < 0;
        const std::size_t header = is_varlena ? VARHDRSZ : 0;
        const std::size_t size = is_varlena ? VARSIZE_ANY_EXHDR(source) : storage.length;
        bytes_.reserve(bytes_.size() + header + size + MAXIMUM_ALIGNOF);
        char* out = bytes_.extend(TYPEALIGN(storage.alignment, header + size));
        if (is_varlena)
            SET_VARSIZE(out, header + size);
        copy(out + header, is_varlena ? VARDATA_ANY(source) : source, size);
        std::memset(out + header + size, 0, MAXIMUM_ALIGNOF);
    }

    // Moves the elements to make way for a bitmap of those that are not null. Returns where they now start.
    std::size_t insert_bitmap() {
        const std::size_t plain_header_size = ARR_OVERHEAD_NONULLS(dimensions_);
        const std::size_t start = ARR_OVERHEAD_WITHNULLS(dimensions_, count_);
        const std::size_t data_size = bytes_.size() - plain_header_size;
        bytes_.resize(start + data_size);
        auto* bitmap = reinterpret_cast<uint8*>(bytes_.data() + plain_header_size);
        std::memmove(bytes_.data() + start, bitmap, data_size);
        std::memset(bitmap, 0, start - plain_header_size);
        std::memset(bitmap, 0xff, count_ / BITS_PER_BYTE);
        if (count_ % BITS_PER_BYTE != 0)
            bitmap[count_ / BITS_PER_BYTE] = (1 << count_ % BITS_PER_BYTE) - 1;
        for (const int index : nulls_)
            bitmap[index / BITS_PER_BYTE] &= ~(1 << index % BITS_PER_BYTE);
        return start;
    }

    const ArrayType* finish() {
        const std::size_t data_offset = nulls_.empty() ? 0 : insert_bitmap();
        auto* array = reinterpret_cast<ArrayType*>(bytes_.data());
        SET_VARSIZE(array, count_ > 0 ? bytes_.size() : sizeof(ArrayType));
        array->ndim = count_ > 0 ? static_cast<int>(dimensions_) : 0;
        array->dataoffset = static_cast<int32>(data_offset);
        array->elemtype = element_type_;
        for (int i = 0; i < array->ndim; i++) {
            ARR_DIMS(array)[i] = sizes_[i];
            ARR_LBOUND(array)[i] = 1;
        }
        return array;
    }

    Oid element_type_;
    DecoderObject& element_;
    Array<int> nulls_;
    std::size_t dimensions_ = 0;
    std::array<int, max_array_dimensions> sizes_{};
};

// Long arrays are mostly of numbers, so those have their decoder inside the loop.
template <class Decoder>
class NumberArray final : public AnyArray {
public:
    using AnyArray::AnyArray;

private:
    using Stored = typename Decoder::Stored;

    bool add_elements(Surroundings& surroundings, std::string_view list) override {
        ElementSplitter splitter(list);
        for (;;) {
            add_plain_numbers(surroundings, splitter, list.size() / 2 + 1);
            if (splitter.is_done())
                return true;
            if (!add_element(surroundings, splitter, list.size()))
                return false;
        }
    }

    // It works on copies, which the stores of numbers cannot be taken to change.
    void add_plain_numbers(Surroundings& surroundings, ElementSplitter& splitter, std::size_t max_count) {
        bytes_.reserve(bytes_.size() + max_count * sizeof(Stored));
        auto* const first = reinterpret_cast<Stored*>(bytes_.end());
        Stored* out = first;
        ElementSplitter rest = splitter;
        while (!rest.is_done()) {
            const std::string_view text = rest.peek_bare();
            char* no_scratch = nullptr;
            Datum value = 0;
            if (!Decoder::from_text({surroundings, -1, text.data(), text.size(), no_scratch, value}))
                break;
            *out++ = static_cast<Stored>(value);
            rest.pass(text);
        }
        splitter = rest;
        count_ += static_cast<int>(out - first);
        bytes_.extend((out - first) * sizeof(Stored));
    }
};

// int2vector and oidvector have elements too, but another syntax.
bool is_read_as_array(Oid type) {
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &function, &parameter);
    return function == F_ARRAY_IN;
}

} // namespace

DecoderObject* make_array_decoder(const ColumnType& type) {
    const Oid element_type = get_element_type(type.oid);
    if (type.form != ValueForm::text || !OidIsValid(element_type) || !is_read_as_array(type.oid))
        return nullptr;
    DecoderObject* element = make_decoder({element_type, type.typmod, type.form});
    if (element == nullptr)
        return nullptr;

    switch (element_type) {
    case INT2OID:
        return make<NumberArray<Smallint>>(type.oid, element_type, *element);
    case INT4OID:
        return make<NumberArray<Int>>(type.oid, element_type, *element);
    case INT8OID:
        return make<NumberArray<Bigint>>(type.oid, element_type, *element);
    case FLOAT4OID:
        return make<NumberArray<Real>>(type.oid, element_type, *element);
    case FLOAT8OID:
        return make<NumberArray<DoublePrecision>>(type.oid, element_type, *element);
    default:
        return make<AnyArray>(type.oid, element_type, *element);
    }
}

} // namespace parallel_copy::types
