#include "format/parquet/value_text.hpp"

#include "format/parquet/parquet_file.hpp"
#include "pure/parquet/values.hpp"
#include "pure/parquet/variant.hpp"

#include <cmath>

extern "C" {
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
}

namespace parallel_copy::parquet {
namespace {

void append(StringInfo out, std::string_view text) {
    appendBinaryStringInfo(out, text.data(), static_cast<int>(text.size()));
}

// The writer returns the size.
template <class Writer>
void append_with(StringInfo out, std::size_t room, Writer write) {
    enlargeStringInfo(out, static_cast<int>(std::min<std::size_t>(room, MaxAllocSize)));
    out->len += static_cast<int>(write(out->data + out->len));
    out->data[out->len] = '\0';
}

void append_number(StringInfo out, uint64 number, int least_digits = 1, char before = '\0') {
    std::array<char, MAXINT8LEN> digits;
    const int size = pg_ulltoa_n(number, digits.data());
    if (before != '\0')
        appendStringInfoChar(out, before);
    for (int i = size; i < least_digits; i++)
        appendStringInfoChar(out, '0');
    appendBinaryStringInfo(out, digits.data(), size);
}

void append_hex(StringInfo out, std::string_view bytes) {
    append_with(out, 2 * bytes.size(),
                [&](char* text) { return hex_encode(bytes.data(), bytes.size(), text); });
}

int64 divide_downwards(int64 number, int64 divisor) {
    return number / divisor - (number % divisor < 0 ? 1 : 0);
}

// Returns whether it is BC. The calendar repeats, which brings any day within the reach of the server's.
bool append_day(StringInfo out, int64 since_1970) {
    constexpr int64 days_in_400_years = 146'097;
    const int64 cycles = divide_downwards(since_1970, days_in_400_years);
    int year = 0;
    int month = 0;
    int day = 0;
    j2date(static_cast<int>(since_1970 - cycles * days_in_400_years + UNIX_EPOCH_JDATE), &year, &month, &day);
    const int64 full_year = year + 400 * cycles;
    append_number(out, full_year > 0 ? full_year : 1 - full_year, 4);
    append_number(out, month, 2, '-');
    append_number(out, day, 2, '-');
    return full_year <= 0;
}

void append_clock(StringInfo out, uint64 seconds, uint32 nanoseconds) {
    append_number(out, seconds / SECS_PER_HOUR, 2);
    append_number(out, seconds / SECS_PER_MINUTE % MINS_PER_HOUR, 2, ':');
    append_number(out, seconds % SECS_PER_MINUTE, 2, ':');
    int places = 9;
    for (; nanoseconds != 0 && nanoseconds % 10 == 0; nanoseconds /= 10)
        places--;
    if (nanoseconds != 0)
        append_number(out, nanoseconds, places, '.');
}

void append_date_or_timestamp(StringInfo out, const ValueType& type, Value value, bool is_for_json) {
    if (const int infinity = infinity_of(type, value)) {
        append(out, infinity > 0 ? "infinity" : "-infinity");
        return;
    }
    bool is_bc = false;
    if (type.logical == Logical::date) {
        is_bc = append_day(out, value.number());
    } else {
        const Moment moment = moment_of(type, value);
        const int64 day = divide_downwards(moment.seconds, SECS_PER_DAY);
        is_bc = append_day(out, day);
        append(out, is_for_json ? "T" : " ");
        append_clock(out, moment.seconds - day * SECS_PER_DAY, moment.nanoseconds);
        if (type.zone != Zone::local)
            append(out, is_for_json ? "+00:00" : "+00");
    }
    if (is_bc)
        append(out, " BC");
}

void append_time(StringInfo out, const ValueType& type, Value value) {
    // No time of day is negative, and its type will say so.
    if (value.number() < 0)
        append(out, "-");
    const Moment moment =
        moment_of(type, {value.number() < 0 ? std::min<uint64>(0 - value.word, INT64_MAX) : value.word, 0});
    append_clock(out, moment.seconds, moment.nanoseconds);
    if (type.zone == Zone::utc)
        append(out, "+00");
}

void append_interval(StringInfo out, const char* bytes) {
    const auto milliseconds = digits::load<uint32>(bytes + 8);
    appendStringInfo(out, "%u mons %u days ", digits::load<uint32>(bytes), digits::load<uint32>(bytes + 4));
    append_clock(out, milliseconds / 1000, milliseconds % 1000 * 1'000'000);
}

void append_uuid(StringInfo out, std::string_view bytes) {
    for (std::size_t size : {4, 2, 2, 2, 6}) {
        append_hex(out, bytes.substr(0, size));
        bytes.remove_prefix(size);
        append(out, bytes.empty() ? "" : "-");
    }
}

// Null if it is absent or null.
const Part* member_named(const Part& group, std::string_view name) {
    for (const Part* member = &group + 1; member != group.next(); member = member->next()) {
        if (member->node->name == name)
            return member->is_null ? nullptr : member;
    }
    return nullptr;
}

std::string_view bytes_in(const Schema& schema, const Part* part) {
    const bool has_bytes =
        part != nullptr && part->node->shape == Shape::value && schema.type_of(*part->node).is_by_reference();
    return has_bytes ? part->value().bytes() : "";
}

} // namespace

bool append_text(StringInfo out, const ValueType& type, Value value) {
    const int start = out->len;
    switch (type.logical) {
    case Logical::boolean:
        append(out, value.word != 0 ? "true" : "false");
        break;
    case Logical::integer:
        if (type.is_signed && value.number() < 0)
            append_number(out, 0 - value.word, 1, '-');
        else
            append_number(out, unsigned_of(type, value));
        break;
    case Logical::floating:
        append_with(out, DOUBLE_SHORTEST_DECIMAL_LEN, [&, number = double_of(type, value)](char* text) {
            return type.bits == 64 ? double_to_shortest_decimal_bufn(number, text)
                                   : float_to_shortest_decimal_bufn(static_cast<float>(number), text);
        });
        break;
    case Logical::decimal:
        append_with(out, max_decimal_text, [&](char* text) { return write_decimal(type, value, text); });
        return out->len > start;
    case Logical::date:
    case Logical::timestamp:
        append_date_or_timestamp(out, type, value, false);
        break;
    case Logical::time:
    case Logical::duration:
        append_time(out, type, value);
        break;
    case Logical::interval:
        append_interval(out, value.data());
        break;
    case Logical::uuid:
        append_uuid(out, value.bytes());
        break;
    case Logical::string:
    case Logical::json:
        append(out, value.bytes());
        break;
    default:
        append(out, "\\x");
        append_hex(out, value.bytes());
    }
    return true;
}

void raise_long_decimal() {
    ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
            errmsg("decimal has more than %d digits", max_decimal_digits));
    pg_unreachable();
}

