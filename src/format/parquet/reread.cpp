// The rules are those of the Converter, which the type of the column as it is now decides.
#include "format/parquet/reread.hpp"

#include "format/json/json_errors.hpp"
#include "format/json/json_fields.hpp"
#include "format/parquet/parquet_file.hpp"
#include "format/text/raw_text.hpp"
#include "model/casts.hpp"
#include "pure/json/syntax.hpp"
#include "server/printable.hpp"

extern "C" {
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
}

namespace parallel_copy::parquet {
namespace {

// A reject has such a document as a string, which cannot be told from the others around it.
constexpr std::string_view holds_documents = "group with json";

const char* kind_of(const ValueType& type) {
    switch (type.logical) {
    case Logical::string:
        return "string";
    case Logical::json:
        return "json";
    case Logical::bytes:
        return type.length == 16 ? "16 bytes" : "bytes";
    case Logical::floating:
        return type.bits < 64 ? "real" : "";
    case Logical::time:
        return "time";
    case Logical::timestamp:
        return type.zone == Zone::utc     ? "timestamptz"
               : type.zone == Zone::local ? "timestamp"
                                          : "any timestamp";
    default:
        return "";
    }
}

const char* kind_of(const Schema& schema, const Node& field) {
    const Node* node = &field;
    while (node->shape == Shape::list)
        node = node->children.data();
    if (node->shape == Shape::value)
        return kind_of(schema.type_of(*node));
    const bool has_json =
        std::ranges::any_of(schema.leaves.subspan(node->first_leaf, node->end_leaf - node->first_leaf),
                            [](const Leaf& leaf) { return leaf.type.logical == Logical::json; });
    return has_json ? holds_documents.data() : "";
}

const char* string_in(const json::Value& value) {
    Unescaper unescaper(false);
    Array<char> text;
    if (!unescaper.append(value.contents(), text))
        unescaper.raise();
    text.push('\0');
    return text.data();
}

// The bytes that the string spells in hexadecimal, if it does.
std::optional<std::string_view> bytes_in(std::string_view text) {
    if (!text.starts_with("\\x") || text.size() % 2 != 0 ||
        text.find_first_not_of("0123456789abcdef", 2) != std::string_view::npos)
        return std::nullopt;
    char* bytes = make_span<char>(text.size() / 2).data();
    return std::string_view(bytes, hex_decode(text.data() + 2, text.size() - 2, bytes));
}

class Rewriter {
public:
    Rewriter(StringInfo out, std::string_view kind, Oid column_type)
        : out_(out), kind_(kind), is_array_(OidIsValid(get_element_type(getBaseType(column_type)))),
          type_(getBaseType(is_array_ ? get_element_type(getBaseType(column_type)) : column_type)) {}

    void write_field(const json::Value& value) {
        if (kind_ == holds_documents && value.is_nested())
            ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                    errmsg("a Parquet group that holds JSON cannot be loaded again"));
        // A string for an array is the text of all of it.
        if (is_array_ && !value.is_nested())
            type_ = TEXTOID;
        write(value, !is_array_ ? 0 : is_json_type(type_) ? 1 : MAXDIM, false);
    }

private:
    void append(std::string_view text) {
        appendBinaryStringInfo(out_, text.data(), static_cast<int>(text.size()));
    }

    // A list that is no dimension of an array becomes a document.
    void write(const json::Value& value, int dimensions, bool is_in_document) {
        if (value.kind == json::Kind::array) {
            check_stack_depth();
            const char* separator = "";
            append("[");
            for (json::Items items(value.text); items.next();) {
                append(std::exchange(separator, ","));
                write(items.value(), dimensions - 1, dimensions <= 0);
            }
            append("]");
        } else if (value.kind == json::Kind::string && (kind_ == "string" || kind_ == "json")) {
            write_text(string_in(value), is_in_document);
        } else if (value.kind == json::Kind::string && !is_in_document) {
            write_other(string_in(value));
        } else if (value.is_number() && kind_ == "real" && type_ == FLOAT8OID && !is_in_document) {
            const char* text = pnstrdup(value.text.data(), value.text.size());
            append(double_to_shortest_decimal(
                DatumGetFloat4(DirectFunctionCall1(float4in, CStringGetDatum(text)))));
        } else {
            append(value.text);
        }
    }

