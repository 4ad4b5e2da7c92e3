// Integers and floats of the binary format.
#pragma once

#include "pure/base/digits.hpp"

#include <type_traits>

namespace parallel_copy {

// `bytes` needs no alignment.
template <class T>
inline T load_big_endian(const char* bytes) {
    static_assert(std::is_arithmetic_v<T>);
    if constexpr (sizeof(T) == 1)
        return static_cast<T>(bytes[0]);
    else if constexpr (sizeof(T) == 2)
        return std::bit_cast<T>(__builtin_bswap16(digits::load<std::uint16_t>(bytes)));
    else if constexpr (sizeof(T) == 4)
        return std::bit_cast<T>(__builtin_bswap32(digits::load<std::uint32_t>(bytes)));
    else
        return std::bit_cast<T>(__builtin_bswap64(digits::load<std::uint64_t>(bytes)));
}

} // namespace parallel_copy
