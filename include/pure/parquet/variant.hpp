// The binary encoding of the VARIANT type. Each function returns false if it is malformed.
#pragma once

#include "pure/parquet/value_decoder.hpp"

#include <array>

namespace parallel_copy::parquet {

// One level of a value.
class Variant {
public:
    enum class Kind : std::uint8_t { null, scalar, array, object };

    // The bytes are padded as those of any value, and may go on after this one.
    bool parse(std::string_view bytes);

    Kind kind() const { return kind_; }
    // Of a scalar. The value may point into this object.
    const ValueType& type() const { return type_; }
    Value value() const { return value_; }

    // Of an array or an object.
    std::uint32_t size() const { return size_; }
    std::string_view element(std::uint32_t number) const;
    // "metadata" is the other half of the whole value, which lists the names.
    bool name(std::uint32_t number, std::string_view metadata, std::string_view& text) const;

private:
    bool parse_primitive(unsigned id, std::string_view data);
    bool parse_decimal(std::size_t length, std::string_view data);
    bool parse_container(bool is_large, std::string_view data);

    Kind kind_ = Kind::null;
    ValueType type_;
    Value value_{};
    std::array<char, 16 + input_padding> digits_{};
    std::uint32_t size_ = 0;
    std::size_t id_size_ = 0;
    std::size_t offset_size_ = 0;
    const char* ids_ = nullptr;
    const char* offsets_ = nullptr;
    std::string_view elements_;
};

} // namespace parallel_copy::parquet
