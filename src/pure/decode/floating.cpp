#include "pure/decode/floating.hpp"

#include <charconv>
#include <cmath>
#include <string_view>

#include "pure/base/no_server.hpp"

namespace parallel_copy::floating_detail {

namespace {

// Some standard libraries allocate memory for very long input.
constexpr std::size_t max_size = 128;

bool is_written_as_zero(std::string_view text) {
    const std::size_t other = text.find_first_not_of("0.");
    return other == std::string_view::npos || text[other] == 'e' || text[other] == 'E';
}

template <class Float>
bool read_with_library(const char* text, std::size_t size, Float& out) {
    // from_chars would take a second sign.
    if (!digits::size_within(size, max_size) || text[0] == '-')
        return false;
    const auto [end, error] = std::from_chars(text, text + size, out);
    if (error != std::errc{} || end != text + size)
        return false;
    // Libraries differ on whether underflow is an error, so judge by the value.
    return std::isnormal(out) || is_written_as_zero({text, size});
}

} // namespace

bool read_any_decimal(const char* text, std::size_t size, double& out) {
    return read_with_library(text, size, out);
}

bool read_any_decimal(const char* text, std::size_t size, float& out) {
    return read_with_library(text, size, out);
}

} // namespace parallel_copy::floating_detail
