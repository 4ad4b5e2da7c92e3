// Decompresses pages and sums them, through the libraries. None keeps any memory between calls.
#pragma once

#include "pure/parquet/footer.hpp"

#include <optional>

namespace parallel_copy::parquet {

// Snappy and LZ4 expand less than this.
inline constexpr std::size_t usual_max_expansion = 256;

// Returns the size of the result. If the other codecs need more room, they return all that they were given.
std::optional<std::size_t> decompress(Host& host, Codec codec, std::span<const char> input,
                                      std::span<char> output);

std::uint32_t page_checksum(std::span<const char> bytes);

} // namespace parallel_copy::parquet
