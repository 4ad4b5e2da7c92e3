#include "pure/decode/datetime.hpp"

#include <cmath>

#include "pure/base/no_server.hpp"

namespace parallel_copy::datetime_detail {

// The server reads the fraction as a double, scales it and rounds that to even, so a written tie goes
// whichever way the double's error points. The same steps on the same double give the same result.
std::size_t read_long_fraction(const char* text, std::size_t size, std::int64_t& microseconds) {
    constexpr std::size_t max_exact_digits = 15;

    std::int64_t numerator = 0;
    std::size_t count = 0;
    for (; count < size && text[count] >= '0' && text[count] <= '9'; ++count) {
        if (count == max_exact_digits)
            return 0;
        numerator = numerator * 10 + (text[count] - '0');
    }
    const double fraction = static_cast<double>(numerator) / digits::powers_of_ten<double>[count];
    microseconds = std::llrint(fraction * static_cast<double>(microseconds_per_second));
    // The server picks the zone's offset before it carries into the next second, which may have another.
    return microseconds < microseconds_per_second ? count : 0;
}

bool read_uncommon_offset(const char* text, std::size_t size, std::int32_t& seconds) {
    if (text[0] == ' ') {
        ++text;
        --size;
    }
    if (size == 5) {
        const std::array<char, 1 + digits::word_size> with_colon = {text[0], text[1], text[2],
                                                                    ':',     text[3], text[4]};
        return read_signed_clock(with_colon.data(), size + 1, seconds);
    }
    return (size == 3 || size == 6 || size == 9) && read_signed_clock(text, size, seconds);
}

} // namespace parallel_copy::datetime_detail
