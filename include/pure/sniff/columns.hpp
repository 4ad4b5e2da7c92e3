// What is known of the target's columns when a file is looked at.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace parallel_copy {

// By the base type. Nothing is known of the values of "other", except that it is no string type.
// The plural ones are arrays and ranges.
enum class ColumnKind : std::uint8_t {
    integer,
    number,
    money,
    date,
    timestamp,
    boolean,
    uuid,
    text,
    dates,
    timestamps,
    other
};

constexpr bool is_numeric(ColumnKind kind) {
    return kind <= ColumnKind::money;
}
constexpr bool is_dated(ColumnKind kind) {
    return kind == ColumnKind::date || kind == ColumnKind::timestamp;
}
constexpr bool holds_dates(ColumnKind kind) {
    return kind == ColumnKind::dates || kind == ColumnKind::timestamps;
}
// Whether its values can be told from words.
constexpr bool is_typed(ColumnKind kind) {
    return kind < ColumnKind::text;
}

struct TargetColumn {
    std::string_view name;
    ColumnKind kind = ColumnKind::other;
    bool not_null = false;
    bool has_default = false;
    std::int16_t attribute = 0; // None for a field that is not loaded.
};

using Columns = std::span<const TargetColumn>;

} // namespace parallel_copy
