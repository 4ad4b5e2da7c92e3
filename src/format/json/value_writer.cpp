#include "format/json/value_writer.hpp"

#include "format/json/json_fields.hpp"
#include "format/text/column_kinds.hpp"
#include "pure/decode/number_forms.hpp"
#include "server/session_settings.hpp"

extern "C" {
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

std::string_view padded(Array<char>& text) {
    text.reserve(text.size() + input_padding);
    return {text.data(), text.size()};
}

constexpr unsigned bit(json::Kind kind) {
    return 1U << static_cast<unsigned>(kind);
}

} // namespace

JsonTarget JsonTarget::of(Oid type) {
    const Oid base = getBaseType(type);
    const Oid element = get_element_type(base);
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(base, &function, &parameter);
    if (function != F_ARRAY_IN)
        return {kind_of_type(base), is_json_type(base)};

    int16 length = 0;
    bool is_by_value = false;
    char alignment = 0;
    char delimiter = 0;
    get_type_io_data(element, IOFunc_input, &length, &is_by_value, &alignment, &delimiter, &parameter,
                     &function);
    return {kind_of_type(element), is_json_type(element), true, delimiter};
}

ValueWriter::ValueWriter(const InputPlan& plan)
    : unescaper(plan.invalid_bytes == InvalidBytes::replace), plan_(plan) {}

unsigned ValueWriter::plain_kinds(const JsonTarget& target) const {
    using json::Kind;
    if (target.is_array)
        return 0;
    if (target.takes_json)
        return bit(Kind::array) | bit(Kind::object);
    if (!plan_.spelling.null_words.empty())
        return 0;
    const bool takes_decimals = target.kind != ColumnKind::integer && target.kind != ColumnKind::money;
    const unsigned numbers = bit(Kind::integer) | (takes_decimals ? bit(Kind::decimal) : 0);
    return bit(Kind::boolean) | (plan_.dialect.trims ? 0 : bit(Kind::string)) |
           (is_dated(target.kind) ? 0 : numbers);
}

Written ValueWriter::write(const JsonTarget& target, const json::Value& value) {
    if (!target.is_array)
        return write_item(target, value);
    if (value.kind == json::Kind::object)
        return {Written::Kind::bad_shape};
    if (value.kind != json::Kind::array)
        return write_item({ColumnKind::other}, value);
    array_.clear();
    element_depth_ = 0;
    const Written::Kind kind = append_array(target, value.text, 1);
    return {kind, padded(array_)};
}

std::string_view ValueWriter::mend(std::string_view value) {
    if (plan_.invalid_bytes != InvalidBytes::replace)
        return value;
    item_.clear();
    unescaper.append_mended(value, item_);
    return padded(item_);
}

Written ValueWriter::write_item(const JsonTarget& target, const json::Value& value) {
    if (value.kind == json::Kind::null)
        return {Written::Kind::null};
    if (target.takes_json || value.is_nested())
        return {Written::Kind::text, value.text};

    std::string_view text = value.kind == json::Kind::string ? value.contents() : value.text;
    if (value.has_escapes) {
        item_.clear();
        if (!unescaper.append(text, item_))
            return {Written::Kind::bad_escape};
        text = padded(item_);
    }
    if (plan_.dialect.trims)
        text = without_spaces(text);
    if (is_null_word(text))
        return {Written::Kind::null};
    return value.is_number() ? write_number(target.kind, value) : Written{Written::Kind::text, text};
}

Written ValueWriter::write_number(ColumnKind kind, const json::Value& number) {
    // The server takes some counts of seconds for dates in far years.
    if (is_dated(kind) && (number.kind != json::Kind::integer || number.text.size() != 8) &&
        (kind == ColumnKind::date ? plan_.spelling.date_format : plan_.spelling.timestamp_format).empty())
        return {Written::Kind::bare_count};
    if (number.kind == json::Kind::integer || (kind != ColumnKind::integer && kind != ColumnKind::money))
        return {Written::Kind::text, number.text};

    item_.resize(json::max_whole_number_size);
    item_.resize(json::write_whole_number(number.text, item_.data()));
    if (item_.empty()) {
        item_.append(number.text);
        // Its input function would take the point for the locale's separator of thousands.
        if (kind == ColumnKind::money)
            std::ranges::replace(item_, '.', money_point());
    }
    return {Written::Kind::text, padded(item_)};
}

// The server checks the lengths. Before version 17 it can miss that the depths differ, and lose elements.
Written::Kind ValueWriter::append_array(const JsonTarget& target, std::string_view array, int depth) {
    Written::Kind kind = depth <= MAXDIM ? Written::Kind::text : Written::Kind::bad_shape;
    array_.push('{');
    const std::size_t start = array_.size();
    for (json::Items items(array); kind == Written::Kind::text && items.next();) {
        if (array_.size() > start)
            array_.push(target.delimiter);
        if (items.value().kind == json::Kind::array && !target.takes_json)
            kind = append_array(target, items.value().text, depth + 1);
        else if (const int earlier = std::exchange(element_depth_, depth); earlier != 0 && earlier != depth)
            kind = Written::Kind::bad_shape;
        else
            kind = append_element(target, items.value());
    }
    if (depth > 1 && array_.size() == start)
        kind = kind == Written::Kind::text ? Written::Kind::bad_shape : kind;
    array_.push('}');
    return kind;
}

Written::Kind ValueWriter::append_element(const JsonTarget& target, const json::Value& element) {
    Written item = write_item(target, element);
    if (item.kind == Written::Kind::null) {
        array_.append(std::string_view("NULL"));
        return Array_nulls ? Written::Kind::text : Written::Kind::bad_shape;
    }
    if (item.kind != Written::Kind::text)
        return item.kind;
    if (target.takes_json)
        item.text = mend(item.text);
    if (element.is_number() && target.kind != ColumnKind::money) {
        array_.append(item.text);
        return item.kind;
    }
    array_.reserve(array_.size() + 2 * item.text.size() + 2);
    char* out = array_.end();
    *out++ = '"';
    for (const char byte : item.text) {
        if (byte == '"' || byte == '\\')
            *out++ = '\\';
        *out++ = byte;
    }
    *out++ = '"';
    array_.resize(out - array_.begin());
    return item.kind;
}

bool ValueWriter::is_null_word(std::string_view text) const {
    return std::ranges::any_of(plan_.spelling.null_words,
                               [&](const Marker& word) { return word.view() == text; });
}

} // namespace parallel_copy
