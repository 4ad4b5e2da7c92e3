#include "compress/pglz_encoder.hpp"

#include "compress/pglz_writer.hpp"
#include "decode/digits.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "pure_layer.hpp"

namespace parallel_copy {

namespace {

static_assert(std::endian::native == std::endian::little, "match lengths are counted from the lowest byte");

// The server's default strategy. It wants a match within 1024 bytes of output, which hold 910 literals.
constexpr std::int32_t min_source_size = 32;
constexpr std::size_t first_match_deadline = 910;

constexpr std::size_t hashed_size = 4;
constexpr std::size_t word_size = 8;

// Of a longer match only the tail is recorded. Recording all of it gains under 1% on text, and takes three
// times as long on repetitive data.
constexpr std::size_t max_recorded_length = 64;
constexpr std::size_t recorded_tail = 4;

using digits::load;

// The bytes from `start` up to `end` repeat those `offset` before them.
struct Match {
    std::size_t start;
    std::size_t end;
    std::size_t offset;

    [[nodiscard]] std::size_t length() const { return end - start; }
};

// Finds the matches of one value, from left to right.
class MatchFinder {
public:
    MatchFinder(PglzEncoder::Table& table, std::uint32_t first_position, const char* source, std::size_t size)
        : table_(table), first_position_(first_position), source_(source), size_(size) {}

    // Finds the next match that starts at `from` or later. `from` is the end of the previous one.
    bool find(std::size_t from, Match& match) {
        if (from >= search_end())
            return false;
        record_up_to(from);
        const std::size_t stop = from == 0 ? std::min(search_end(), first_match_deadline) : search_end();
#pragma GCC unroll 4
        for (std::size_t index = from; index < stop; ++index) {
            if (const std::uint64_t offset = record(index); offset <= PglzWriter::max_offset) {
                unrecorded_ = index + 1;
                match = improve(grow(index, offset, from), from);
                return true;
            }
        }
        return false;
    }

private:
    // No match starts in the last word, so words can be loaded from any start, and from the literals before
    // it.
    [[nodiscard]] std::size_t search_end() const {
        return size_ - word_size;
    }

    // Records the four bytes at `index`, and returns how far back they last occurred, or more than
    // max_offset. An entry holds the bytes above their position. So the difference of two entries is small
    // only if the bytes are equal and near: one comparison checks both, without a look at the source.
    std::uint64_t record(std::size_t index) {
        constexpr std::uint32_t golden_ratio = 0x9e3779b1; // its fraction, in 32 bits
        const auto bytes = load<std::uint32_t>(source_ + index);
        const std::uint64_t entry = (std::uint64_t{bytes} << 32) + first_position_ + index;
        std::uint64_t& slot = table_[(bytes * golden_ratio) >> (32 - PglzEncoder::hash_bits)];
        const std::uint64_t distance = entry - slot;
        slot = entry;
        return distance;
    }

    void record_up_to(std::size_t end) {
        if (end - unrecorded_ > max_recorded_length)
            unrecorded_ = end - recorded_tail;
        for (; unrecorded_ < end; ++unrecorded_)
            record(unrecorded_);
    }

    // The latest occurrence of four bytes is often not the longest match. In place of a hash chain, look up
    // the four bytes that end with the first one the match misses: any match that reaches further has them.
    // One that starts a byte later for that is no worse, and in records with numbers it leads on to better.
    Match improve(Match match, std::size_t floor) {
        while (match.end < search_end()) {
            const std::size_t probe = match.end + 1 - hashed_size;
            record_up_to(probe);
            const std::uint64_t offset = record(unrecorded_++);
            if (offset > PglzWriter::max_offset)
                break;
            const Match rival = grow(probe, offset, floor);
            if (rival.start > match.start + 1)
                break;
            match = rival;
        }
        return match;
    }

    // Extends four matching bytes at `index` both ways, but not below `floor`.
    [[nodiscard]] Match grow(std::size_t index, std::size_t offset, std::size_t floor) const {
        return {find_start(index, offset, std::max(floor, offset)), find_end(index + hashed_size, offset),
                offset};
    }

    [[nodiscard]] std::uint64_t difference_at(std::size_t index, std::size_t offset) const {
        return load<std::uint64_t>(source_ + index) ^ load<std::uint64_t>(source_ + index - offset);
    }

    [[nodiscard]] std::size_t find_start(std::size_t index, std::size_t offset, std::size_t floor) const {
        for (; index >= offset + word_size; index -= word_size) {
            if (const std::uint64_t difference = difference_at(index - word_size, offset); difference != 0)
                return std::max(floor, index - static_cast<std::size_t>(std::countl_zero(difference)) / 8);
            if (index - word_size <= floor)
                return floor;
        }
        while (index > floor && source_[index - 1] == source_[index - 1 - offset])
            --index;
        return index;
    }

    [[nodiscard]] std::size_t find_end(std::size_t index, std::size_t offset) const {
        for (; index <= search_end(); index += word_size) {
            if (const std::uint64_t difference = difference_at(index, offset); difference != 0)
                return index + static_cast<std::size_t>(std::countr_zero(difference)) / 8;
        }
        while (index < size_ && source_[index] == source_[index - offset])
            ++index;
        return index;
    }

    PglzEncoder::Table& table_;
    std::uint64_t first_position_;
    const char* source_;
    std::size_t size_;
    std::size_t unrecorded_ = 0; // no index is recorded twice, so none can match itself
};

// Whether the output would still be below `limit` with `count` more literals and their control bytes.
bool literals_fit(const PglzWriter& writer, std::size_t count, std::size_t limit) {
    return writer.size() + count + count / PglzWriter::group_items < limit;
}

// Splits a match that is too long for the format. Stops early once the output has reached `limit`.
void write_match(PglzWriter& writer, const Match& match, std::size_t limit) {
    std::size_t left = match.length();
    while (left > PglzWriter::max_length) {
        if (writer.size() >= limit)
            return;
        const std::size_t piece = std::min(PglzWriter::max_length, left - PglzWriter::min_length);
        writer.add_match(match.offset, piece);
        left -= piece;
    }
    writer.add_match(match.offset, left);
}

} // namespace

std::uint32_t PglzEncoder::reserve_positions(std::uint32_t size) {
    constexpr std::uint32_t gap = PglzWriter::max_offset + 1;
    if (next_position_ > std::numeric_limits<std::uint32_t>::max() - gap - size) {
        table_.fill(0);
        next_position_ = 0;
    }
    const std::uint32_t first = next_position_ + gap;
    next_position_ = first + size;
    return first;
}

std::int32_t PglzEncoder::compress(const char* source, std::int32_t size, char* out) {
    if (size < min_source_size)
        return -1;
    const auto source_size = static_cast<std::size_t>(size);
    const std::size_t limit = source_size * 3 / 4;
    MatchFinder finder(table_, reserve_positions(size), source, source_size);
    PglzWriter writer(out);

    std::size_t done = 0;
    for (Match match{}; finder.find(done, match); done = match.end) {
        if (!literals_fit(writer, match.start - done, limit))
            return -1;
        writer.add_padded_literals(source + done, match.start - done);
        write_match(writer, match, limit);
    }
    if (!literals_fit(writer, source_size - done, limit))
        return -1;
    for (; done < source_size; ++done)
        writer.add_literal(source[done]);
    return writer.size() < limit ? static_cast<std::int32_t>(writer.size()) : -1;
}

} // namespace parallel_copy
