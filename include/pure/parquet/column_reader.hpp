// Reads one leaf's entries from any row of a row group on. It holds one page and the dictionary.
//
// An entry is a value, a null or an empty list. Its definition level says how much of its path is there, and
// its repetition level in which list it is a further element, or with 0 that it starts a row.
#pragma once

#include "pure/parquet/page.hpp"
#include "pure/parquet/value_decoder.hpp"

namespace parallel_copy::parquet {

class ColumnReader {
public:
    ColumnReader(Host& host, const Leaf& leaf, std::size_t batch_size);

    const Leaf& leaf() const { return leaf_; }

    bool begin(const ColumnChunk& chunk, std::uint64_t rows);
    // Pages before the row are not decompressed, unless only their levels can tell how many rows they have.
    // Going back as far as the row of the last call is quick too.
    bool seek(std::uint64_t row);

    // How many entries the next batch may have. 0 at the end, or after a fault. This ends the last batch.
    std::size_t available();
    bool read(std::size_t count);

    // The batch. Only the entries of the highest definition level have values.
    const std::uint8_t* definitions() const { return definitions_.data(); }
    const std::uint8_t* repetitions() const { return repetitions_.data(); }
    std::size_t value_count() const { return value_count_; }
    std::span<const Value> values();
    // Null unless the values come from the dictionary.
    const std::uint32_t* indexes() const { return decoder_.gives_indexes() ? indexes_.data() : nullptr; }
    const Dictionary& dictionary() const { return dictionary_; }
    // Changes with its content.
    std::uint64_t dictionary_number() const { return dictionary_number_; }

private:
    // Between two pages.
    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t entries = 0;
        std::uint64_t rows = 0; // That have begun before it.
    };

    struct Distance {
        std::size_t entries = 0;
        std::uint64_t rows = 0;
    };

    void rewind(Place place);
    bool next_page();
    bool open_page();
    bool open_levels(std::string_view& content, unsigned max_level, Encoding encoding, std::size_t size,
                     RunDecoder& levels);
    bool load_dictionary();
    bool measure(std::uint64_t rows, Distance& distance);
    bool read_definitions(std::span<std::uint8_t> levels, std::size_t& values);
    bool skip(Distance distance);
    bool fail_levels();

    Host& host_;
    Leaf leaf_;
    std::size_t batch_size_;
    ColumnChunk chunk_;

    Place page_start_;
    Place last_sought_;
    std::uint64_t next_offset_ = 0;
    std::uint64_t entries_ = 0; // Up to the end of the page.
    std::uint64_t rows_ = 0;    // That have begun.
    std::size_t left_ = 0;      // Entries in the page.

    PageHeader header_;
    bool is_open_ = false;
    Buffer<char> page_;
    std::uint64_t loaded_offset_ = 0;
    RunDecoder definition_decoder_;
    RunDecoder repetition_decoder_;
    ValueDecoder decoder_;

    PageHeader dictionary_header_;
    bool has_dictionary_ = false;
    std::uint64_t dictionary_number_ = 0;
    Buffer<char> dictionary_page_;
    Dictionary dictionary_;

    Buffer<std::uint8_t> definitions_;
    Buffer<std::uint8_t> repetitions_;
    Buffer<std::uint32_t> indexes_;
    Buffer<Value> values_;
    std::size_t value_count_ = 0;
    bool has_values_ = false;
};

} // namespace parallel_copy::parquet
