// What the scanners' fuzzers share: settings taken from the front of the input, and how to fail.
#pragma once

#include "unit/scan_checks.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace parallel_copy {

class ScanFuzzInput {
public:
    ScanFuzzInput(const std::uint8_t* data, std::size_t size)
        : rest_(reinterpret_cast<const char*>(data), size) {}

    std::string_view rest() const { return rest_; }

    unsigned take_byte() {
        if (rest_.empty())
            return 0;
        const auto byte = static_cast<unsigned char>(rest_.front());
        rest_.remove_prefix(1);
        return byte;
    }

    // Only dialects that COPY allows.
    Dialect take_dialect() {
        constexpr std::string_view delimiters = ",\tAF";
        constexpr std::string_view quotes = "\"\"\"\"\\.\n\r";
        constexpr std::string_view escapes = "\"\"\\\\,.\n\r";
        const unsigned modes = take_byte();
        const unsigned bytes = take_byte();
        return {.format = (modes & 1) != 0 ? FormatId::csv : FormatId::text,
                .delimiter = delimiters[bytes % 4],
                .quote = quotes[bytes / 4 % 8],
                .escape = escapes[bytes / 32],
                .marker_rules = (modes & 2) != 0 ? MarkerRules::before_18 : MarkerRules::from_18,
                .any_line_ends = (modes & 4) != 0};
    }

    scan_checks::Feed take_feed() {
        const unsigned bytes = take_byte();
        const unsigned rows = take_byte();
        return {bytes + 1, rows / 2 + 1, rows % 2 != 0};
    }

private:
    std::string_view rest_;
};

inline void abort_on_difference(const std::string& difference) {
    if (difference.empty())
        return;
    std::fprintf(stderr, "differs from the model: %s\n", difference.c_str());
    std::abort();
}

} // namespace parallel_copy
