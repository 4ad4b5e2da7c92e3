// Checks JSON values, and takes valid ones apart.
#pragma once

#include "pure/json/tokens.hpp"

namespace parallel_copy::json {

// The server's own functions recurse, and manage some ten times as many levels with its default stack.
inline constexpr std::size_t max_depth = 1000;

enum class Problem : std::uint8_t {
    none,
    ends_early,
    too_deep,
    bad_escape,
    control_character,
    expected_value,
    expected_key,
    expected_colon,
    expected_object_end,
    expected_array_end,
    expected_nothing,
};

struct Checked {
    Problem problem;
    std::size_t offset; // Of the problem, or just past the value.
};

// The value at the start of the text, after any white space. What follows it does not matter.
Checked check_value(std::string_view text, std::size_t levels = max_depth);

// The text must be one value.
Checked check_document(std::string_view text);

// For valid text without white space around it.
Value value_of(std::string_view text);

// The members of a valid object, or the elements of a valid array.
class Items {
public:
    explicit Items(std::string_view container)
        : next_(container.data() + 1), end_(container.data() + container.size() - 1),
          has_keys_(container[0] == '{') {}

    // Returns false after the last.
    bool next();

    const Value& key() const { return key_; }
    const Value& value() const { return value_; }

private:
    Value take();

    const char* next_;
    const char* end_;
    bool has_keys_;
    Value key_;
    Value value_;
};

} // namespace parallel_copy::json
