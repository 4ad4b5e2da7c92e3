#include "pure/parquet/value_decoder.hpp"

#include "pure/base/digits.hpp"

#include <array>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

constexpr std::size_t length_size = sizeof(std::uint32_t);

using Numbers = std::array<std::uint64_t, max_batch_size>;

// For a type of fixed length. "place" gives the number of each value among those at "bytes".
template <class Place>
void gather(const ValueType& type, const char* bytes, std::span<Value> values, Place place) {
    auto each = [&, count = values.size()](auto value_at) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; i++)
            values[i] = value_at(std::size_t{place(i)});
    };
    const std::size_t length = type.length;
    if (type.is_by_reference())
        each([&](std::size_t n) { return Value::of(bytes + n * length, length); });
    else if (length == sizeof(std::int32_t))
        each([&](std::size_t n) {
            return Value{std::uint64_t(digits::load<std::int32_t>(bytes + n * 4)), 0};
        });
    else
        each([&](std::size_t n) { return Value{digits::load<std::uint64_t>(bytes + n * 8), 0}; });
}

void gather(const ValueType& type, const char* bytes, std::span<Value> values) {
    gather(type, bytes, values, [](std::size_t i) { return i; });
}

// One that follows its length.
[[gnu::always_inline]] inline bool take_string(std::string_view& bytes, Value& value) {
    const std::size_t size = digits::load<std::uint32_t>(bytes.data());
    if (length_size + size > bytes.size())
        return false;
    value = Value::of(bytes.data() + length_size, size);
    bytes.remove_prefix(length_size + size);
    return true;
}

} // namespace

bool Dictionary::load(Host& host, const ValueType& type, std::string_view page, std::uint32_t count) {
    const char* too_short = "A dictionary has fewer values than it claims.";
    type_ = type;
    page_ = page.data();
    size_ = count;
    const std::uint64_t bits = type.physical == Physical::boolean ? 1
                               : type.physical == Physical::bytes ? 8 * length_size
                                                                  : std::uint64_t{8} * type.length;
    if (count > page.size() * 8 / bits)
        return host.fail(too_short);
    if (type.physical != Physical::bytes)
        return true;

    std::uint32_t* starts = starts_.renew(host, std::size_t{count} + 1);
    starts[0] = 0;
    Value value{};
    for (std::uint32_t i = 1; i <= count; i++) {
        if (!take_string(page, value))
            return host.fail(too_short);
        starts[i] = page.data() - page_;
    }
    return true;
}

void Dictionary::look_up(std::span<const std::uint32_t> indexes, Value* values) const {
    if (type_.physical == Physical::boolean) {
        for (std::uint32_t index : indexes)
            *values++ = {std::uint64_t(page_[index / 8] >> index % 8) & 1, 0};
    } else if (type_.physical == Physical::bytes) {
        for (std::uint32_t index : indexes) {
            const std::size_t start = starts_[index] + length_size;
            *values++ = Value::of(page_ + start, starts_[index + 1] - start);
        }
    } else {
        gather(type_, page_, {values, indexes.size()}, [&](std::size_t i) { return indexes[i]; });
    }
}

bool ValueDecoder::fail() {
    return host_.fail("The values of a page cannot be decoded.");
}

bool ValueDecoder::begin(Encoding encoding, std::string_view page, std::uint32_t entries) {
    encoding_ = encoding == Encoding::plain_dictionary ? Encoding::dictionary : encoding;
    rest_ = page;
    batch_limit_ = max_batch_size;
    runs_ = {};
    deltas_ = {};
    // A page of nulls may lack even the header of its encoding.
    if (page.empty() && !gives_indexes())
        encoding_ = Encoding::plain;
    return page.empty() || start(entries) || fail();
}

bool ValueDecoder::start(std::uint32_t entries) {
    const Physical physical = type_.physical;
    Value runs{};
    switch (encoding_) {
    case Encoding::plain:
        runs_ = RunDecoder::packed(rest_, 1, false);
        return true;
    case Encoding::dictionary:
        runs_ = {rest_.substr(1), static_cast<std::uint8_t>(rest_.front())};
        return static_cast<std::uint8_t>(rest_.front()) <= RunDecoder::max_width;
    case Encoding::rle:
        if (physical != Physical::boolean || !take_string(rest_, runs))
            return false;
        runs_ = {runs.bytes(), 1};
        return true;
    case Encoding::delta:
        return (physical == Physical::int32 || physical == Physical::int64) && deltas_.begin(rest_);
    case Encoding::delta_lengths:
        return physical == Physical::bytes && deltas_.begin(rest_) && deltas_.find_end(rest_);
    case Encoding::delta_strings:
        return physical >= Physical::bytes && start_strings(entries);
    case Encoding::split_streams:
        if (type_.length == 0 || rest_.size() % type_.length != 0)
            return false;
        stream_size_ = rest_.size() / type_.length;
        rest_ = rest_.substr(0, stream_size_);
        return true;
    default:
        return host_.fail("It has an unknown encoding.", FaultKind::unsupported);
    }
}

