// Chooses a column's type from its values. A type is chosen only if it keeps all that each value says.
#pragma once

#include "pure/decode/date_forms.hpp"
#include "pure/decode/separators.hpp"

namespace parallel_copy::infer {

enum class Type : std::uint8_t {
    nothing, // No value has been seen.
    boolean,
    integer,
    number,
    comma_number,  // With a decimal comma that no option has announced.
    either_number, // Such as 1,234, whose mark the load will settle.
    not_finite,    // NaN or an infinity. Without any number it is a word.
    date,
    timestamp,
    zoned_timestamp,
    time,
    uuid,
    text,
    document, // Any JSON value.
};

// For a column that has values of both types.
Type widen(Type one, Type other);

// How the load will read values.
struct Conventions {
    Separators separators;
    bool formatted_numbers = false; // By the statement's own word.
    bool is_guessed = false;        // Under "dialect auto".
    bool may_have_decimal_comma = false;
    DateTemplate date_format{""};
    DateTemplate timestamp_format{""};
};

// The text is followed by input_padding readable bytes.
Type type_of_text(std::string_view text, const Conventions& conventions);

// For a format that marks its numbers. Their digits are no code, and its strings are no numbers.
Type type_of_marked_number(std::string_view text);
Type type_of_marked_string(std::string_view text, const Conventions& conventions);

} // namespace parallel_copy::infer
