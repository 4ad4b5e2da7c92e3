#include "command/options.hpp"

#include "model/line_number.hpp"
#include "model/settings.hpp"
#include "server/versions/common.hpp"

#include <charconv>

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
}

namespace parallel_copy {
namespace {

class Option {
public:
    Option(ParseState* parse, DefElem* element) : parse_(parse), element_(element) {}

    std::string_view name() const { return element_->defname; }
    bool has_value() const { return element_->arg != nullptr; }
    bool says(const char* word) const { return pg_strcasecmp(text().data(), word) == 0; }
    bool boolean() const { return defGetBoolean(element_); }

    // Returns whether it is the second word.
    bool choice(const char* first, const char* second) const {
        if (!says(first) && !says(second))
            refuse(psprintf("\"%s\" or \"%s\"", first, second));
        return says(second);
    }

    int64 integer(int64 most, const char* alternative = "") const {
        int64 number = -1;
        std::string_view digits = text();
        auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
        if (error != std::errc() || end != digits.end() || number < 0 || number > most)
            refuse(psprintf("%san integer between 0 and " INT64_FORMAT, alternative, most));
        return number;
    }

    const char* string(const char* wanted) const {
        if (text().empty())
            refuse(wanted);
        return text().data();
    }

    List* column_names() const {
        if (has_value() && IsA(element_->arg, List))
            return castNode(List, element_->arg);
        return lappend(NIL, makeString(pstrdup(string("a list of column names"))));
    }

    // One character that cannot be part of a number.
    std::string_view separator(std::size_t most_bytes, const char* wanted) const {
        std::string_view value = text();
        bool is_one = value.size() <= most_bytes && pg_mbstrlen(value.data()) == 1;
        if (!is_one || value.find_first_of("0123456789+-eE\r\n") != std::string_view::npos)
            refuse(psprintf("%s that is no digit, sign or exponent", wanted));
        return value;
    }

    [[noreturn]] void refuse(const char* wanted) const {
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("COPY option \"%s\" requires %s", element_->defname, wanted),
                parser_errposition(parse_, element_->location));
        pg_unreachable();
    }

private:
    // A C string.
    std::string_view text() const {
        return !has_value() || IsA(element_->arg, List) ? "" : defGetString(element_);
    }

    ParseState* parse_;
    DefElem* element_;
};

// What an option means for stock COPY.
enum class Effect : uint8 { servers_own, as_stock, reads_text, handles_rows };

Effect beyond_stock_if(bool condition) {
    return condition ? Effect::reads_text : Effect::as_stock;
}

Effect read_input_option(const Option& option, Request& request) {
    ReadingOptions& reading = request.reading;
    std::string_view name = option.name();
    if (name == "dialect") {
        if (!option.says("auto"))
            option.refuse("\"auto\"");
        return beyond_stock_if(request.detects_dialect = true);
    }
    if (name == "skip_lines")
        return beyond_stock_if(reading.skip_lines.emplace(option.integer(line_before_file(1) - 1)) > 0);
    if (name == "extra_fields")
        return beyond_stock_if(reading.ignore_extra_fields = option.choice("error", "ignore"));
    if (name == "missing_fields")
        return beyond_stock_if(reading.pad_missing_fields = option.choice("error", "pad"));
    if (name == "trailing_delimiter")
        return beyond_stock_if(reading.trailing_delimiter.emplace(option.boolean()));
    if (name == "blank_lines")
        return beyond_stock_if(reading.skip_blank_lines.emplace(option.choice("keep", "skip")));
    if (name == "line_ends")
        return beyond_stock_if(reading.any_line_ends.emplace(option.choice("strict", "any")));
    if (name == "invalid_bytes")
        return beyond_stock_if(request.replaces_invalid_bytes = option.choice("error", "replace"));
    if (name == "decimal_separator")
        return beyond_stock_if(
            reading.decimal_separator.emplace(option.separator(1, "a one-byte character")[0]) != '.');
    if (name == "thousands_separator") {
        // The empty string tells "dialect auto" that there is none.
        bool none = option.has_value() && option.says("");
        reading.thousands_separator = none ? "" : option.separator(MAX_MULTIBYTE_CHAR_LEN, "one character");
        return beyond_stock_if(!none);
    }
    return Effect::servers_own;
}

bool asks_for_rejects(const Option& option) {
    return option.name() == "on_error" && option.says("reject");
}

Effect read_row_option(const Option& option, Request& request) {
    std::string_view name = option.name();
    if (name == "reject_table")
        request.rejects.table = option.string("the name of a table");
    else if (name == "reject_limit" && request.rejects.enabled) // PostgreSQL 18 has one for ON_ERROR ignore.
        request.rejects.limit = option.integer(INT64_MAX);
    else if (name == "on_conflict")
        request.on_conflict = option.choice("ignore", "update") ? OnConflict::update : OnConflict::ignore;
    else if (name == "conflict_key")
        request.conflict_key = option.column_names();
    else if (name != "on_error" || !request.rejects.enabled)
        return read_input_option(option, request);
    return Effect::handles_rows;
}

Effect read_option(const Option& option, Request& request) {
    if (option.name() == "parallel") {
        request.workers = !option.has_value() || option.says("auto")
                              ? Request::automatic
                              : static_cast<int>(option.integer(settings::max_workers, "\"auto\" or "));
        return Effect::as_stock;
    }
    if (option.name() == "header" && option.says("by_name")) {
        request.reading.header = HeaderUse::by_name;
        request.server_options = lappend(request.server_options, makeDefElem(pstrdup("header"), nullptr, -1));
        return Effect::reads_text;
    }
    return read_row_option(option, request);
}

[[noreturn]] void raise_contradiction(const char* message) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg_internal("%s", message));
    pg_unreachable();
}

} // namespace

void read_options(ParseState* parse, List* options, Request& request) {
    Array<std::string_view> seen;
    const char* text_option = nullptr;
    ListCell* cell = nullptr;
    foreach (cell, options)
        request.rejects.enabled |= asks_for_rejects({parse, lfirst_node(DefElem, cell)});
    foreach (cell, options) {
        auto* element = lfirst_node(DefElem, cell);
        Option option(parse, element);
        Effect effect = read_option(option, request);
        if (effect == Effect::servers_own) {
            request.server_options = lappend(request.server_options, element);
            continue;
        }
        if (std::find(seen.begin(), seen.end(), option.name()) != seen.end())
            errorConflictingDefElem(element, parse);
        seen.push(option.name());
        if (effect != Effect::as_stock && request.own_option == nullptr)
            request.own_option = element->defname;
        if (effect == Effect::reads_text)
            text_option = element->defname;
    }
    if (request.rejects.table != nullptr && !request.rejects.enabled)
        raise_contradiction("COPY option \"reject_table\" requires on_error reject");
    if (versions::major < 18 && request.server_option("reject_limit") != nullptr &&
        request.server_option("on_error") == nullptr)
        raise_contradiction("COPY option \"reject_limit\" requires on_error reject");
    if (request.conflict_key != NIL && request.on_conflict == OnConflict::none)
        raise_contradiction("COPY option \"conflict_key\" requires on_conflict");
    if (text_option != nullptr && !request.format().traits.has_text_rows)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot specify \"%s\" in BINARY mode", text_option));
}

void check_options(const Request& request) {
    const ReadingOptions& reading = request.reading;
    char decimal = reading.decimal_separator.value_or('.');
    if (reading.thousands_separator == std::string_view(&decimal, 1))
        raise_contradiction(psprintf("the decimal and thousands separators cannot both be \"%c\"", decimal));
}

} // namespace parallel_copy
