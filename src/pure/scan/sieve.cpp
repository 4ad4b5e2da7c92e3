// The work on quotes is done in pure/scan/kernels/sift_quotes.hpp.
#include "pure/scan/sieve.hpp"

#include "pure/scan/kernels/table.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {

Sifted Sieve::sift_some(std::span<char> text, bool is_last, std::span<std::uint32_t> strays) {
    if (text.empty() || state_.is_malformed)
        return {};
    const std::string_view marker = dialect_.comment.view();
    if (in_comment_) {
        const auto end = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
        std::fill(text.begin(), end, marker[0]);
        in_comment_ = end == text.end();
        if (end != text.begin())
            return {.size = static_cast<std::size_t>(end - text.begin())};
    }
    if (state_.at_row_start && !marker.empty()) {
        const std::string_view start(text.data(), std::min(text.size(), marker.size()));
        if (start != marker && marker.starts_with(start) && !is_last)
            return {};
        state_.at_row_start = false;
        in_comment_ = start == marker;
        if (in_comment_)
            return {.size = marker.size()};
    }
    return kernel_table(kernel_).sift_quotes(dialect_, text.data(), text.size(), state_, strays.data(),
                                             strays.size());
}

} // namespace parallel_copy
