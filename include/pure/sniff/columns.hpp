// What is known of the target's columns when a file is looked at.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace parallel_copy {

// By the base type. Nothing is known of the values of "other", except that it is no string type.
enum class ColumnKind : std::uint8_t { integer, number, boolean, date, timestamp, uuid, text, other };

// The order in which DateStyle reads a date that does not begin with its year.
enum class DateOrder : std::uint8_t { mdy, dmy, ymd };

struct TargetColumn {
    std::string_view name;
    ColumnKind kind = ColumnKind::other;
    bool not_null = false;
};

std::string_view trim_name(std::string_view name);

// Whether a header's field names the column, ignoring letter case and surrounding spaces.
bool same_name(std::string_view field, std::string_view column);

// Equal for two names exactly if same_name() holds.
std::string folded_name(std::string_view name);

} // namespace parallel_copy
