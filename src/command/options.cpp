#include "command/options.hpp"

#include "command/option.hpp"
#include "command/pg_parquet.hpp"
#include "model/line_number.hpp"
#include "model/settings.hpp"
#include "pure/base/known_options.hpp"
#include "pure/scan/kernels/table.hpp"
#include "server/copy_options.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

constexpr int64 max_footer_rows = 100000;

// The formats for which an option makes sense.
using Formats = unsigned;

constexpr Formats only(FormatId format) {
    return 1U << static_cast<unsigned>(format);
}

constexpr Formats delimited = only(FormatId::text) | only(FormatId::csv);
constexpr Formats textual = delimited | only(FormatId::json);
constexpr Formats with_names = textual | only(FormatId::parquet);
constexpr Formats any_format = with_names | only(FormatId::binary);

struct Requirement {
    const char* wording = nullptr;
    bool (*is_met)(const Request&) = nullptr;
};

struct Declaration {
    std::string_view name;
    Formats formats;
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

bool read_reject_limit(Option option, Request& request) {
    request.rejects.share = option.percentage();
    if (!request.rejects.share)
        request.rejects.limit = option.integer(INT64_MAX, "a percentage or ");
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
    {"parallel", any_format, read_workers},
    {"format", any_format,
     [](Option o, Request& r) { r.own_format = &o.format(); return true; }, {},
     [](Option o, const Request&) { return o.format().is_own(); }},
    {"records", only(FormatId::json),
     [](Option o, Request& r) { r.whole_documents = !o.boolean(); return true; }},
    {"match_by", only(FormatId::parquet),
     [](Option o, Request& r) { r.matches_by_position = o.choice("name", "position"); return true; }},
    {"create_table", with_names,
     [](Option o, Request& r) { return r.creates_table = o.boolean(); }},
    {"load_history", any_format,
     [](Option o, Request& r) { r.history_table = o.string("the name of a table"); return true; }},
    {"force", any_format,
     [](Option o, Request& r) { return r.reloads_changed_files = o.boolean(); },
     {"load_history", [](const Request& r) { return r.history_table != nullptr; }}},
    {"if_no_files", any_format,
     [](Option o, Request& r) { return r.accepts_no_files = o.choice("error", "ignore"); }},
    {"advance_sequences", any_format,
     [](Option o, Request& r) { return r.advances_sequences.emplace(o.boolean()); }},

    {"set", any_format,
     [](Option o, Request& r) { r.assignments = o.string("a string of assignments"); return true; },
     {"a table that exists, and so no create_table", [](const Request& r) { return !r.creates_table; }}},
    {"fields", with_names,
     [](Option o, Request& r) { r.field_names = o.column_names(); return true; },
     {"fields in a known order, and so no header by_name or create_table",
      [](const Request& r) { return !r.creates_table && r.reading.header != HeaderUse::by_name; }}},
    {"dialect", with_names,
     [](Option o, Request& r) { return r.detects_dialect = o.word("auto"); }},
    {"header", delimited, read_header, {},
     [](Option o, const Request&) { return o.says("by_name"); }},
    {"skip_lines", delimited,
     [](Option o, Request& r) { return (r.reading.skip_lines = o.integer(line_before_file(1) - 1)) != 0U; }},
    {"extra_fields", with_names,
     [](Option o, Request& r) { return r.reading.ignore_extra_fields = o.choice("error", "ignore"); }},
    {"missing_fields", delimited,
     [](Option o, Request& r) { return r.reading.pad_missing_fields = o.choice("error", "pad"); }},
    {"trailing_delimiter", delimited,
     [](Option o, Request& r) { return r.reading.trailing_delimiter.emplace(o.boolean()); }},
    {"blank_lines", delimited,
     [](Option o, Request& r) { return r.reading.skip_blank_lines.emplace(o.choice("keep", "skip")); }},
    {"line_ends", delimited, read_line_ends},
    {"skip_footer", delimited,
     [](Option o, Request& r) { return (r.reading.skip_footer = o.integer(max_footer_rows)) != 0U; }},
    {"comment", delimited, read_comment},
    {"delimiter", delimited, read_long_delimiter, {},
     [](Option o, const Request&) { return o.is_longer_than_a_byte(); }},
    {"stray_quotes", delimited,
     [](Option o, Request& r) { return r.reading.keep_stray_quotes.emplace(o.choice("drop", "keep")); }},
    {"trim", textual,
     [](Option o, Request& r) { return r.reading.trim.emplace(o.boolean()); }},
    {"null_if", textual,
     [](Option o, Request& r) { r.reading.null_words = o.markers(); return true; }},
    {"invalid_bytes", textual,
     [](Option o, Request& r) { return r.replaces_invalid_bytes = o.choice("error", "replace"); }},
    {"decimal_separator", textual,
     [](Option o, Request& r) { r.reading.decimal_separator = o.one_byte_separator(); return true; }},
    {"thousands_separator", textual, read_thousands_separator},
    {"formatted_numbers", textual,
     [](Option o, Request& r) { return r.reading.formatted_numbers.emplace(o.boolean()); }},
    {"date_format", textual,
     [](Option o, Request& r) { r.reading.date_format = o.date_template(); return true; }},
    {"timestamp_format", textual,
     [](Option o, Request& r) { r.reading.timestamp_format = o.date_template(); return true; }},

    {"on_error", any_format,
     [](Option, Request&) { return true; }, {}, with_rejects},
    {"reject_table", any_format,
     [](Option o, Request& r) { r.rejects.table = o.string("the name of a table"); return true; },
     {"on_error reject", [](const Request& r) { return r.rejects.enabled; }}},
    {"reject_limit", any_format, read_reject_limit,
     {"on_error reject", may_limit_rejects}, with_rejects},
    {"on_conflict", any_format, read_on_conflict},
    {"conflict_key", any_format,
     [](Option o, Request& r) { r.conflict_key = o.column_names(); return true; },
     {"on_conflict", [](const Request& r) { return r.on_conflict != OnConflict::none; }}},
    {"update_columns", any_format,
     [](Option o, Request& r) { r.update_columns = o.column_names(); return true; },
     {"on_conflict update", [](const Request& r) { return r.on_conflict == OnConflict::update; }}},
    {"skip_unchanged", any_format,
     [](Option o, Request& r) { return r.skips_unchanged = o.boolean(); },
     {"on_conflict update", [](const Request& r) { return r.on_conflict == OnConflict::update; }}},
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

// That extension has these two options as well.
bool is_for_pg_parquet(Option option) {
    return (option.name() == "match_by" || (option.name() == "format" && option.says("parquet"))) &&
           pg_parquet::is_enabled();
}

[[noreturn]] void raise_contradiction(const char* message) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg_internal("%s", message));
    pg_unreachable();
}