void JsonWriter::write_bytes(std::string_view bytes) {
    append(out_, "\"\\\\x");
    append_hex(out_, bytes);
    append(out_, "\"");
}

void JsonWriter::write_string(std::string_view text) {
    const int size = static_cast<int>(text.size());
    if (purpose_ == Purpose::reject && pg_encoding_verifymbstr(PG_UTF8, text.data(), size) != size) {
        write_bytes(text);
        return;
    }
    append(out_, "\"");
    while (!text.empty()) {
        const char* special = std::find_if(text.begin(), text.end(), [](unsigned char byte) {
            return byte < ' ' || byte == '"' || byte == '\\';
        });
        append(out_, {text.begin(), special});
        if (special == text.end())
            break;
        appendStringInfo(out_, *special < ' ' ? "\\u%04x" : "\\%c", *special);
        text = {special + 1, text.end()};
    }
    append(out_, "\"");
}

void JsonWriter::write_name(std::string_view name, bool is_first) {
    append(out_, is_first ? "" : ",");
    write_string(name);
    append(out_, ":");
}

void JsonWriter::write(const ValueType& type, Value value) {
    const Logical logical = type.logical;
    if (logical == Logical::json && purpose_ == Purpose::load) {
        // What is no document could still make the whole look like one.
        const std::string_view document = from_utf8(value.bytes());
        DirectFunctionCall1(json_in, CStringGetDatum(pnstrdup(document.data(), document.size())));
        append(out_, value.bytes());
    } else if (is_string(type)) {
        write_string(value.bytes());
    } else if (logical == Logical::bytes || logical == Logical::binary) {
        write_bytes(value.bytes());
    } else if (logical == Logical::boolean || logical == Logical::integer || logical == Logical::decimal ||
               (logical == Logical::floating && std::isfinite(double_of(type, value)))) {
        if (!append_text(out_, type, value))
            purpose_ == Purpose::load ? raise_long_decimal() : write_bytes(value.bytes());
    } else {
        append(out_, "\"");
        if (logical == Logical::timestamp)
            append_date_or_timestamp(out_, type, value, true);
        else
            append_text(out_, type, value);
        append(out_, "\"");
    }
}