// Each string begins as the one before does, so a batch can be much larger than its page.
bool ValueDecoder::start_strings(std::uint32_t entries) {
    constexpr std::size_t usual_batch_bytes = std::size_t{64} * 1024;
    if (!prefixes_.begin(rest_) || !prefixes_.find_end(rest_) || !deltas_.begin(rest_) ||
        !deltas_.find_end(rest_) || prefixes_.left() != deltas_.left() || deltas_.left() > entries)
        return false;
    longest_ = last_start_ = last_size_ = 0;
    Numbers prefixes;
    Numbers suffixes;
    for (DeltaDecoder first = prefixes_, second = deltas_; first.left() > 0;) {
        host_.allow_interrupt();
        const std::size_t count = std::min<std::uint64_t>(first.left(), max_batch_size);
        if (!first.read({prefixes.data(), count}) || !second.read({suffixes.data(), count}))
            return false;
        for (std::size_t i = 0; i < count; i++)
            longest_ =
                std::max(longest_, std::size_t{std::uint32_t(prefixes[i])} + std::uint32_t(suffixes[i]));
    }
    if (longest_ > rest_.size())
        return false;
    batch_limit_ = std::clamp<std::size_t>(usual_batch_bytes / (longest_ + 1), 1, max_batch_size);
    assembled_.renew(host_, longest_ * batch_limit_);
    return true;
}

bool ValueDecoder::read(std::span<Value> values) {
    if (values.empty())
        return true;
    if (type_.physical == Physical::boolean)
        return read_booleans(values) || fail();
    switch (encoding_) {
    case Encoding::delta:
        return read_deltas(values) || fail();
    case Encoding::delta_lengths:
        return read_strings(values) || fail();
    case Encoding::delta_strings:
        return (read_strings(values) && add_prefixes(values)) || fail();
    case Encoding::split_streams:
        return read_streams(values) || fail();
    default:
        return read_plain(values) || fail();
    }
}

bool ValueDecoder::read_booleans(std::span<Value> values) {
    std::array<std::uint8_t, max_batch_size + 8> bits;
    if (!runs_.read(std::span(bits.data(), values.size())))
        return false;
    for (std::size_t i = 0; i < values.size(); i++)
        values[i] = {bits[i], 0};
    return true;
}

bool ValueDecoder::read_plain(std::span<Value> values) {
    if (type_.physical == Physical::bytes) {
        std::string_view rest = rest_;
        for (Value& value : values) {
            if (!take_string(rest, value))
                return false;
        }
        rest_ = rest;
        return true;
    }
    if (values.size() * type_.length > rest_.size())
        return false;
    gather(type_, rest_.data(), values);
    rest_.remove_prefix(values.size() * type_.length);
    return true;
}

bool ValueDecoder::read_deltas(std::span<Value> values) {
    Numbers numbers;
    if (!deltas_.read({numbers.data(), values.size()}))
        return false;
    const bool is_narrow = type_.physical == Physical::int32;
    for (std::size_t i = 0; i < values.size(); i++)
        values[i] = {is_narrow ? std::uint64_t(std::int32_t(numbers[i])) : numbers[i], 0};
    return true;
}

bool ValueDecoder::read_strings(std::span<Value> values) {
    Numbers lengths;
    if (!deltas_.read({lengths.data(), values.size()}))
        return false;
    for (std::size_t i = 0; i < values.size(); i++) {
        const auto length = static_cast<std::uint32_t>(lengths[i]);
        if (length > rest_.size())
            return false;
        values[i] = Value::of(rest_.data(), length);
        rest_.remove_prefix(length);
    }
    return true;
}

// The first string of a batch may overwrite the last of the batch before, once it has taken its prefix.
bool ValueDecoder::add_prefixes(std::span<Value> values) {
    Numbers lengths;
    if (!prefixes_.read({lengths.data(), values.size()}))
        return false;
    char* out = assembled_.data();
    for (std::size_t i = 0; i < values.size(); i++) {
        const std::size_t prefix = static_cast<std::uint32_t>(lengths[i]);
        const std::size_t size = prefix + values[i].size;
        if (prefix > last_size_ || (type_.length != 0 && size != type_.length))
            return false;
        std::memmove(out, assembled_.data() + last_start_, prefix);
        std::memcpy(out + prefix, values[i].data(), values[i].size);
        values[i] = Value::of(out, size);
        last_start_ = out - assembled_.data();
        last_size_ = size;
        out += size;
    }
    return true;
}

// The first bytes of all values come first, then the second ones, and so on.
bool ValueDecoder::read_streams(std::span<Value> values) {
    const std::size_t length = type_.length;
    if (values.size() > rest_.size())
        return false;
    char* out = assembled_.renew(host_, values.size() * length);
    for (std::size_t byte = 0; byte < length; byte++) {
        const char* stream = rest_.data() + byte * stream_size_;
        for (std::size_t i = 0; i < values.size(); i++)
            out[i * length + byte] = stream[i];
    }
    gather(type_, out, values);
    rest_.remove_prefix(values.size());
    return true;
}

bool ValueDecoder::read_indexes(std::span<std::uint32_t> indexes, const Dictionary& dictionary) {
    if (!runs_.read(indexes))
        return fail();
    std::uint32_t largest = 0;
#pragma GCC unroll 4
    for (std::uint32_t index : indexes)
        largest = std::max(largest, index);
    return indexes.empty() || largest < dictionary.size() ||
           host_.fail("A page refers to a value that its dictionary lacks.");
}

bool ValueDecoder::skip(std::size_t count) {
    if (gives_indexes() || type_.physical == Physical::boolean)
        return runs_.skip(count) || fail();
    if (encoding_ == Encoding::split_streams || (encoding_ == Encoding::plain && type_.length != 0)) {
        const std::size_t size = encoding_ == Encoding::plain ? count * type_.length : count;
        if (size > rest_.size())
            return fail();
        rest_.remove_prefix(size);
        return true;
    }
    std::array<Value, max_batch_size> values;
    for (std::size_t part = 0; count > 0; count -= part) {
        part = std::min(count, batch_limit_);
        if (!read({values.data(), part}))
            return false;
    }
    return true;
}

} // namespace parallel_copy::parquet
