// Input as the scanners and decoders are promised it.
#pragma once

#include "pure/scan/syntax.hpp"

#include <string_view>
#include <vector>

namespace parallel_copy {

// A copy with exactly the promised padding, so that a sanitizer sees any access beyond it.
class Padded {
public:
    // `garbage` is repeated to fill the padding.
    explicit Padded(std::string_view text, std::string_view garbage = "\"\\.\r\n,\t")
        : bytes_(text.size() + input_padding) {
        for (std::size_t index = 0; index < bytes_.size(); ++index)
            bytes_[index] = index < text.size() ? text[index] : garbage[index % garbage.size()];
    }

    char* data() { return bytes_.data(); }
    [[nodiscard]] const char* data() const { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const { return bytes_.size() - input_padding; }

private:
    std::vector<char> bytes_;
};

} // namespace parallel_copy