    // A reject has a string that is no valid UTF-8 as its bytes.
    void write_text(const char* text, bool is_in_document) {
        std::optional<std::string_view> bytes = bytes_in(text);
        if (bytes && pg_verify_mbstr(PG_UTF8, bytes->data(), static_cast<int>(bytes->size()), true))
            bytes.reset();
        if (type_ != BYTEAOID || is_in_document) {
            write_string(bytes ? from_utf8(*bytes) : text,
                         is_in_document ? kind_ == "json" : is_json_type(type_));
            return;
        }
        const std::string_view utf8 =
            bytes ? *bytes : pg_server_to_any(text, static_cast<int>(std::strlen(text)), PG_UTF8);
        char* hex = make_span<char>(2 * utf8.size() + 1).data();
        hex_encode(utf8.data(), utf8.size(), hex);
        escape_json(out_, psprintf("\\x%s", hex));
    }

    void write_string(std::string_view text, bool is_document) {
        const std::span<char> padded = make_span<char>(text.size() + input_padding);
        text = {padded.data(), text.copy(padded.data(), text.size())};
        if (!is_document) {
            escape_json(out_, text.data());
            return;
        }
        check_json_row(text, false);
        // The JSON reader would store NULL.
        if (text[text.find_first_not_of(" \t\r\n")] == 'n')
            ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                    errmsg("a Parquet string that is JSON's null cannot be loaded again"));
        append(text);
    }

    void write_other(const char* text) {
        const std::optional<std::string_view> bytes =
            kind_.ends_with("bytes") ? bytes_in(text) : std::nullopt;
        if (bytes && kind_ == "16 bytes" && type_ == UUIDOID)
            escape_json(out_, text + 2);
        else if (bytes && type_ != BYTEAOID && assignment_cast(BYTEAOID, type_, -1) == nullptr)
            write_string(from_utf8(*bytes), is_json_type(type_));
        else if (kind_.find("timestamp") != std::string_view::npos && !is_json_type(type_))
            escape_json(out_, respell_timestamp(text));
        else if (kind_ == "time" && type_ != TIMETZOID && std::string_view(text).ends_with("+00"))
            escape_json(out_, pnstrdup(text, std::strlen(text) - 3));
        else
            escape_json(out_, text);
    }

    // The input function of a type without a zone would drop the offset, where the cast converts.
    const char* respell_timestamp(const char* text) const {
        const bool is_local_type = type_ == TIMESTAMPOID || type_ == DATEOID || type_ == TIMEOID;
        if ((kind_ == "timestamptz" && is_local_type) || (kind_ != "timestamp" && type_ == TIMETZOID))
            text = JsonEncodeDateTime(nullptr,
                                      DirectFunctionCall3(timestamptz_in, CStringGetDatum(text),
                                                          ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)),
                                      TIMESTAMPTZOID, nullptr);
        const std::string_view iso = text;
        char* spelt = pnstrdup(text, iso.size() - (iso.ends_with("+00:00") ? 3 : 0));
        if (const std::size_t mark = iso.find('T'); mark > 0 && mark < iso.find(':') && mark < iso.size() &&
                                                    iso[mark - 1] >= '0' && iso[mark - 1] <= '9')
            spelt[mark] = ' ';
        return spelt;
    }

    StringInfo out_;
    std::string_view kind_;
    bool is_array_;
    Oid type_; // Of an element, if it is an array.
};

const char* rewritten(const json::Value& value, const char* kind, Oid type) {
    StringInfo text = makeStringInfo();
    Rewriter(text, kind, type).write_field(value);
    return text->data;
}

void append_member(StringInfo out, const char* key, const char* value) {
    appendStringInfoChar(out, out->len == 0 ? '{' : ',');
    escape_json(out, key);
    appendStringInfo(out, ":%s", value);
}

