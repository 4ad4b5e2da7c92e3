#include "pure/parquet/column_reader.hpp"

#include "pure/base/digits.hpp"

#include <array>
#include <bit>
#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

// For levels that are only counted.
constexpr std::size_t stride = 2048;
using Levels = std::array<std::uint8_t, stride + 8>;

// Each level is 0 or 1. Overwrites eight bytes after them.
std::size_t count_ones(std::span<std::uint8_t> levels) {
    std::memset(levels.data() + levels.size(), 0, 8);
    std::size_t count = 0;
    for (std::size_t i = 0; i < levels.size(); i += 8)
        count +=
            digits::load<std::uint64_t>(reinterpret_cast<const char*>(&levels[i])) * 0x0101010101010101 >> 56;
    return count;
}

} // namespace

ColumnReader::ColumnReader(Host& host, const Leaf& leaf, std::size_t batch_size)
    : host_(host), leaf_(leaf), batch_size_(batch_size), decoder_(host, leaf.type) {
    std::fill_n(definitions_.renew(host, batch_size), batch_size, 0);
    std::fill_n(repetitions_.renew(host, batch_size), batch_size, 0);
    indexes_.renew(host, batch_size);
    values_.renew(host, batch_size);
}

bool ColumnReader::fail_levels() {
    return host_.fail("The levels of a page cannot be decoded.");
}

bool ColumnReader::begin(const ColumnChunk& chunk, std::uint64_t rows) {
    if (chunk.fault.kind != FaultKind::none)
        return host_.fail(chunk.fault.problem, chunk.fault.kind);
    if (chunk.entries < rows || (leaf_.max_repetition == 0 && chunk.entries != rows))
        return host_.fail("A column does not have the rows of its row group.");
    chunk_ = chunk;
    dictionary_header_ = {};
    has_dictionary_ = false;
    loaded_offset_ = 0;
    last_sought_ = {chunk.start};
    rewind(last_sought_);
    return true;
}

void ColumnReader::rewind(Place place) {
    page_start_ = place;
    next_offset_ = place.offset;
    entries_ = place.entries;
    rows_ = place.rows;
    left_ = 0;
}

// Reads the header of the next page that has entries.
bool ColumnReader::next_page() {
    if (entries_ == chunk_.entries)
        return host_.fail("A column has fewer rows than its row group.");
    do {
        host_.allow_interrupt();
        page_start_ = {next_offset_, entries_, rows_};
        if (!read_page_header(host_, next_offset_, header_))
            return false;
        next_offset_ = header_.end();
        if (header_.kind == PageKind::dictionary) {
            if (page_start_.offset != chunk_.start)
                return host_.fail("A dictionary is not the first page of its column.");
            dictionary_header_ = header_;
        }
    } while (!header_.has_data() || header_.entries == 0);

    if (header_.entries > chunk_.entries - entries_)
        return host_.fail("The pages of a column have more values than it claims.");
    left_ = header_.entries;
    entries_ += left_;
    is_open_ = false;
    return true;
}

// "size" counts only in the second version.
bool ColumnReader::open_levels(std::string_view& content, unsigned max_level, Encoding encoding,
                               std::size_t size, RunDecoder& levels) {
    const unsigned width = std::bit_width(max_level);
    std::size_t start = 0;
    if (header_.kind == PageKind::data) {
        if (width == 0)
            return true;
        if (encoding != Encoding::rle && encoding != Encoding::bit_packed)
            return fail_levels();
        start = encoding == Encoding::rle ? sizeof(std::uint32_t) : 0;
        size = encoding == Encoding::rle ? digits::load<std::uint32_t>(content.data())
                                         : (std::size_t{header_.entries} * width + 7) / 8;
    }
    if (start + size > content.size())
        return fail_levels();
    const std::string_view bytes = content.substr(start, size);
    levels = header_.kind == PageKind::data && start == 0 ? RunDecoder::packed(bytes, width, true)
                                                          : RunDecoder(bytes, width);
    content.remove_prefix(start + size);
    return true;
}

bool ColumnReader::open_page() {
    if (std::exchange(is_open_, true))
        return true;
    if (std::exchange(loaded_offset_, header_.offset) != header_.offset &&
        !load_page(host_, header_, chunk_.codec, page_))
        return false;
    std::string_view content(page_.data(), header_.size);
    return open_levels(content, leaf_.max_repetition, header_.repetition_encoding, header_.repetition_size,
                       repetition_decoder_) &&
           open_levels(content, leaf_.max_definition, header_.definition_encoding, header_.definition_size,
                       definition_decoder_) &&
           decoder_.begin(header_.encoding, content, header_.entries) &&
           (!decoder_.gives_indexes() || has_dictionary_ || load_dictionary());
}

