#include "format/json/json_errors.hpp"

#include "model/error_position.hpp"
#include "server/errors.hpp"

extern "C" {
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

const char* wording_of(json::Problem problem) {
    using json::Problem;
    switch (problem) {
    case Problem::ends_early:
        return "the document ends unexpectedly";
    case Problem::bad_escape:
        return "a string has an unknown escape";
    case Problem::control_character:
        return "a string has a control character that is not escaped";
    case Problem::expected_key:
        return "expected a key in double quotes";
    case Problem::expected_colon:
        return "expected \":\"";
    case Problem::expected_object_end:
        return "expected \",\" or \"}\"";
    case Problem::expected_array_end:
        return "expected \",\" or \"]\"";
    case Problem::expected_nothing:
        return "there is more after the document";
    default:
        return "expected a value";
    }
}

[[noreturn]] void raise_syntax(std::string_view row, json::Checked checked) {
    if (checked.problem == json::Problem::too_deep)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("JSON is nested more than %zu levels deep", json::max_depth));
    const std::string_view before = row.substr(0, checked.offset);
    const std::string_view rest = row.substr(checked.offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const char* place =
        psprintf("character %d", pg_mbstrlen_with_len(line.data(), static_cast<int>(line.size())) + 1);
    if (line.size() < before.size())
        place = psprintf("line %d, %s", static_cast<int>(std::ranges::count(before, '\n')) + 1, place);
    const bool is_pythons =
        rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("-Infinity");
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("invalid JSON: %s", wording_of(checked.problem)),
            rest.empty() ? 0
                         : errdetail("At %s of the document: %s", place,
                                     shorten_for_display(rest.substr(0, rest.find_first_of("\r\n")))),
            is_pythons ? errhint("JSON has no such number. Write it as a string, or as null.") : 0);
    pg_unreachable();
}

} // namespace

void check_json_row(std::string_view row, bool is_record) {
    if (row.empty())
        raise_bad_format("invalid JSON: a comma in the outer array has no element beside it");
    if (const json::Checked checked = json::check_document(row); checked.problem != json::Problem::none)
        raise_syntax(row, checked);
    if (is_record && row[0] != '{')
        raise_bad_format("JSON document is not an object",
                         "To load each document whole into a json or jsonb column, give records false.");
}

void raise_unwritten(Written::Kind kind, const ValueWriter& writer, Oid type) {
    if (kind == Written::Kind::bad_escape)
        writer.unescaper.raise();
    if (kind == Written::Kind::bare_count)
        ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
                errmsg("a number needs a format to be read as type %s", format_type_be(type)),
                errhint("For seconds or milliseconds since 1970, give date_format or timestamp_format as "
                        "'epoch' or 'epoch_ms'."));
    ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("JSON value does not have the shape of type %s", format_type_be(type)),
            errdetail("It must be an array of at most %d dimensions, with all elements at one depth and no "
                      "empty array within%s.",
                      MAXDIM, Array_nulls ? "" : ", and without null as array_nulls is off"));
    pg_unreachable();
}

void raise_misspelt(std::string_view text, Oid type, bool is_date) {
    ereport(ERROR, errcode(is_date ? ERRCODE_INVALID_DATETIME_FORMAT : ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("invalid input syntax for type %s: \"%s\"", format_type_be(getBaseType(type)),
                   pnstrdup(text.data(), text.size())));
    pg_unreachable();
}

} // namespace parallel_copy
