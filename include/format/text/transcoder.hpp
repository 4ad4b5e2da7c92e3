// Turns the input into valid text in the database's encoding. That must come before finding row ends, since
// some encodings have ASCII bytes within a character. For those of single bytes, a check may be enough.
#pragma once

#include "format/text/original_bytes.hpp"
#include "model/input_plan.hpp"
#include "server/conversion_table.hpp"
#include "source/byte_stream.hpp"

namespace parallel_copy {

class Transcoder {
public:
    // The least room that read() needs.
    static constexpr std::size_t min_read_size = std::size_t{32} * 1024;

    // Tells "originals", if there are any, what it changes.
    Transcoder(InvalidBytes on_invalid, Kernel kernel, OriginalBytes* originals = nullptr)
        : on_invalid_(on_invalid), kernel_(kernel), originals_(originals) {}
    void begin(ByteStream& input, int encoding);
    // If a table can convert this input, read() from now on gives its bytes as they are, up to any that the
    // table refuses. Needs InvalidBytes::stop, and no originals.
    void leave_conversion() { is_conversion_left_ = table_ != nullptr; }
    Oid conversion_left() const { return is_conversion_left_ ? conversion_ : InvalidOid; }
    const ByteTable* table() const { return table_; }

    // Returns 0 if nothing is there yet, at the end, or at bytes that are invalid.
    std::size_t read(char* bytes, std::size_t size);
    bool at_end() const { return input_->at_end() && pending().empty(); }
    bool at_invalid_bytes() const { return invalid_; }
    [[noreturn]] void raise_invalid_bytes() const;
    uint64 replacements() const { return replacements_; }
    // The size of the text of all inputs so far.
    uint64 produced() const { return produced_; }

private:
    std::string_view pending() const { return {raw_.begin() + taken_, raw_.end()}; }
    bool converts() const { return OidIsValid(conversion_) && !is_conversion_left_; }
    std::size_t read_in_place(char* bytes, std::size_t size);
    void read_raw(std::size_t size);
    std::size_t take_valid(char* bytes, std::size_t size);
    std::size_t take_converted(char* bytes, std::size_t size);
    std::size_t valid_prefix(const char* bytes, std::size_t size) const;
    int convert(char* bytes, std::size_t size, bool stop_at_error) const;
    bool may_be_incomplete() const;
    std::size_t invalid_size() const;
    std::size_t take_invalid(char* bytes);
    std::size_t write_substitute(std::string_view invalid, char* bytes);

    InvalidBytes on_invalid_;
    Kernel kernel_;
    OriginalBytes* originals_;
    ByteStream* input_ = nullptr;
    int encoding_ = 0;
    Oid conversion_ = InvalidOid;
    ConversionTable tables_;
    const ByteTable* table_ = nullptr; // If one can stand for the conversion.
    bool is_conversion_left_ = false;
    Array<char> raw_; // Read, and from taken_ on not yet verified or converted.
    std::size_t taken_ = 0;
    bool invalid_ = false;
    uint64 replacements_ = 0;
    uint64 produced_ = 0;
};

// Gives the notice for invalid_bytes replace, unless the count is 0.
void report_replacements(uint64 count);

} // namespace parallel_copy
