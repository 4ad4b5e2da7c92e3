// Decodes the values of a page, in any encoding, a batch at a time.
#pragma once

#include "pure/parquet/encodings.hpp"
#include "pure/parquet/schema.hpp"

namespace parallel_copy::parquet {

inline constexpr std::size_t max_batch_size = 256;

// A value as it is stored: the bits of a number, extended by their sign, or the place of some bytes.
// Those are followed by input_padding readable ones.
struct Value {
    std::uint64_t word;
    std::uint32_t size;

    static Value of(const char* bytes, std::size_t size) {
        return {reinterpret_cast<std::uintptr_t>(bytes), static_cast<std::uint32_t>(size)};
    }
    std::int64_t number() const { return static_cast<std::int64_t>(word); }
    const char* data() const { return reinterpret_cast<const char*>(word); }
    std::string_view bytes() const { return {data(), size}; }
};

class Dictionary {
public:
    // The page must last.
    bool load(Host& host, const ValueType& type, std::string_view page, std::uint32_t count);

    std::uint32_t size() const { return size_; }
    // The indexes must be valid.
    void look_up(std::span<const std::uint32_t> indexes, Value* values) const;

private:
    ValueType type_;
    const char* page_ = nullptr;
    std::uint32_t size_ = 0;
    Buffer<std::uint32_t> starts_; // Of strings, and the end of the last.
};

class ValueDecoder {
public:
    ValueDecoder(Host& host, const ValueType& type) : host_(host), type_(type) {}

    // The page has at most "entries" values. It must last.
    bool begin(Encoding encoding, std::string_view page, std::uint32_t entries);

    bool gives_indexes() const { return encoding_ == Encoding::dictionary; }
    // Less than the maximum where long strings have to be put together.
    std::size_t batch_limit() const { return batch_limit_; }

    // The bytes of values last until the next call.
    bool read(std::span<Value> values);
    bool read_indexes(std::span<std::uint32_t> indexes, const Dictionary& dictionary);
    bool skip(std::size_t count);

private:
    bool start(std::uint32_t entries);
    bool start_strings(std::uint32_t entries);
    bool read_booleans(std::span<Value> values);
    bool read_plain(std::span<Value> values);
    bool read_deltas(std::span<Value> values);
    bool read_strings(std::span<Value> values);
    bool add_prefixes(std::span<Value> values);
    bool read_streams(std::span<Value> values);
    bool fail();

    Host& host_;
    ValueType type_;
    Encoding encoding_ = Encoding::plain;
    std::string_view rest_;
    std::size_t batch_limit_ = max_batch_size;
    RunDecoder runs_;
    DeltaDecoder deltas_; // Numbers, or the lengths of strings.
    DeltaDecoder prefixes_;
    std::size_t stream_size_ = 0;
    std::size_t longest_ = 0;
    std::size_t last_start_ = 0; // Of the latest string that was put together.
    std::size_t last_size_ = 0;
    Buffer<char> assembled_;
};

} // namespace parallel_copy::parquet
