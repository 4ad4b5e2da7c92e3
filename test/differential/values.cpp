#include "values.hpp"

#include <algorithm>

namespace differential {
namespace {

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

const char* sign(Random& random) {
    return random.percent(30) ? "-" : "";
}

std::string decimal(Random& random, int most_whole_digits, int fraction_digits) {
    std::string text = sign(random);
    text += most_whole_digits > 0 ? random.digits(random.between(1, most_whole_digits)) : "0";
    return fraction_digits > 0 ? text + "." + random.digits(fraction_digits) : text;
}

std::string floating(Random& random, const Type& type) {
    const std::string text = decimal(random, 6, random.pick({0, 1, 2, 6, 12, 17, 25}));
    const int range = type.sql == "float4" ? 20 : 280;
    return random.percent(25) ? fill("{}e{}", {text, random.between(-range, range)}) : text;
}

std::string numeric(Random& random, const Type& type) {
    if (type.length == 0) {
        const int whole_digits = random.pick({1, 4, 9, 20, 45});
        return decimal(random, whole_digits, random.pick({0, 0, 1, 2, 3, 4, 5, 8, 19, 70}));
    }
    const int whole_digits = type.length - type.scale;
    const int fraction_digits = std::max(0, type.scale + random.pick({0, 0, 0, -1, -3, 1, 4}));
    if (whole_digits > 0 && fraction_digits <= type.scale)
        return decimal(random, whole_digits, fraction_digits);
    // Rounding may carry, so the leading digit leaves room.
    if (whole_digits > 0)
        return decimal(random, whole_digits - 1, fraction_digits);
    return fill("{}0.{}{}{}", {sign(random), std::string(-whole_digits, '0'), random.between(0, 8),
                               random.digits(fraction_digits)});
}

std::string date(Random& random) {
    const int year = random.percent(85) ? random.between(1960, 2045) : random.between(1, 9999);
    const int month = random.between(1, 12);
    const bool short_month = month == 4 || month == 6 || month == 9 || month == 11;
    const int days = month == 2 ? 28 : 31 - static_cast<int>(short_month);
    return fill("{}-{}-{}",
                {zero_padded(year, 4), zero_padded(month, 2), zero_padded(random.between(1, days), 2)});
}

std::string timestamp(Random& random, const Type& type) {
    // Early on these days, clocks change in one of the zones that sessions use.
    const bool near_change = random.percent(25);
    const std::string day = near_change
                                ? random.pick({"2024-03-10", "2024-11-03", "2024-03-31", "2024-10-27",
                                               "2024-04-07", "2024-10-06", "2018-11-04", "2040-03-11"})
                                : date(random);
    const auto sixtieths = [&] {
        return zero_padded(near_change ? random.pick({0, 0, 29, 30, 59}) : random.between(0, 59), 2);
    };
    std::string text = fill("{}{}{}:{}:{}", {day, random.percent(85) ? " " : "T",
                                             zero_padded(random.between(0, near_change ? 3 : 23), 2),
                                             sixtieths(), sixtieths()});
    if (random.percent(50))
        text += "." + random.digits(random.pick({1, 2, 3, 3, 4, 5, 6, 6, 7, 9}));
    if (random.percent(type.family == Family::timestamptz ? 50 : 5))
        text += fill("{}{}{}", {random.pick({"+", "-"}), zero_padded(random.between(0, 15), 2),
                                random.pick({"", "", ":00", ":30", ":45", "30"})});
    return text;
}

std::string string(Random& random, const Type& type, const Encoding& encoding) {
    int length = random.between(0, random.pick({3, 12, 12, 30, 70, 140}));
    if (type.length > 0 && (length > type.length || random.percent(15)))
        length = type.length;
    const int special_percent = random.pick({0, 0, 5, 40});
    const int multibyte_percent = random.pick({0, 0, 10, 90});
    std::string text;
    for (int i = 0; i < length; ++i) {
        if (random.percent(multibyte_percent))
            text += random.pick(encoding.characters);
        else
            text += random.characters(
                random.percent(special_percent) ? "\\\\\"\"',|;\t\n\n\r .\b\f\v~" : letters, 1);
    }
    // Spaces beyond the limit are cut, not refused.
    return random.percent(8) ? text + std::string(random.between(1, 3), ' ') : text;
}

std::string array(Random& random) {
    Strings elements(random.below(5));
    for (std::string& element : elements)
        element = std::to_string(random.between(0, 20));
    return "{" + join(elements, ",") + "}";
}

} // namespace

std::string usual_value(Random& random, const Type& type, const Encoding& encoding) {
    const auto hex = [&random](std::size_t count) { return random.characters(hex_digits, count); };
    switch (type.family) {
    case Family::integer:
        return fill("{}{}", {sign(random), std::stoll(random.digits(random.between(1, type.length)))});
    case Family::floating:
        return floating(random, type);
    case Family::numeric:
        return numeric(random, type);
    case Family::date:
        return date(random);
    case Family::timestamp:
    case Family::timestamptz:
        return timestamp(random, type);
    case Family::uuid:
        return fill("{}-{}-{}-{}-{}", {hex(8), hex(4), hex(4), hex(4), hex(12)});
    case Family::string:
        return string(random, type, encoding);
    case Family::bytea:
        return "\\x" + hex(2 * random.below(20));
    case Family::jsonb:
        return fill(R"({"k": {}, "{}": ["{}", true]})",
                    {random.between(0, 5), hex(1), random.pick(encoding.characters)});
    case Family::array:
        return array(random);
    case Family::listed:
        break;
    }
    return random.pick(type.unusual);
}

std::string doubtful_value(Random& random, const Type& type, const Encoding& encoding) {
    if (type.family == Family::string && type.length > 0 && random.percent(50)) {
        std::string text;
        for (int i = 0; i <= type.length; ++i)
            text += random.pick(encoding.characters);
        return text;
    }
    if (random.percent(60))
        return random.pick(type.invalid);
    std::string text = usual_value(random, type, encoding);
    const std::size_t at = random.below(text.size() + 1);
    const std::size_t removed = random.below(2);
    // Breaking a multibyte character is left to the damage done to whole inputs.
    if (at == text.size() || static_cast<unsigned char>(text[at]) < 0x80)
        text.replace(at, removed, random.characters("0369 -+.:/eT_x", random.below(2)));
    return text;
}

std::string large_value(Random& random, const Type& type, const Encoding& encoding, std::size_t size) {
    const bool is_bytea = type.family == Family::bytea;
    Strings words(random.pick({1, 8, 200}));
    for (std::string& word : words)
        word = is_bytea ? random.characters(hex_digits, 8)
                        : random.characters(letters, 1 + random.below(9)) + " ";
    if (type.family == Family::string && words.size() > 1)
        words.front() = string(random, type, encoding);

    const int noise_percent = random.pick({0, 0, 30, 100});
    std::string text;
    while (text.size() < size)
        text += random.percent(noise_percent) ? random.characters(is_bytea ? hex_digits : letters, 8)
                                              : random.pick(words);
    if (is_bytea)
        return "\\x" + text;
    return type.family == Family::jsonb ? fill(R"({"k": 1, "body": "{}"})", {text}) : text;
}

std::string distinct_value(const Type& type, int key) {
    switch (type.family) {
    case Family::floating:
    case Family::numeric:
        return fill("{}.{}", {(key / 10) - 2, key % 10});
    case Family::date:
        return fill("{}-03-{}", {1900 + (key / 20), 10 + (key % 20)});
    case Family::timestamp:
    case Family::timestamptz:
        return fill("2024-06-01 12:00:{}.{}", {10 + (key % 50), zero_padded(key, 6)});
    case Family::uuid:
        return fill("{}-0000-4000-8000-{}", {zero_padded(key % 7, 8), zero_padded(key, 12)});
    case Family::string:
        return fill("{}{}", {key % 3 == 0 ? "a prefix that many keys share " : "K", key});
    default:
        return std::to_string(key);
    }
}

} // namespace differential
