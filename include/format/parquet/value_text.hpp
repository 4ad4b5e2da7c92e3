// Values as text in UTF-8, which depends on no setting and loses nothing.
#pragma once

#include "server/memory.hpp"

#include "pure/parquet/assembler.hpp"

namespace parallel_copy::parquet {

inline bool is_string(const ValueType& type) {
    return type.logical == Logical::string || type.logical == Logical::json;
}

// As the input function of the value's own type reads it. Returns false for a decimal of too many digits.
bool append_text(StringInfo out, const ValueType& type, Value value);
[[noreturn]] void raise_long_decimal();

// Writes values as to_jsonb() would, but times are in UTC, and keep their nanoseconds.
class JsonWriter {
public:
    enum class Purpose : uint8 {
        load,   // A value that cannot be written is an error. The caller checks the encoding.
        reject, // It is written as its bytes.
    };

    JsonWriter(StringInfo out, Purpose purpose) : out_(out), purpose_(purpose) {}

    void write(const Schema& schema, const Part& part);
    void write(const ValueType& type, Value value);
    void write_name(std::string_view name, bool is_first);

private:
    void write_string(std::string_view text);
    void write_bytes(std::string_view bytes);
    void write_group(const Schema& schema, const Part& part);
    void write_key(const Schema& schema, const Part& key);
    bool write_shredded(const Schema& schema, const Part& group, std::string_view metadata);
    bool write_variant(std::string_view bytes, std::string_view metadata, std::size_t& budget,
                       std::optional<bool> as_members = std::nullopt);

    StringInfo out_;
    Purpose purpose_;
};

} // namespace parallel_copy::parquet