void JsonWriter::write(const Schema& schema, const Part& part) {
    CHECK_FOR_INTERRUPTS();
    if (part.is_null) {
        append(out_, "null");
        return;
    }
    if (part.node->shape == Shape::value) {
        write(schema.type_of(*part.node), part.value());
        return;
    }
    if (part.node->shape == Shape::variant) {
        const int start = out_->len;
        if (write_shredded(schema, part, bytes_in(schema, member_named(part, "metadata"))))
            return;
        if (purpose_ == Purpose::load)
            ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                    errmsg("variant is malformed, or is nested too deeply"));
        out_->len = start;
    }
    write_group(schema, part);
}

void JsonWriter::write_group(const Schema& schema, const Part& part) {
    const Shape shape = part.node->shape;
    append(out_, shape == Shape::list ? "[" : "{");
    for (const Part* member = &part + 1; member != part.next(); member = member->next()) {
        append(out_, member == &part + 1 ? "" : ",");
        if (shape == Shape::map) {
            write_key(schema, *member);
            member = member->next();
        } else if (shape != Shape::list) {
            write_name(member->node->name, true);
        }
        write(schema, *member);
    }
    append(out_, shape == Shape::list ? "]" : "}");
}

// A key that is no string in JSON is put in one.
void JsonWriter::write_key(const Schema& schema, const Part& key) {
    const int start = out_->len;
    write(schema, key);
    if (out_->data[start] == '"') {
        append(out_, ":");
        return;
    }
    const char* text = pstrdup(out_->data + start);
    out_->len = start;
    write_name(text, true);
}

// A writer may keep any part of a variant in columns of their own types, beside the encoded rest.
bool JsonWriter::write_shredded(const Schema& schema, const Part& group, std::string_view metadata) {
    const Part* encoded = member_named(group, "value");
    const Part* typed = member_named(group, "typed_value");
    const std::string_view rest = bytes_in(schema, encoded);
    std::size_t budget = rest.size();
    if (typed == nullptr && encoded == nullptr) {
        append(out_, "null");
        return true;
    }
    if (typed == nullptr)
        return write_variant(rest, metadata, budget);
    const Shape shape = typed->node->shape;
    if (shape != Shape::structure && encoded != nullptr)
        return false;
    if (shape != Shape::structure && shape != Shape::list) {
        write(schema, *typed);
        return true;
    }

    bool is_first = true;
    append(out_, shape == Shape::list ? "[" : "{");
    for (const Part* member = typed + 1; member != typed->next(); member = member->next()) {
        if (member->node->shape != Shape::structure)
            return false;
        if (shape == Shape::list)
            append(out_, is_first ? "" : ",");
        else if (member_named(*member, "value") != nullptr || member_named(*member, "typed_value") != nullptr)
            write_name(member->node->name, is_first);
        else
            continue;
        is_first = false;
        if (!write_shredded(schema, *member, metadata))
            return false;
    }
    if (encoded != nullptr && !write_variant(rest, metadata, budget, is_first))
        return false;
    append(out_, shape == Shape::list ? "]" : "}");
    return true;
}

// Elements that overlap could make a huge text, so each takes one of the "budget". With "as_members", the
// members go into an object that has been begun, and it says whether that is still empty.
bool JsonWriter::write_variant(std::string_view bytes, std::string_view metadata, std::size_t& budget,
                               std::optional<bool> as_members) {
    Variant variant;
    if (stack_is_too_deep() || budget-- == 0 || !variant.parse(bytes))
        return false;
    const bool is_object = variant.kind() == Variant::Kind::object;
    if (as_members && !is_object)
        return false;
    if (!is_object && variant.kind() != Variant::Kind::array) {
        variant.kind() == Variant::Kind::null ? append(out_, "null") : write(variant.type(), variant.value());
        return true;
    }
    append(out_, as_members ? "" : is_object ? "{" : "[");
    for (uint32 i = 0; i < variant.size(); i++) {
        CHECK_FOR_INTERRUPTS();
        append(out_, i == 0 && as_members.value_or(true) ? "" : ",");
        if (std::string_view name; is_object) {
            if (!variant.name(i, metadata, name))
                return false;
            write_name(name, true);
        }
        if (!write_variant(variant.element(i), metadata, budget))
            return false;
    }
    append(out_, as_members ? "" : is_object ? "}" : "]");
    return true;
}

} // namespace parallel_copy::parquet
