// Text of bounded size that needs no memory of its own, and so can be part of a plan or a message.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

template <std::uint8_t max_size>
class ShortText {
public:
    static constexpr std::size_t capacity = max_size;

    constexpr ShortText() = default;
    // What does not fit is dropped.
    constexpr explicit ShortText(std::string_view source) : size_(source.copy(bytes_.data(), max_size)) {}

    constexpr std::string_view view() const { return {bytes_.data(), size_}; }
    constexpr std::size_t size() const { return size_; }
    constexpr bool empty() const { return size_ == 0; }
    constexpr bool operator==(const ShortText&) const = default;

private:
    std::array<char, max_size> bytes_{};
    std::uint8_t size_ = 0;
};

} // namespace parallel_copy
