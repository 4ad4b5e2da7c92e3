#include "pure/decode/numeric.hpp"

#include "pure/base/big_endian.hpp"
#include "pure/decode/integer.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {

namespace {

using namespace digits;
using namespace numeric_detail;

constexpr int group_digits = 4;
constexpr unsigned group_base = 10000;
constexpr std::size_t max_digits_a_side = 56;
constexpr int max_groups = (max_numeric_size - header_size) / 2;
constexpr int max_exponent = 255;

// A value on its way to storage. Zero groups may stand at either end.
struct Number {
    // The first is always zero, so that a carry has somewhere to go. The rest is left uninitialised.
    std::array<std::uint16_t, max_groups> groups;
    int count = 1;
    int weight = 0; // of groups[0]
    int scale = 0;
    bool negative;

    explicit Number(bool is_negative) : negative(is_negative) { groups[0] = 0; }

    void append_word(std::uint64_t word) {
        const std::uint32_t pair = groups_of(word);
        groups[count++] = static_cast<std::uint16_t>(pair);
        groups[count++] = static_cast<std::uint16_t>(pair >> 16);
    }
};

static_assert(1 + 2 * max_digits_a_side / group_digits <= max_groups);

unsigned power_of_ten(int exponent) {
    return static_cast<unsigned>(powers_of_ten<std::uint64_t>[exponent]);
}

// Adds `amount` to a group and passes the carry on.
void add_to_group(Number& number, int index, unsigned amount) {
    while (number.groups[index] + amount >= group_base) {
        number.groups[index--] = 0;
        amount = 1;
    }
    number.groups[index] += amount;
}

// Rounds halves away from zero.
void round_to_scale(Number& number, int scale) {
    const int kept_digits = (number.weight + 1) * group_digits + scale;
    const int index = kept_digits / group_digits;
    if (kept_digits < 0) {
        number.count = 0;
    } else if (index < number.count) {
        const unsigned unit = power_of_ten(group_digits - kept_digits % group_digits);
        const unsigned dropped = number.groups[index] % unit;
        number.groups[index] -= dropped;
        number.count = index + 1;
        add_to_group(number, index, 2 * dropped >= unit ? unit : 0);
    }
}

// Moves the decimal point to the right by `exponent` places.
void apply_exponent(Number& number, int exponent) {
    // Whole groups only change the weight. The rest, 0 to 3 places, is a multiplication.
    const unsigned factor = power_of_ten(exponent & (group_digits - 1));
    unsigned carry = 0;
    for (int i = number.count - 1; i >= 0; --i) {
        const unsigned product = number.groups[i] * factor + carry;
        number.groups[i] = static_cast<std::uint16_t>(product % group_base);
        carry = product / group_base;
    }
    // The first group is now below 1000 rather than zero, which still leaves room for a carry.
    number.weight += exponent >> 2;
    number.scale = std::max(number.scale - exponent, 0);
}

// Whether a value whose first group is `group` is below 10^integer_digits.
bool fits(unsigned group, int weight, int integer_digits) {
    return group < power_of_ten(std::clamp(integer_digits - weight * group_digits, 0, group_digits));
}

std::size_t store(Number& number, std::int32_t typmod, char* out) {
    const Limits limits = has_limits(typmod) ? limits_of(typmod) : Limits{number.scale, 1 << 16};
    if (limits.scale > max_scale)
        return 0;
    if (number.scale > limits.scale)
        round_to_scale(number, limits.scale);

    int first = 0;
    int end = number.count;
    while (end > 0 && number.groups[end - 1] == 0)
        --end;
    if (end == 0) {
        write_header(false, limits.scale, 0, out);
        return header_size;
    }
    while (number.groups[first] == 0)
        ++first;

    const int weight = number.weight - first;
    if (weight < min_weight || weight > max_weight ||
        !fits(number.groups[first], weight, limits.integer_digits))
        return 0;
    write_header(number.negative, limits.scale, weight, out);
    const std::size_t groups_size = 2 * static_cast<std::size_t>(end - first);
    std::memcpy(out + header_size, &number.groups[first], groups_size);
    return header_size + groups_size;
}

std::size_t count_digits(const char* text, std::size_t size) {
    std::size_t count = 0;
    std::size_t in_word = word_size;
    while (in_word == word_size && count < size) {
        in_word = count_leading_digits(load_digits(text + count));
        count += in_word;
    }
    return std::min(count, size);
}

void append_integer_part(Number& number, const char* text, std::size_t size) {
    const std::size_t odd_digits = size % word_size;
    if (odd_digits > 0)
        number.append_word(align_right(load_digits(text), odd_digits));
    for (std::size_t done = odd_digits; done < size; done += word_size)
        number.append_word(load_digits(text + done));
    number.weight = number.count - 1;
}

void append_fraction(Number& number, const char* text, std::size_t size) {
    for (std::size_t done = 0; done < size; done += word_size)
        number.append_word(keep_first(load_digits(text + done), std::min(size - done, word_size)));
    number.scale = static_cast<int>(size);
}

bool read_exponent(const char* text, std::size_t size, int& exponent) {
    return (text[0] == 'e' || text[0] == 'E') && decode_integer(text + 1, size - 1, exponent) &&
           exponent >= -max_exponent && exponent <= max_exponent;
}

// The server cuts off digits that the declared scale hides. No sound client sends any.
bool hides_digits(const Number& number) {
    const int last = number.count - 1;
    const int hidden = (last - number.weight) * group_digits - number.scale;
    return last > 0 && hidden > 0 &&
           (hidden >= group_digits || number.groups[last] % power_of_ten(hidden) != 0);
}

} // namespace

