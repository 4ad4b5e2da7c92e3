#include "format/text/hints.hpp"

#include "format/text/column_kinds.hpp"
#include "model/assignments.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/sniff/diagnose.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

// Only the message still has the bytes.
const char* hint_for_encoding(const ErrorData& error) {
    const char* bytes = std::strstr(error.message, "0x");
    if (bytes == nullptr)
        return nullptr;
    // Replacing the bytes would lose the characters that they stand for, so that is advised only for NUL.
    if (std::string_view(bytes).starts_with("0x00"))
        return "NUL bytes may mean UTF-16 without a byte-order mark, which must be converted first. "
               "If they only pad values, give invalid_bytes replace.";
    bool is_bad_utf8 = error.sqlerrcode == ERRCODE_CHARACTER_NOT_IN_REPERTOIRE &&
                       std::strstr(error.message, "\"UTF8\"") != nullptr;
    // This byte starts the usual mark of UTF-16, and is what a broken character of UTF-16 becomes.
    if (is_bad_utf8 && std::string_view(bytes).starts_with("0xff"))
        return "The input may be UTF-16 that is damaged, as by psql's \\copy, or whose mark ENCODING "
               "overrides. For another encoding, give ENCODING.";
    if (is_bad_utf8)
        return "If the input is in Windows-1252 or Latin-1, give ENCODING 'WIN1252' or ENCODING 'LATIN1'.";
    return "The input may be in another encoding: give ENCODING.";
}

bool is_stray_line_end(const ErrorData& error) {
    return says(error, "unquoted carriage return found in data") ||
           says(error, "unquoted newline found in data") ||
           says(error, "literal carriage return found in data") ||
           says(error, "literal newline found in data");
}

std::optional<RowFault> fault_of(const ErrorData& error, const ErrorPosition& position) {
    if (position.column != nullptr)
        return position.value ? RowFault::bad_value : RowFault::null_value;
    if (error.sqlerrcode == ERRCODE_NOT_NULL_VIOLATION && error.column_name != nullptr)
        return RowFault::null_value;
    if (is_open_quote(error))
        return RowFault::open_quote;
    if (says(error, "extra data after last expected column"))
        return RowFault::too_many_fields;
    if (error.message_id != nullptr && std::string_view(error.message_id) == "missing data for column \"%s\"")
        return RowFault::too_few_fields;
    return std::nullopt;
}

const char* hint_for_row(const ErrorData& error, const InputPlan& plan, Relation target,
                         const ErrorPosition& position) {
    std::optional<RowFault> fault = fault_of(error, position);
    if (!fault || !position.row)
        return nullptr;

    FailedRow row;
    row.fault = *fault;
    row.text = *position.row;
    // Quoted LFs in a file's first row do not count as lines.
    row.last_line =
        std::max<uint64>(line_in_file(position.line), plan.skip_lines + count_line_ends(row.text) + 1);
    row.is_first_row = row.text.data() == position.first_row;
    row.has_header = plan.header != Header::none;
    row.columns = describe_columns(reading_columns(plan, target), plan.fields_at(position.line));
    row.value = position.value.value_or("");
    if (*fault == RowFault::bad_value || *fault == RowFault::null_value) {
        std::string_view name = position.column != nullptr ? position.column : error.column_name;
        row.column = std::find_if(row.columns.begin(), row.columns.end(),
                                  [&](const TargetColumn& column) { return column.name == name; }) -
                     row.columns.begin();
        if (row.column == row.columns.size())
            return nullptr;
    }

    const bool follows_date_style = !plan.checks.dialect_is_guessed && plan.spelling.date_format.empty() &&
                                    plan.spelling.timestamp_format.empty();
    const Separators& separators = plan.spelling.separators;
    Sentence hint =
        diagnose(row, {plan.dialect, follows_date_style ? std::optional(current_date_order()) : std::nullopt,
                       separators.decimal, separators.thousands(), plan.spelling.null_words});
    return hint ? pstrdup(hint.c_str()) : nullptr;
}

bool may_get_hint(int sqlstate, const InputPlan& plan) {
    return plan.gives_hints && (ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_DATA_EXCEPTION ||
                                sqlstate == ERRCODE_NOT_NULL_VIOLATION);
}

} // namespace

void add_hint(ErrorData& error, const InputPlan& plan, Relation target, const ErrorPosition& position) {
    if (!may_get_hint(error.sqlerrcode, plan) || position.assigned != nullptr)
        return;
    const char* hint = nullptr;
    // With a row in hand, the bytes came from an escape or a function.
    if (error.sqlerrcode == ERRCODE_CHARACTER_NOT_IN_REPERTOIRE ||
        error.sqlerrcode == ERRCODE_UNTRANSLATABLE_CHARACTER)
        hint = position.row ? nullptr : hint_for_encoding(error);
    else if (is_stray_line_end(error))
        hint = "If the input mixes styles of line end, give line_ends mixed.";
    else
        hint = hint_for_row(error, plan, target, position);

    if (hint != nullptr)
        error.hint = error.hint != nullptr ? psprintf("%s %s", error.hint, hint) : pstrdup(hint);
}

void with_hints(const InputPlan& plan, Relation target, const ErrorPosition& position, Action action,
                std::optional<Action> find_position) {
    MemoryContext context = CurrentMemoryContext;
    PG_TRY();
    action();
    PG_CATCH();
    {
        if (!may_get_hint(geterrcode(), plan))
            PG_RE_THROW();
        MemoryContextSwitchTo(context);
        ErrorData* error = CopyErrorData();
        FlushErrorState();
        if (find_position)
            (*find_position)();
        add_hint(*error, plan, target, position);
        ReThrowError(error);
    }
    PG_END_TRY();
}

} // namespace parallel_copy
