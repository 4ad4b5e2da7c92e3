#include "pure/pglz/encoder.hpp"

#include "pure/base/digits.hpp"
#include "pure/pglz/writer.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "pure/base/no_server.hpp"

namespace parallel_copy {

namespace {

static_assert(std::endian::native == std::endian::little, "match lengths are counted from the lowest byte");

// The server's default strategy. It wants a match within 1024 bytes of output, which hold 910 literals.
constexpr std::int32_t min_source_size = 32;
constexpr std::size_t first_match_deadline = 910;

// The length that ends the server's search once it has tried so many entries. It falls by a tenth, rounded
// down, and so comes to rest at 9.
constexpr auto good_lengths = [] {
    std::array<std::uint8_t, 32> lengths{128, 128};
    for (std::size_t tried = 2; tried < lengths.size(); ++tried)
        lengths[tried] = lengths[tried - 1] - lengths[tried - 1] / 10;
    return lengths;
}();

constexpr std::size_t key_size = PglzHistory::key_size;
constexpr std::size_t word_size = 8;
static_assert(good_lengths.back() == word_size + 1);

using digits::load;

bool is_good_enough(std::size_t length, std::size_t tried) {
    return length >= good_lengths[std::min(tried, good_lengths.size() - 1)];
}

// The output must stay below this. The server rounds it more coarsely for large values.
std::size_t output_limit(std::size_t size) {
    return size > std::numeric_limits<std::int32_t>::max() / 100 ? size / 100 * 75 : size * 3 / 4;
}

std::size_t equal_bytes(std::uint64_t difference) {
    return static_cast<std::size_t>(std::countr_zero(difference)) / 8;
}

std::size_t common_length(const char* here, const char* earlier, std::size_t longest) {
    std::size_t length = 0;
    for (; length + word_size <= longest; length += word_size) {
        if (const auto difference =
                load<std::uint64_t>(here + length) ^ load<std::uint64_t>(earlier + length))
            return length + equal_bytes(difference);
    }
    while (length < longest && here[length] == earlier[length])
        ++length;
    return length;
}

struct Match {
    std::size_t length;
    std::size_t offset;
};

// The server's choice at one position: the longest match, and the nearest of equals, among the entries that
// it tries before one is good enough. In its buckets three equal bytes imply a fourth, so our chain holds all
// the entries that can win.
class Search {
public:
    Search(const PglzHistory& history, std::string_view value, std::size_t position)
        : walk_(history, position), position_(position), here_(value.data() + position),
          longest_(std::min(value.size() - position, PglzWriter::max_length)) {}

    // A length below key_size means that there is no match.
    Match run(PglzBuckets& buckets) {
        if (walk_.step() && (longest_ < word_size || try_short_matches()))
            try_long_matches(buckets);
        return best_;
    }

private:
    // No match shorter than a word ends the search, so the best is kept without a branch. Returns true on
    // arriving at a longer one.
    bool try_short_matches() {
        constexpr std::size_t offset_bits = 0xffff;
        const auto word = load<std::uint64_t>(here_);
        std::size_t score = best_.length << 16 | offset_bits;
        do {
            const std::uint64_t difference = word ^ load<std::uint64_t>(here_ - walk_.offset());
            if (difference == 0)
                return true;
            score = std::max(score, equal_bytes(difference) << 16 | (walk_.offset() ^ offset_bits));
            tried_ += static_cast<std::uint32_t>(difference) == 0 ? 1 : 0;
        } while (walk_.step());
        best_ = {score >> 16, ~score & offset_bits};
        return false;
    }

    void try_long_matches(PglzBuckets& buckets) {
        const auto key = load<std::uint32_t>(here_);
        do {
            const char* earlier = here_ - walk_.offset();
            // A longer match includes the first byte that the best one misses.
            const std::size_t probe = best_.length + 1 - key_size;
            if (load<std::uint32_t>(earlier + probe) == load<std::uint32_t>(here_ + probe)) {
                if (const std::size_t length = common_length(here_, earlier, longest_);
                    length > best_.length) {
                    if (best_.length >= good_lengths.back() &&
                        is_good_enough(best_.length, buckets.tried_before(position_, walk_.offset())))
                        return;
                    best_ = {length, walk_.offset()};
                    if (length == longest_)
                        return;
                }
            }
            tried_ += load<std::uint32_t>(earlier) == key ? 1 : 0;
        } while (!is_good_enough(best_.length, tried_) && walk_.step());
    }

    PglzHistory::Walk walk_;
    std::size_t position_;
    const char* here_;
    std::size_t longest_;
    Match best_{key_size - 1, 0};
    std::size_t tried_ = 0; // entries with our key; the server has tried at least these
};

// Whether the output would still be below `limit` with `count` more literals and their control bytes.
bool literals_fit(const PglzWriter& writer, std::size_t count, std::size_t limit) {
    return writer.size() + count + count / PglzWriter::group_items < limit;
}

} // namespace

std::int32_t PglzEncoder::compress(const char* source, std::int32_t size, char* out) {
    if (size < min_source_size)
        return -1;
    const std::string_view value(source, static_cast<std::size_t>(size));
    const std::size_t limit = output_limit(value.size());
    const std::size_t tail = value.size() + 1 - key_size;
    history_.start(value);
    buckets_.start(value);
    PglzWriter writer(out);

    std::size_t done = 0;
    std::size_t stop = std::min(tail, first_match_deadline);
    for (std::size_t position = 0; (position = history_.next_chain(position, stop)) < stop;) {
        if (!literals_fit(writer, position - done, limit))
            return -1;
        const Match match = Search(history_, value, position).run(buckets_);
        if (match.length < key_size) {
            ++position;
            continue;
        }
        if (position + word_size <= value.size())
            writer.add_padded_literals(source + done, position - done);
        else
            writer.add_literals(source + done, position - done);
        writer.add_match(match.offset, match.length);
        done = position += match.length;
        stop = tail;
    }

    const std::size_t literals_end = std::max(done, tail);
    if (!literals_fit(writer, literals_end - done, limit))
        return -1;
    writer.add_literals(source + done, literals_end - done);
    if (const std::size_t offset = done <= tail ? buckets_.offset_of_tail() : 0; offset != 0)
        writer.add_match(offset, value.size() - tail);
    else
        writer.add_literals(source + literals_end, value.size() - literals_end);
    return writer.size() < limit ? static_cast<std::int32_t>(writer.size()) : -1;
}

} // namespace parallel_copy
