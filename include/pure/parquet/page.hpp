// The headers of pages, and their content.
#pragma once

#include "pure/parquet/encodings.hpp"
#include "pure/parquet/footer.hpp"

#include <optional>

namespace parallel_copy::parquet {

inline constexpr std::size_t max_page_size = std::size_t{1} << 30;

// With the format's numbers.
enum class PageKind : std::uint8_t { data, other, dictionary, data_v2 };

struct PageHeader {
    PageKind kind = PageKind::other;
    Encoding encoding = Encoding::unknown;
    Encoding definition_encoding = Encoding::rle;
    Encoding repetition_encoding = Encoding::rle;
    bool is_compressed = true;
    std::uint32_t entries = 0;
    std::uint64_t offset = 0; // Of what follows the header.
    std::uint32_t stored_size = 0;
    std::uint32_t size = 0;
    // The second version keeps its levels apart, and uncompressed.
    std::uint32_t repetition_size = 0;
    std::uint32_t definition_size = 0;
    std::optional<std::uint32_t> checksum;

    bool has_data() const { return kind == PageKind::data || kind == PageKind::data_v2; }
    std::uint64_t end() const { return offset + stored_size; }
};

bool read_page_header(Host& host, std::uint64_t offset, PageHeader& header);

// Verifies the checksum, and gives the levels and values as they were before compression.
bool load_page(Host& host, const PageHeader& header, Codec codec, Buffer<char>& content);

} // namespace parallel_copy::parquet
