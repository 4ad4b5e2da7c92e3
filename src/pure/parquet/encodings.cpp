#include "pure/parquet/encodings.hpp"

#include "pure/base/big_endian.hpp"
#include "pure/parquet/thrift.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

bool take_varint(std::string_view& bytes, std::uint64_t& number) {
    number = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

std::uint64_t mask_of(unsigned width) {
    return width < 64 ? (std::uint64_t{1} << width) - 1 : UINT64_MAX;
}

// At least 57 of them.
std::uint64_t bits_from(const char* bytes, std::uint64_t bit) {
    return digits::load<std::uint64_t>(bytes + bit / 8) >> bit % 8;
}

// Each byte of the product keeps one bit, which the addition carries to its top.
std::uint64_t bits_as_bytes(std::uint64_t bits) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    return ((((bits & 0xff) * ones & 0x8040201008040201) + 0x7f * ones) >> 7) & ones;
}

} // namespace

RunDecoder RunDecoder::packed(std::string_view bytes, unsigned width, bool from_highest_bit) {
    RunDecoder decoder({}, width);
    decoder.from_highest_bit_ = from_highest_bit;
    decoder.left_ = bytes.size() * 8 / width;
    decoder.packed_ = bytes.data();
    return decoder;
}

bool RunDecoder::next_run() {
    std::uint64_t header = 0;
    if (!take_varint(rest_, header) || header > UINT32_MAX)
        return false;
    const std::uint64_t count = header >> 1;
    if ((header & 1) != 0) {
        // It counts groups of eight, and some writers cut the last one short.
        const std::size_t size = std::min<std::uint64_t>(count * width_, rest_.size());
        left_ = size == count * width_ ? count * 8 : size * 8 / width_;
        packed_ = rest_.data();
        bit_ = 0;
        rest_.remove_prefix(size);
        return true;
    }
    const std::size_t size = (width_ + 7) / 8;
    if (size > rest_.size())
        return false;
    left_ = count;
    packed_ = nullptr;
    repeated_ = bits_from(rest_.data(), 0) & mask_of(8 * size);
    rest_.remove_prefix(size);
    return repeated_ <= mask_of(width_);
}

template <class Number>
void RunDecoder::unpack(std::span<Number> numbers) {
    const std::size_t count = numbers.size();
    const char* const bytes = packed_;
    const unsigned width = width_;
    const std::uint64_t mask = mask_of(width);
    std::uint64_t bit = bit_;
    if (sizeof(Number) == 1 && width == 1 && !from_highest_bit_) {
        for (std::size_t i = 0; i < numbers.size(); i += 8) {
            const std::uint64_t eight = bits_as_bytes(bits_from(bytes, bit + i));
            std::memcpy(&numbers[i], &eight, sizeof(eight));
        }
    } else if (from_highest_bit_) {
        for (Number& number : numbers) {
            number = load_big_endian<std::uint64_t>(bytes + bit / 8) << bit % 8 >> (64 - width);
            bit += width;
        }
    } else {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; i++, bit += width)
            numbers[i] = bits_from(bytes, bit) & mask;
    }
    bit_ += numbers.size() * width;
}

template <class Number>
bool RunDecoder::read(std::span<Number> numbers) {
    while (!numbers.empty()) {
        if (left_ == 0 && !next_run())
            return false;
        const std::span<Number> part = numbers.first(std::min<std::uint64_t>(left_, numbers.size()));
        if (packed_ != nullptr)
            unpack(part);
        else
            std::ranges::fill(part, static_cast<Number>(repeated_));
        left_ -= part.size();
        numbers = numbers.subspan(part.size());
    }
    return true;
}

template bool RunDecoder::read(std::span<std::uint8_t> numbers);
template bool RunDecoder::read(std::span<std::uint32_t> numbers);

bool RunDecoder::skip(std::size_t count) {
    while (count > 0) {
        if (left_ == 0 && !next_run())
            return false;
        const std::uint64_t part = std::min<std::uint64_t>(left_, count);
        bit_ += part * width_;
        left_ -= part;
        count -= part;
    }
    return true;
}

bool DeltaDecoder::begin(std::string_view bytes) {
    *this = {};
    rest_ = bytes;
    std::uint64_t block_size = 0;
    if (!take_varint(rest_, block_size) || !take_varint(rest_, miniblocks_) || !take_varint(rest_, left_) ||
        !take_varint(rest_, last_) || miniblocks_ == 0 || std::max(block_size, left_) > INT32_MAX)
        return false;
    miniblock_size_ = block_size / miniblocks_;
    // The first number is in the header. It is treated as a miniblock that adds nothing.
    last_ = from_zigzag(last_);
    left_in_miniblock_ = std::min<std::uint64_t>(left_, 1);
    packed_ = bytes.data();
    return miniblock_size_ > 0 && miniblock_size_ % 8 == 0 && block_size % miniblocks_ == 0;
}

bool DeltaDecoder::next_miniblock() {
    if (widths_.empty()) {
        if (!take_varint(rest_, least_delta_) || rest_.size() < miniblocks_)
            return false;
        least_delta_ = from_zigzag(least_delta_);
        widths_ = rest_.substr(0, miniblocks_);
        rest_.remove_prefix(miniblocks_);
    }
    width_ = static_cast<std::uint8_t>(widths_.front());
    widths_.remove_prefix(1);
    left_in_miniblock_ = std::min(miniblock_size_, left_);
    if (width_ > 64 || left_in_miniblock_ * width_ > rest_.size() * 8)
        return false;
    packed_ = rest_.data();
    bit_ = 0;
    rest_.remove_prefix(std::min<std::uint64_t>(miniblock_size_ * width_ / 8, rest_.size()));
    return true;
}

bool DeltaDecoder::read(std::span<std::uint64_t> numbers) {
    if (numbers.size() > left_)
        return false;
    while (!numbers.empty()) {
        if (left_in_miniblock_ == 0 && !next_miniblock())
            return false;
        const std::size_t count = std::min<std::uint64_t>(left_in_miniblock_, numbers.size());
        const std::uint64_t mask = mask_of(width_);
        const std::uint64_t least = least_delta_;
        std::uint64_t bit = bit_;
        std::uint64_t last = last_;
        for (std::uint64_t& number : numbers.first(count)) {
            const std::uint64_t upper = width_ > 56 ? bits_from(packed_, bit + 32) << 32 : 0;
            number = last += least + ((bits_from(packed_, bit) | upper) & mask);
            bit += width_;
        }
        bit_ = bit;
        last_ = last;
        left_ -= count;
        left_in_miniblock_ -= count;
        numbers = numbers.subspan(count);
    }
    return true;
}

bool DeltaDecoder::find_end(std::string_view& following) const {
    DeltaDecoder ahead = *this;
    while ((ahead.left_ -= ahead.left_in_miniblock_) > 0) {
        if (!ahead.next_miniblock())
            return false;
    }
    following = ahead.rest_;
    return true;
}

} // namespace parallel_copy::parquet
