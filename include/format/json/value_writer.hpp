// Writes a JSON value as the text that its column's type reads.
#pragma once

#include "format/json/unescaper.hpp"
#include "pure/json/syntax.hpp"
#include "pure/sniff/columns.hpp"

namespace parallel_copy {

// What matters of a column's type.
struct JsonTarget {
    static JsonTarget of(Oid type);

    ColumnKind kind; // These two are of the elements, for an array.
    bool takes_json;
    bool is_array;
    char delimiter;
};

struct Written {
    enum class Kind : uint8 { text, null, bad_escape, bad_shape, bare_count };

    Kind kind;
    std::string_view text = {}; // Padded. It lasts until the next call.
};

class ValueWriter {
public:
    explicit ValueWriter(const InputPlan& plan);

    // A bit for each kind of value that is read just as it is written, or a string as its contents, unless it
    // has escapes.
    unsigned plain_kinds(const JsonTarget& target) const;

    // It raises no error.
    Written write(const JsonTarget& target, const json::Value& value);

    // For a valid value that stays JSON: applies invalid_bytes replace.
    std::string_view mend(std::string_view value);

    Unescaper unescaper;

private:
    Written write_item(const JsonTarget& target, const json::Value& value);
    Written write_number(ColumnKind kind, const json::Value& number);
    Written::Kind append_array(const JsonTarget& target, std::string_view array, int depth);
    Written::Kind append_element(const JsonTarget& target, const json::Value& element);
    bool is_null_word(std::string_view text) const;

    const InputPlan& plan_;
    Array<char> item_;
    Array<char> array_;
    int element_depth_ = 0; // In the current array, once an element has shown it.
};

} // namespace parallel_copy
