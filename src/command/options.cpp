#include "command/options.hpp"

#include "model/line_number.hpp"
#include "model/settings.hpp"
#include "pure/scan/kernels/table.hpp"
#include "server/copy_options.hpp"
#include "server/versions/common.hpp"

#include <charconv>

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
}

namespace parallel_copy {
namespace {

constexpr int64 max_footer_rows = 100000;

class Option {
public:
    Option(ParseState* parse, DefElem* element) : parse_(parse), element_(element) {}

    std::string_view name() const { return element_->defname; }
    bool has_value() const { return element_->arg != nullptr; }
    bool says(const char* word) const { return pg_strcasecmp(text().data(), word) == 0; }
    bool boolean() const { return defGetBoolean(element_); }

    // For an option that has only one value.
    bool word(const char* only) const {
        if (!says(only))
            refuse(psprintf("\"%s\"", only));
        return true;
    }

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

    Token token(const char* wanted) const {
        if (!has_value() || IsA(element_->arg, List) || text().size() > Token::capacity ||
            text().find_first_of("\r\n") != std::string_view::npos)
            refuse(psprintf("%s of up to %zu bytes, without a line end", wanted, Token::capacity));
        return Token(text());
    }
    bool is_longer_than_a_byte() const { return text().size() > 1; }

    std::span<const Marker> markers() const {
        constexpr int most_markers = 100;
        if (!has_value())
            refuse("a list of strings");
        Array<Marker> words;
        ListCell* cell = nullptr;
        foreach (cell, IsA(element_->arg, List) ? castNode(List, element_->arg)
                                                : lappend(NIL, makeString(defGetString(element_)))) {
            std::string_view word = strVal(lfirst(cell));
            if (word.size() > Marker::capacity || words.size() == most_markers)
                refuse(psprintf("up to %d strings of up to %zu bytes", most_markers, Marker::capacity));
            words.push(Marker(word));
        }
        return words.span();
    }

    std::string_view date_template() const {
        if (!DateTemplate(text()).is_valid())
            refuse("'epoch', 'epoch_ms' or a template with a year, in which other text than -./,':; is in "
                   "double quotes");
        return text();
    }

    // One character that cannot be part of a number.
    std::string_view separator(std::size_t most_bytes, const char* wanted) const {
        std::string_view value = text();
        bool is_one = value.size() <= most_bytes && pg_mbstrlen(value.data()) == 1;
        if (!is_one || value.find_first_of("0123456789+-eE\r\n") != std::string_view::npos)
            refuse(psprintf("%s that is no digit, sign or exponent", wanted));
        return value;
    }