// One key serves all the operands of a field, and its column too if the JSON reader takes their names for
// one.
void append_field(StringInfo out, const SourceField& field, const json::Value& value, Oid table,
                  const Assignments& assignments) {
    const char* shared = nullptr;
    auto share = [&](Oid type) {
        const char* text = rewritten(value, field.kind, type);
        if (shared != nullptr && std::strcmp(shared, text) != 0)
            ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                    errmsg("Parquet column \"%s\" is converted in two ways, and cannot be loaded again",
                           field.name));
        shared = text;
    };
    if (field.column[0] != '\0') {
        const AttrNumber attribute = get_attnum(table, field.column);
        if (attribute == InvalidAttrNumber)
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                    errmsg("column \"%s\" does not exist", field.column));
        share(get_atttype(table, attribute));
        if (pg_strcasecmp(field.column, field.operand) != 0)
            append_member(out, field.column, std::exchange(shared, nullptr));
    }
    for (const Operand& operand : assignments.operands) {
        if (std::strcmp(NameStr(operand.name), field.operand) == 0)
            share(operand.type);
    }
    if (shared != nullptr)
        append_member(out, field.operand, shared);
}

} // namespace

std::span<const SourceField> source_fields(const InputPlan& plan, std::size_t file, TupleDesc columns) {
    ParquetFile* opened = ParquetFile::open(plan, file, Extent::schema, CurrentMemoryContext);
    const Schema& schema = opened->schema();
    const std::span<const FieldPlan> fields = plan.fields_at(line_before_file(file));
    Array<SourceField> found;
    MemoryContext outer = MemoryContextSwitchTo(opened->memory());
    RawDecoder decoder(true);
    MemoryContextSwitchTo(outer);
    for (std::size_t i = 0; i < std::min(fields.size(), schema.fields.size()); i++) {
        if (fields[i].attribute == InvalidAttrNumber)
            continue;
        const std::string_view name = decoder.decode(schema.fields[i].name, {PG_UTF8});
        const int index = fields[i].attribute - 1;
        const char* column = index < columns->natts ? NameStr(TupleDescAttr(columns, index)->attname) : "";
        const char* operand = "";
        plan.assignments.each_use_of(fields[i], [&](AttrNumber use) {
            if (plan.assignments.is_operand(use))
                operand = NameStr(plan.assignments.operand(use).name);
        });
        found.push({printable(name), pstrdup(column), pstrdup(operand), kind_of(schema, schema.fields[i])});
    }
    opened->close();
    return found.span();
}

std::string_view as_record(std::string_view row, std::span<const SourceField> fields, Oid table,
                           const Assignments& assignments) {
    const std::span<char> padded = make_span<char>(row.size() + input_padding);
    char* end = padded.data() + row.copy(padded.data(), row.find_last_not_of(" \t\r\n") + 1);
    row = {json::skip_spaces(padded.data(), end), end};
    check_json_row(row, true);

    StringInfo out = makeStringInfo();
    const std::span<bool> is_used = make_span<bool>(fields.size());
    for (json::Items items(row); items.next();) {
        CHECK_FOR_INTERRUPTS();
        // Fields that were matched by position may share a name.
        const char* key = string_in(items.key());
        std::size_t i = 0;
        while (i < fields.size() && (is_used[i] || std::strcmp(fields[i].name, key) != 0))
            i++;
        if (i == fields.size()) {
            const AttrNumber attribute = get_attnum(table, key);
            append_member(
                out, key,
                rewritten(items.value(), "",
                          attribute != InvalidAttrNumber ? get_atttype(table, attribute) : TEXTOID));
            continue;
        }
        is_used[i] = true;
        append_field(out, fields[i], items.value(), table, assignments);
    }
    appendStringInfoString(out, out->len == 0 ? "{}" : "}");
    return {out->data, static_cast<std::size_t>(out->len)};
}

} // namespace parallel_copy::parquet