// Without such a page it is empty, which does for a column of nulls.
bool ColumnReader::load_dictionary() {
    const PageHeader& header = dictionary_header_;
    has_dictionary_ = true;
    dictionary_number_++;
    if (header.kind != PageKind::dictionary)
        return dictionary_.load(host_, leaf_.type, "", 0);
    if (header.encoding != Encoding::plain && header.encoding != Encoding::plain_dictionary)
        return host_.fail("A dictionary has an unknown encoding.", FaultKind::unsupported);
    return load_page(host_, header, chunk_.codec, dictionary_page_) &&
           dictionary_.load(host_, leaf_.type, {dictionary_page_.data(), header.size}, header.entries);
}

// How far it is to the start of the row after so many others, or to the end of the page. The second version
// states its rows, but writers have been wrong about them.
bool ColumnReader::measure(std::uint64_t rows, Distance& distance) {
    distance = {};
    if (leaf_.max_repetition == 0) {
        distance.rows = distance.entries = std::min<std::uint64_t>(left_, rows);
        return true;
    }
    RunDecoder decoder;
    if (!is_open_ && header_.kind == PageKind::data_v2) {
        const std::span<char> bytes(host_.page_room(header_.repetition_size), header_.repetition_size);
        host_.read(header_.offset, bytes);
        decoder = RunDecoder({bytes.data(), bytes.size()}, std::bit_width(leaf_.max_repetition));
    } else if (open_page()) {
        decoder = repetition_decoder_;
    } else {
        return false;
    }

    Levels room;
    while (distance.entries < left_) {
        host_.allow_interrupt();
        const std::span<std::uint8_t> levels(room.data(), std::min(left_ - distance.entries, stride));
        if (!decoder.read(levels))
            return fail_levels();
        if (rows_ + distance.rows == 0 && levels.front() != 0)
            return host_.fail("A column begins within a row.");
        for (std::uint8_t level : levels) {
            if (level == 0 && distance.rows == rows)
                return true;
            distance.rows += level == 0 ? 1 : 0;
            distance.entries++;
        }
    }
    return true;
}

bool ColumnReader::read_definitions(std::span<std::uint8_t> levels, std::size_t& values) {
    const std::uint8_t highest = leaf_.max_definition;
    values = levels.size();
    if (highest == 0)
        return true;
    if (!definition_decoder_.read(levels))
        return fail_levels();
    if (highest == 1) {
        values = count_ones(levels);
        return true;
    }
    values = std::ranges::count(levels, highest);
    return std::ranges::all_of(levels, [&](std::uint8_t level) { return level <= highest; }) || fail_levels();
}

bool ColumnReader::skip(Distance distance) {
    rows_ += distance.rows;
    left_ -= distance.entries;
    if (left_ == 0 || distance.entries == 0)
        return true;
    if (!open_page())
        return false;
    if (leaf_.max_repetition > 0 && !repetition_decoder_.skip(distance.entries))
        return fail_levels();
    Levels room;
    for (std::size_t done = 0; done < distance.entries; done += stride) {
        host_.allow_interrupt();
        std::size_t values = 0;
        if (!read_definitions({room.data(), std::min(distance.entries - done, stride)}, values) ||
            !decoder_.skip(values))
            return false;
    }
    return true;
}

bool ColumnReader::seek(std::uint64_t row) {
    if (row < rows_)
        rewind(page_start_.rows <= row    ? page_start_
               : last_sought_.rows <= row ? last_sought_
                                          : Place{chunk_.start});
    do {
        Distance distance;
        if ((left_ == 0 && !next_page()) || !measure(row - rows_, distance) || !skip(distance))
            return false;
    } while (left_ == 0);
    last_sought_ = page_start_;
    return true;
}

std::size_t ColumnReader::available() {
    if (host_.has_failed() || (left_ == 0 && (entries_ == chunk_.entries || !next_page())))
        return 0;
    return open_page() ? std::min({left_, batch_size_, decoder_.batch_limit()}) : 0;
}

bool ColumnReader::read(std::size_t count) {
    left_ -= count;
    if (leaf_.max_repetition == 0) {
        rows_ += count;
    } else {
        const std::span<std::uint8_t> levels(repetitions_.data(), count);
        if (!repetition_decoder_.read(levels))
            return fail_levels();
        rows_ += std::ranges::count(levels, 0);
    }
    has_values_ = !decoder_.gives_indexes();
    return read_definitions({definitions_.data(), count}, value_count_) &&
           (has_values_ ? decoder_.read({values_.data(), value_count_})
                        : decoder_.read_indexes({indexes_.data(), value_count_}, dictionary_));
}

std::span<const Value> ColumnReader::values() {
    if (!std::exchange(has_values_, true))
        dictionary_.look_up({indexes_.data(), value_count_}, values_.data());
    return {values_.data(), value_count_};
}

} // namespace parallel_copy::parquet