[[noreturn]] void raise_wrong_format(std::string_view option, const Format& format) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            format.id == FormatId::binary ? errmsg("cannot specify \"%s\" in BINARY mode", option.data())
                                          : errmsg("COPY option \"%s\" cannot be used with format %s",
                                                   option.data(), format.name.data()));
    pg_unreachable();
}

// Of the server's options. The others describe its own formats.
bool suits_own_format(std::string_view option, const Format& format) {
    return option == "freeze" || option == "reject_limit" ||
           (option == "encoding" && format.id == FormatId::json);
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
        if (asks_for_rejects(option) || (declaration_of(option, {}) != nullptr && !is_for_pg_parquet(option)))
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
        if (is_beyond_stock && declared->formats != any_format)
            request.format_options = lappend(request.format_options, element);
    }
    if (DefElem* second = request.own_format != nullptr ? request.server_option("format") : nullptr)
        errorConflictingDefElem(second, parse);
    check_requirements(options, request);
    // The input may yet show another format.
    if (!request.leaves_format_open())
        check_options_of_format(request);
}

const char* option_unsuited_to(const Format& format, const Request& request) {
    ListCell* cell = nullptr;
    foreach (cell, request.format_options) {
        Option option(nullptr, lfirst_node(DefElem, cell));
        if ((declaration_of(option, request)->formats & only(format.id)) == 0)
            return option.name().data();
    }
    foreach (cell, format.is_own() ? request.server_options : NIL) {
        Option option(nullptr, lfirst_node(DefElem, cell));
        const bool skips_rows = option.name() == "on_error" && option.says("ignore");
        if (skips_rows ||
            (is_known_server_option(option.name(), "") && !suits_own_format(option.name(), format)))
            return option.name().data();
    }
    return nullptr;
}

void check_options_of_format(const Request& request) {
    if (const char* option = option_unsuited_to(request.format(), request))
        raise_wrong_format(option, request.format());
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