    char one_byte_separator() const { return separator(1, "a one-byte character")[0]; }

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

// An option that reads text makes no sense for binary input.
enum Purpose : uint8 { chooses_workers, reads_text, handles_rows };

struct Requirement {
    const char* wording = nullptr;
    bool (*is_met)(const Request&) = nullptr;
};

struct Declaration {
    std::string_view name;
    Purpose purpose;
    // Puts the value in the request. Returns false if stock COPY does what it asks for anyway.
    bool (*read)(Option, Request&);
    // Holds for any statement that has the name, also where the option is left to the server.
    Requirement requirement = {};
    // For a name that the server has too.
    bool (*is_ours)(Option, const Request&) = nullptr;
};

bool is_ascii(std::string_view text) {
    return std::ranges::none_of(text, [](char byte) { return IS_HIGHBIT_SET(byte); });
}

bool read_workers(Option option, Request& request) {
    request.workers = !option.has_value() || option.says("auto")
                          ? Request::automatic
                          : static_cast<int>(option.integer(Settings::max_workers, "\"auto\" or "));
    return false;
}

bool read_header(Option /*option*/, Request& request) {
    request.reading.header = HeaderUse::by_name;
    request.server_options = lappend(request.server_options, makeDefElem(pstrdup("header"), nullptr, -1));
    return true;
}

// The server checks the first byte, as if that were all.
bool read_long_delimiter(Option option, Request& request) {
    std::string_view delimiter = request.reading.delimiter.emplace(option.token("a string")).view();
    // Elsewhere such bytes could match the end of one character and the start of the next.
    if (!is_ascii(delimiter) && GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1)
        option.refuse("ASCII characters in this database's encoding");
    request.add_server_option("delimiter", delimiter.substr(0, 1));
    return true;
}

// The empty string tells "dialect auto" that there are none. Comments above a header are skipped before
// conversion.
bool read_comment(Option option, Request& request) {
    std::string_view marker = request.reading.comment.emplace(option.token("a string")).view();
    if (!is_ascii(marker))
        option.refuse("ASCII characters");
    return !marker.empty();
}

// ANY is a reserved word, and needs quotes.
bool read_line_ends(Option option, Request& request) {
    return request.reading.any_line_ends.emplace(option.says("any") || option.choice("strict", "mixed"));
}

// The empty string tells "dialect auto" that there is none.
bool read_thousands_separator(Option option, Request& request) {
    bool none = option.has_value() && option.says("");
    request.reading.thousands_separator =
        none ? "" : option.separator(MAX_MULTIBYTE_CHAR_LEN, "one character");
    return !none;
}

bool read_on_conflict(Option option, Request& request) {
    request.on_conflict = option.choice("ignore", "update") ? OnConflict::update : OnConflict::ignore;
    return true;
}

bool with_rejects(Option /*option*/, const Request& request) {
    return request.rejects.enabled;
}

// PostgreSQL 18 has a limit of its own, for ON_ERROR ignore.
bool may_limit_rejects(const Request& request) {
    return request.rejects.enabled || versions::major >= 18 || request.server_option("on_error") != nullptr;
}

// clang-format off
constexpr Declaration declarations[] = {
    {"parallel", chooses_workers, read_workers},

    {"dialect", reads_text,
     [](Option o, Request& r) { return r.detects_dialect = o.word("auto"); }},
    {"header", reads_text, read_header, {},
     [](Option o, const Request&) { return o.says("by_name"); }},
    {"skip_lines", reads_text,
     [](Option o, Request& r) { return (r.reading.skip_lines = o.integer(line_before_file(1) - 1)) != 0U; }},
    {"extra_fields", reads_text,
     [](Option o, Request& r) { return r.reading.ignore_extra_fields = o.choice("error", "ignore"); }},
    {"missing_fields", reads_text,
     [](Option o, Request& r) { return r.reading.pad_missing_fields = o.choice("error", "pad"); }},
    {"trailing_delimiter", reads_text,
     [](Option o, Request& r) { return r.reading.trailing_delimiter.emplace(o.boolean()); }},
    {"blank_lines", reads_text,
     [](Option o, Request& r) { return r.reading.skip_blank_lines.emplace(o.choice("keep", "skip")); }},
    {"line_ends", reads_text, read_line_ends},
    {"skip_footer", reads_text,
     [](Option o, Request& r) { return (r.reading.skip_footer = o.integer(max_footer_rows)) != 0U; }},
    {"comment", reads_text, read_comment},
    {"delimiter", reads_text, read_long_delimiter, {},
     [](Option o, const Request&) { return o.is_longer_than_a_byte(); }},
    {"stray_quotes", reads_text,
     [](Option o, Request& r) { return r.reading.keep_stray_quotes.emplace(o.choice("drop", "keep")); }},
    {"trim", reads_text,
     [](Option o, Request& r) { return r.reading.trim.emplace(o.boolean()); }},
    {"null_if", reads_text,
     [](Option o, Request& r) { r.reading.null_words = o.markers(); return true; }},
    {"invalid_bytes", reads_text,
     [](Option o, Request& r) { return r.replaces_invalid_bytes = o.choice("error", "replace"); }},
    {"decimal_separator", reads_text,
     [](Option o, Request& r) { r.reading.decimal_separator = o.one_byte_separator(); return true; }},
    {"thousands_separator", reads_text, read_thousands_separator},
    {"formatted_numbers", reads_text,
     [](Option o, Request& r) { return r.reading.formatted_numbers.emplace(o.boolean()); }},
    {"date_format", reads_text,
     [](Option o, Request& r) { r.reading.date_format = o.date_template(); return true; }},
    {"timestamp_format", reads_text,
     [](Option o, Request& r) { r.reading.timestamp_format = o.date_template(); return true; }},

    {"on_error", handles_rows,
     [](Option, Request&) { return true; }, {}, with_rejects},
    {"reject_table", handles_rows,
     [](Option o, Request& r) { r.rejects.table = o.string("the name of a table"); return true; },
     {"on_error reject", [](const Request& r) { return r.rejects.enabled; }}},
    {"reject_limit", handles_rows,
     [](Option o, Request& r) { r.rejects.limit = o.integer(INT64_MAX); return true; },
     {"on_error reject", may_limit_rejects}, with_rejects},
    {"on_conflict", handles_rows, read_on_conflict},
    {"conflict_key", handles_rows,
     [](Option o, Request& r) { r.conflict_key = o.column_names(); return true; },
     {"on_conflict", [](const Request& r) { return r.on_conflict != OnConflict::none; }}},
};
// clang-format on

// Null if the option is left to the server.
const Declaration* declaration_of(Option option, const Request& request) {
    for (const Declaration& declared : declarations) {
        if (declared.name == option.name())
            return declared.is_ours == nullptr || declared.is_ours(option, request) ? &declared : nullptr;
    }
    return nullptr;
}

bool asks_for_rejects(Option option) {
    return option.name() == "on_error" && option.says("reject");
}

[[noreturn]] void raise_contradiction(const char* message) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg_internal("%s", message));
    pg_unreachable();
}

void check_requirements(List* options, const Request& request) {
    for (const Declaration& declared : declarations) {
        const Requirement& required = declared.requirement;
        if (required.is_met != nullptr && option_named(options, declared.name) != nullptr &&
            !required.is_met(request))
            raise_contradiction(
                psprintf("COPY option \"%s\" requires %s", declared.name.data(), required.wording));
    }
}

} // namespace