std::size_t numeric_detail::decode_any(const char* text, std::size_t size, bool negative, std::int32_t typmod,
                                       char* out) {
    if (!size_within(size, 4 * max_digits_a_side))
        return 0;
    const std::size_t integer_size = count_digits(text, size);
    const std::size_t fraction_start =
        integer_size + (integer_size < size && text[integer_size] == '.' ? 1 : 0);
    const std::size_t fraction_size = count_digits(text + fraction_start, size - fraction_start);
    if (!size_within(std::max(integer_size, fraction_size), max_digits_a_side))
        return 0;

    Number number(negative);
    append_integer_part(number, text, integer_size);
    append_fraction(number, text + fraction_start, fraction_size);

    if (const std::size_t used = fraction_start + fraction_size; used < size) {
        int exponent = 0;
        if (!read_exponent(text + used, size - used, exponent))
            return 0;
        apply_exponent(number, exponent);
    }
    return store(number, typmod, out);
}

// The field is a series of 16-bit words: the number of groups, weight, sign, scale, and then the groups.
std::size_t receive_numeric(const char* field, std::size_t size, std::int32_t typmod, char* out) {
    constexpr std::size_t prefix_size = 8;
    constexpr unsigned minus = 0x4000;
    constexpr int max_sent_scale = 0x3fff;

    const std::size_t count = load_big_endian<std::uint16_t>(field);
    const unsigned sign = load_big_endian<std::uint16_t>(field + 4);
    if (size != prefix_size + 2 * count || count >= max_groups || (sign & ~minus) != 0)
        return 0;

    Number number(sign == minus);
    number.weight = load_big_endian<std::int16_t>(field + 2) + 1;
    number.scale = load_big_endian<std::uint16_t>(field + 6);
    for (std::size_t i = 0; i < count; ++i) {
        const auto group = load_big_endian<std::uint16_t>(field + prefix_size + 2 * i);
        if (group >= group_base)
            return 0;
        number.groups[number.count++] = group;
    }
    if (number.scale > max_sent_scale || hides_digits(number))
        return 0;
    return store(number, typmod, out);
}

} // namespace parallel_copy
