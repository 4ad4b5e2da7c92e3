// A file's schema, as a tree in which all the ways of writing lists and maps look alike.
#pragma once

#include "pure/parquet/thrift.hpp"

namespace parallel_copy::parquet {

// A list or a map takes two levels.
inline constexpr int max_schema_depth = 128;
inline constexpr std::size_t max_schema_elements = 100'000;
inline constexpr int max_decimal_digits = 1000;

// With the format's numbers.
enum class Physical : std::uint8_t { boolean, int32, int64, int96, float32, float64, bytes, fixed_bytes };

enum class Logical : std::uint8_t {
    boolean,
    integer,
    floating,
    decimal,
    date,
    time,
    timestamp,
    interval,
    duration, // See ValueType::as_duration().
    uuid,
    string,
    json,
    bytes,  // Without an annotation. Old writers store text so.
    binary, // Known to be no text.
    null,   // Only an annotation is this.
};

enum class Zone : std::uint8_t {
    local,
    utc,
    unstated, // By INT96 and the old annotations, which writers have used for both.
};

struct ValueType {
    Physical physical = Physical::boolean;
    Logical logical = Logical::boolean;
    Zone zone = Zone::unstated;
    bool is_signed = true;
    bool is_always_null = false;
    std::uint8_t bits = 0;    // Of an integer or a float.
    std::uint32_t length = 0; // Of a value in bytes, if that is fixed. A boolean has 0.
    int precision = 0;
    int scale = 0;                   // Decimal places, also of the seconds in a time.
    std::int8_t duration_scale = -1; // If an integer counts parts of seconds.

    ValueType as_duration() const {
        return duration_scale < 0 ? *this
                                  : ValueType{.physical = physical,
                                              .logical = Logical::duration,
                                              .length = length,
                                              .scale = duration_scale};
    }
    // Whether a value is given by its address and size, and not as a number.
    bool is_by_reference() const { return physical == Physical::int96 || physical >= Physical::bytes; }
};

// A column of the file.
struct Leaf {
    ValueType type;
    std::uint8_t max_definition = 0;
    std::uint8_t max_repetition = 0;
};

enum class Shape : std::uint8_t {
    value,
    list, // Its child is the element.
    map,  // Its children are the key and the value.
    structure,
    variant, // A structure that encodes one value of any type.
};

struct Node {
    std::string_view name;
    Shape shape = Shape::value;
    std::uint8_t present = 0;    // From this definition level on it is not null, and above it not empty.
    std::uint8_t repetition = 0; // The level of the further elements of a list or map.
    std::uint32_t first_leaf = 0;
    std::uint32_t end_leaf = 0;
    std::span<const Node> children = {};
    const char* problem = nullptr; // Why it cannot be read, which matters only if it is to be.
};

struct Schema {
    std::span<const Node> fields;
    std::span<Leaf> leaves;

    const ValueType& type_of(const Node& value) const { return leaves[value.first_leaf].type; }
};

// Takes the list of elements.
bool read_schema(Host& host, Thrift& thrift, Schema& schema);

} // namespace parallel_copy::parquet
