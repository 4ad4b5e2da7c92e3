#include "pure/parquet/variant.hpp"

#include "pure/base/digits.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

// Of 1 to 4 bytes.
std::size_t number_at(const char* bytes, std::size_t size) {
    return digits::load<std::uint64_t>(bytes) & ((std::uint64_t{1} << 8 * size) - 1);
}

constexpr ValueType number(Logical logical, std::uint32_t length, int scale = 0, Zone zone = Zone::local) {
    return {.physical = Physical::int64,
            .logical = logical,
            .zone = zone,
            .bits = static_cast<std::uint8_t>(8 * length),
            .length = length,
            .scale = scale};
}

constexpr ValueType bytes_of(Logical logical, std::uint32_t length = 0) {
    return {.physical = Physical::bytes, .logical = logical, .length = length};
}

// By their ids. The first three are null, true and false.
constexpr std::array primitives{ValueType{},
                                ValueType{},
                                ValueType{},
                                number(Logical::integer, 1),
                                number(Logical::integer, 2),
                                number(Logical::integer, 4),
                                number(Logical::integer, 8),
                                number(Logical::floating, 8),
                                bytes_of(Logical::decimal, 4),
                                bytes_of(Logical::decimal, 8),
                                bytes_of(Logical::decimal, 16),
                                number(Logical::date, 4),
                                number(Logical::timestamp, 8, 6, Zone::utc),
                                number(Logical::timestamp, 8, 6),
                                number(Logical::floating, 4),
                                bytes_of(Logical::binary),
                                bytes_of(Logical::string),
                                number(Logical::time, 8, 6),
                                number(Logical::timestamp, 8, 9, Zone::utc),
                                number(Logical::timestamp, 8, 9),
                                bytes_of(Logical::uuid, 16)};

} // namespace

bool Variant::parse(std::string_view bytes) {
    if (bytes.empty())
        return false;
    const unsigned header = static_cast<std::uint8_t>(bytes[0]) >> 2;
    const std::string_view data = bytes.substr(1);
    offset_size_ = (header & 3) + 1;
    switch (bytes[0] & 3) {
    case 0:
        kind_ = header == 0 ? Kind::null : Kind::scalar;
        return parse_primitive(header, data);
    case 1:
        kind_ = Kind::scalar;
        type_ = bytes_of(Logical::string);
        value_ = Value::of(data.data(), header);
        return header <= data.size();
    case 2:
        kind_ = Kind::object;
        id_size_ = (header >> 2 & 3) + 1;
        return parse_container((header & 0x10) != 0, data);
    default:
        kind_ = Kind::array;
        id_size_ = 0;
        return parse_container((header & 0x04) != 0, data);
    }
}

bool Variant::parse_primitive(unsigned id, std::string_view data) {
    if (id >= primitives.size())
        return false;
    type_ = primitives[id];
    std::size_t length = type_.length;
    if (type_.logical == Logical::decimal)
        return parse_decimal(length, data);
    if (type_.logical == Logical::boolean) {
        value_ = {id == 1 ? 1U : 0U, 0};
    } else if (!type_.is_by_reference()) {
        const std::size_t unused = 64 - 8 * length;
        value_ = {std::uint64_t(std::int64_t(digits::load<std::uint64_t>(data.data()) << unused) >> unused),
                  0};
    } else if (length != 0) {
        value_ = Value::of(data.data(), length);
    } else {
        value_ = Value::of(data.data() + 4, number_at(data.data(), 4));
        length = std::size_t{4} + value_.size;
    }
    return length <= data.size();
}

// The scale comes first, and the bytes are in the other order than those of a column.
bool Variant::parse_decimal(std::size_t length, std::string_view data) {
    if (1 + length > data.size())
        return false;
    type_.scale = static_cast<std::uint8_t>(data[0]);
    std::ranges::reverse_copy(data.substr(1, length), digits_.data());
    value_ = Value::of(digits_.data(), length);
    return true;
}

bool Variant::parse_container(bool is_large, std::string_view data) {
    const std::size_t count_size = is_large ? 4 : 1;
    size_ = number_at(data.data(), count_size);
    const std::size_t start = count_size + size_ * (id_size_ + offset_size_) + offset_size_;
    if (start > data.size())
        return false;
    ids_ = data.data() + count_size;
    offsets_ = ids_ + size_ * id_size_;
    elements_ = data.substr(start, number_at(offsets_ + size_ * offset_size_, offset_size_));
    return true;
}

std::string_view Variant::element(std::uint32_t number) const {
    return elements_.substr(
        std::min(number_at(offsets_ + number * offset_size_, offset_size_), elements_.size()));
}

bool Variant::name(std::uint32_t number, std::string_view metadata, std::string_view& text) const {
    if (metadata.empty() || (metadata[0] & 0xf) != 1)
        return false;
    const std::size_t width = (static_cast<std::uint8_t>(metadata[0]) >> 6) + 1;
    const std::size_t count = number_at(metadata.data() + 1, width);
    const std::size_t id = number_at(ids_ + number * id_size_, id_size_);
    const std::size_t names = 1 + (count + 2) * width;
    if (id >= count || names > metadata.size())
        return false;
    const char* offsets = metadata.data() + 1 + (id + 1) * width;
    const std::size_t start = names + number_at(offsets, width);
    const std::size_t end = names + number_at(offsets + width, width);
    if (start > end || end > metadata.size())
        return false;
    text = metadata.substr(start, end - start);
    return true;
}

} // namespace parallel_copy::parquet
