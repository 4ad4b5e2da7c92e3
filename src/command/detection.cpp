#include "command/detection.hpp"

#include "format/text/column_kinds.hpp"
#include "format/text/sample.hpp"

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t first_sample_size = std::size_t{1024} * 1024;
constexpr std::size_t later_sample_size = std::size_t{64} * 1024;
// More lines than this could fill the sample.
constexpr uint64 most_lines_skipped_in_sample = 100;

void add_server_option(Request& request, const char* name, std::string_view value) {
    auto* argument = reinterpret_cast<Node*>(makeString(pnstrdup(value.data(), value.size())));
    request.server_options =
        lappend(list_copy(request.server_options), makeDefElem(pstrdup(name), argument, -1));
}

// "assumed" is the plan for the statement's options, with CSV for the format if that is open.
ReadingOptions given_options(const Request& request, const InputPlan& assumed) {
    auto gives = [&](const char* name) { return request.server_option(name) != nullptr; };
    ReadingOptions given = request.reading;
    if (gives("format") || gives("quote") || gives("escape") || gives("force_null") ||
        gives("force_not_null"))
        given.format = assumed.dialect.format;
    if (gives("delimiter"))
        given.delimiter = assumed.dialect.delimiter;
    if (gives("quote"))
        given.quote = assumed.dialect.quote;
    if (gives("escape"))
        given.escape = assumed.dialect.escape;
    if (gives("null"))
        given.null_marker = std::string_view(assumed.null_marker.data(), assumed.null_marker.size());
    if (gives("header") && !given.header)
        given.header = assumed.header == Header::none ? HeaderUse::none : HeaderUse::skip;
    return given;
}

// Sets the default quote and escape where another would change the text, so that no other file can choose
// one.
void insist_on_quoting(std::string_view text, ReadingOptions& options) {
    auto has = [&](std::string_view piece) { return text.find(piece) != std::string_view::npos; };
    if (options.format != FormatId::csv || (!has("\"") && !has("'")))
        return;
    char quote = options.quote.emplace(options.quote.value_or('"'));
    std::array doubled{quote, quote};
    if (has({&quote, 1}) && (has("\\") || has({doubled.data(), doubled.size()})))
        options.escape = options.escape.value_or(quote);
}

// "earlier" is what the files before this one have shown.
ReadingOptions detect_in(InputFile& file, std::size_t size, std::span<const TargetColumn> columns,
                         ReadingOptions given, const ReadingOptions& earlier, bool& is_empty) {
    std::optional<uint64> lines = given.skip_lines;
    if (lines > most_lines_skipped_in_sample) {
        file.skip_lines(*lines);
        given.skip_lines = 0;
    }
    // The load meets invalid bytes again.
    FileSample sample(file, size, InvalidBytes::replace);
    is_empty = sample.text().empty();
    Sample start{sample.text(), sample.is_whole_file(), GetDatabaseEncoding() == PG_UTF8};
    Detection found = detect_dialect(start, columns, current_date_order(), given);
    if (found.problem && (earlier.decimal_separator || earlier.thousands_separator)) {
        given.decimal_separator = earlier.decimal_separator;
        given.thousands_separator = earlier.thousands_separator.value_or("");
        found = detect_dialect(start, columns, current_date_order(), given);
        found.options.thousands_separator = earlier.thousands_separator;
    }
    if (found.problem) {
        file.check_for_damage();
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg_internal("%s", found.problem.c_str()),
                found.detail ? errdetail_internal("%s", found.detail.c_str()) : 0,
                found.remedy ? errhint("%s", found.remedy.c_str()) : 0);
    }
    if (lines)
        found.options.skip_lines = lines;
    insist_on_quoting(start.text, found.options);
    return found.options;
}

// One set of options reads all files. What one file needs and another merely does not show is taken up.
void reconcile(ReadingOptions& chosen, const ReadingOptions& next) {
    auto require = [](bool same, const char* what) {
        if (!same)
            ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                    errmsg("the files of the pattern differ in their %s", what),
                    errhint("Give the option that suits them all, or load each kind by itself."));
    };
    auto take_up = [&](auto& mine, const auto& theirs, const char* what) {
        require(!mine || !theirs || mine == theirs, what);
        mine = mine ? mine : theirs;
    };
    require(chosen.delimiter == next.delimiter, "delimiter");
    require(chosen.format == next.format, "format");
    require(chosen.skip_lines.value_or(0) == next.skip_lines.value_or(0), "title lines");
    require(chosen.header == next.header, "header");
    take_up(chosen.quote, next.quote, "quote");
    take_up(chosen.escape, next.escape, "escape");
    take_up(chosen.trailing_delimiter, next.trailing_delimiter, "trailing delimiter");
    take_up(chosen.skip_blank_lines, next.skip_blank_lines, "blank lines");
    take_up(chosen.any_line_ends, next.any_line_ends, "line ends");
    take_up(chosen.decimal_separator, next.decimal_separator, "decimal separator");
    take_up(chosen.thousands_separator, next.thousands_separator, "thousands separator");
}