bool names_own_option(List* options) {
    ListCell* cell = nullptr;
    foreach (cell, options) {
        Option option(nullptr, lfirst_node(DefElem, cell));
        if (asks_for_rejects(option) || declaration_of(option, {}) != nullptr)
            return true;
    }
    return false;
}

void read_options(ParseState* parse, List* options, Request& request) {
    ListCell* cell = nullptr;
    // This decides whose the options before it are.
    foreach (cell, options)
        request.rejects.enabled |= asks_for_rejects({parse, lfirst_node(DefElem, cell)});

    std::array<bool, std::size(declarations)> seen{};
    const char* text_option = nullptr;
    foreach (cell, options) {
        auto* element = lfirst_node(DefElem, cell);
        Option option(parse, element);
        const Declaration* declared = declaration_of(option, request);
        if (declared == nullptr) {
            request.server_options = lappend(request.server_options, element);
            continue;
        }
        bool is_beyond_stock = declared->read(option, request);
        if (std::exchange(seen[declared - declarations], true))
            errorConflictingDefElem(element, parse);
        if (is_beyond_stock && request.own_option == nullptr)
            request.own_option = element->defname;
        if (is_beyond_stock && declared->purpose == reads_text)
            text_option = element->defname;
    }
    check_requirements(options, request);
    if (text_option != nullptr && !request.format().traits.has_text_rows)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot specify \"%s\" in BINARY mode", text_option));
}

void check_options(const InputPlan& plan) {
    const Separators& separators = plan.spelling.separators;
    if (separators.thousands() == std::string_view(&separators.decimal, 1))
        raise_contradiction(
            psprintf("the decimal and thousands separators cannot both be \"%c\"", separators.decimal));

    const Dialect& dialect = plan.dialect;
    const bool is_csv = dialect.format == FormatId::csv;
    const char special = is_csv ? dialect.quote : '\\';
    const std::string_view comment = dialect.comment.view();
    for (const auto& [name, text] :
         {std::pair("delimiter", dialect.long_delimiter.view()), {"comment", comment}}) {
        if (text.find(special) != std::string_view::npos)
            raise_contradiction(psprintf("COPY option \"%s\" cannot hold %s", name,
                                         is_csv ? "the quote" : "a backslash in text format"));
    }
    // Every row whose first field is empty would be a comment.
    if (!comment.empty() &&
        dialect.whole_delimiter().starts_with(comment.substr(0, dialect.whole_delimiter().size())))
        raise_contradiction("COPY option \"comment\" cannot begin like the delimiter");
    if (Sieve::is_needed(dialect) && quotes_with_line_end(dialect))
        raise_contradiction(
            "COPY options \"comment\" and \"stray_quotes\" cannot be used with a line end as the quote");
}

} // namespace parallel_copy
