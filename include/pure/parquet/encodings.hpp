// Decoders for the ways in which pages hold numbers. Their input is followed by input_padding readable bytes.
// Each function returns false if the input is malformed or ends too early.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace parallel_copy::parquet {

// With the format's numbers.
enum class Encoding : std::uint8_t {
    plain = 0,
    plain_dictionary = 2,
    rle = 3,
    bit_packed = 4,
    delta = 5,
    delta_lengths = 6,
    delta_strings = 7,
    dictionary = 8,
    split_streams = 9,
    unknown = 10,
};

// Runs of equal numbers and of bit-packed ones: levels, dictionary indexes and booleans.
class RunDecoder {
public:
    static constexpr unsigned max_width = 32;

    RunDecoder() = default;
    RunDecoder(std::string_view bytes, unsigned width) : rest_(bytes), width_(width) {}
    // For one bit-packed run without a header. Old writers began their levels at each byte's highest bit.
    static RunDecoder packed(std::string_view bytes, unsigned width, bool from_highest_bit);

    // May write 7 bytes past the end.
    template <class Number>
    bool read(std::span<Number> numbers);
    bool skip(std::size_t count);

private:
    bool next_run();
    template <class Number>
    void unpack(std::span<Number> numbers);

    std::string_view rest_;
    unsigned width_ = 0;
    bool from_highest_bit_ = false;
    std::uint64_t left_ = 0;       // In the current run.
    const char* packed_ = nullptr; // Null in a run of equal numbers.
    std::uint64_t bit_ = 0;
    std::uint32_t repeated_ = 0;
};

// DELTA_BINARY_PACKED. Sums wrap around, so narrower numbers are right in their lower bits.
class DeltaDecoder {
public:
    bool begin(std::string_view bytes);
    std::uint64_t left() const { return left_; }
    bool read(std::span<std::uint64_t> numbers);
    // Gives the bytes after the last number. It must come before any is read.
    bool find_end(std::string_view& following) const;

private:
    bool next_miniblock();

    std::string_view rest_;
    std::string_view widths_; // Of the block's further miniblocks.
    std::uint64_t miniblocks_ = 0;
    std::uint64_t miniblock_size_ = 0;
    std::uint64_t left_ = 0;
    std::uint64_t left_in_miniblock_ = 0;
    std::uint64_t last_ = 0;
    std::uint64_t least_delta_ = 0;
    const char* packed_ = nullptr;
    std::uint64_t bit_ = 0;
    unsigned width_ = 0;
};

} // namespace parallel_copy::parquet