// The choices, as they go into the request and as they would be written.
class Choices {
public:
    explicit Choices(Request& request) : request_(request) { initStringInfo(&text_); }

    void word(const char* name, const char* value) {
        appendStringInfo(&text_, "%s%s %s", text_.len > 0 ? ", " : "", name, value);
    }

    void characters(const char* name, std::string_view value) {
        word(name, value == "\t" ? "E'\\t'" : quote_literal_cstr(pnstrdup(value.data(), value.size())));
    }

    void server_word(const char* name, const char* value, const char* for_server) {
        if (request_.server_option(name) != nullptr)
            return;
        add_server_option(request_, name, for_server);
        word(name, value);
    }

    void server_character(const char* name, std::optional<char> value) {
        if (!value || request_.server_option(name) != nullptr)
            return;
        add_server_option(request_, name, {&*value, 1});
        characters(name, {&*value, 1});
    }

    const char* text() const { return text_.len > 0 ? text_.data : "nothing"; }

private:
    Request& request_;
    StringInfoData text_;
};

void adopt(const ReadingOptions& chosen, Request& request) {
    const ReadingOptions& given = request.reading;
    Choices choices(request);
    const char* format = chosen.format == FormatId::text ? "text" : "csv";
    choices.server_word("format", format, format);
    choices.server_character("delimiter", chosen.delimiter);
    if (chosen.quote != '"')
        choices.server_character("quote", chosen.quote);
    if (chosen.escape != chosen.quote.value_or('"'))
        choices.server_character("escape", chosen.escape);
    if (!given.skip_lines && chosen.skip_lines > 0U)
        choices.word("skip_lines", psprintf(UINT64_FORMAT, uint64{*chosen.skip_lines}));
    const char* has_header = chosen.header.value_or(HeaderUse::none) == HeaderUse::none ? "false" : "true";
    choices.server_word("header", chosen.header == HeaderUse::by_name ? "by_name" : has_header, has_header);
    if (!given.trailing_delimiter && chosen.trailing_delimiter == true)
        choices.word("trailing_delimiter", "true");
    if (!given.skip_blank_lines && chosen.skip_blank_lines == true)
        choices.word("blank_lines", "skip");
    if (!given.any_line_ends && chosen.any_line_ends == true)
        choices.characters("line_ends", "any"); // A reserved word.
    if (!given.decimal_separator && chosen.decimal_separator == ',')
        choices.characters("decimal_separator", ",");
    if (!given.thousands_separator && chosen.thousands_separator)
        choices.characters("thousands_separator", *chosen.thousands_separator);

    request.reading = chosen;
    ereport(NOTICE, errmsg("dialect auto chose: %s", choices.text()));
}

} // namespace

Request before_detection(Request request) {
    if (request.detects_dialect && request.server_option("format") == nullptr)
        add_server_option(request, "format", "csv");
    return request;
}

void choose_dialect(Relation target, const InputPlan& assumed, Input& input, Request& request) {
    ReadingOptions given = given_options(request, assumed);
    std::span<const TargetColumn> described = describe_columns(target, assumed.fields);

    ReadingOptions chosen;
    bool has_evidence = false;
    MemoryContext sample_memory = make_context("parallel_copy sample");
    input.look_at_each_file([&](InputFile& file, std::size_t /*number*/) {
        MemoryContext outer = MemoryContextSwitchTo(sample_memory);
        bool is_empty = false;
        ReadingOptions found = detect_in(file, has_evidence ? later_sample_size : first_sample_size,
                                         described, given, chosen, is_empty);
        if (!has_evidence)
            chosen = found;
        else if (!is_empty)
            reconcile(chosen, found);
        has_evidence = has_evidence || !is_empty;
        MemoryContextSwitchTo(outer);
        MemoryContextReset(sample_memory);
    });
    MemoryContextDelete(sample_memory);
    adopt(chosen, request);
}

} // namespace parallel_copy
