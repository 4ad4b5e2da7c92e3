#include "command/detection.hpp"

#include "format/text/column_kinds.hpp"
#include "format/text/sample.hpp"
#include "format/text/verifier.hpp"
#include "model/assignments.hpp"
#include "server/session_settings.hpp"

extern "C" {
#include "utils/builtins.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t first_sample_size = std::size_t{1024} * 1024;
constexpr std::size_t later_sample_size = std::size_t{64} * 1024;
// A stream cannot be read twice, so what may settle a question has to be in its sample.
constexpr std::size_t largest_sample_size = std::size_t{64} * 1024 * 1024;
// More lines than this could fill the sample.
constexpr uint64 most_lines_skipped_in_sample = 100;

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

void require_alike(bool same, const char* what) {
    if (!same)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("the files of the pattern differ in their %s", what),
                errhint("Give the option that suits them all, or load each kind by itself."));
}

// One set of options reads all files. What one file needs and another merely does not show is taken up.
void reconcile(ReadingOptions& chosen, const ReadingOptions& next) {
    auto take_up = [&](auto& mine, const auto& theirs, const char* what) {
        require_alike(!mine || !theirs || mine == theirs, what);
        mine = mine ? mine : theirs;
    };
    require_alike(chosen.delimiter == next.delimiter, "delimiter");
    require_alike(chosen.format == next.format, "format");
    require_alike(chosen.skip_lines.value_or(0) == next.skip_lines.value_or(0), "title lines");
    require_alike(chosen.header == next.header, "header");
    take_up(chosen.quote, next.quote, "quote");
    take_up(chosen.escape, next.escape, "escape");
    take_up(chosen.trim, next.trim, "spaces");
    take_up(chosen.trailing_delimiter, next.trailing_delimiter, "trailing delimiter");
    take_up(chosen.any_line_ends, next.any_line_ends, "line ends");
    take_up(chosen.decimal_separator, next.decimal_separator, "decimal separator");
}

Guesses guesses_of_connection() {
    return {.date_style = current_date_order(), .date_style_is_chosen = chooses_date_order()};
}

// A format that leaves no syntax to choose may still have dates and numbers in its strings.
Checks checks_of_strings(const Request& request) {
    Checks checks{.dialect_is_guessed = request.format().traits.has_text_rows,
                  .guesses = guesses_of_connection()};
    open_value_questions(request.reading, checks.guesses);
    return checks;
}

// Samples the files one by one.
class Sampler {
public:
    Sampler(Columns columns, Columns unlisted, const ReadingOptions& given)
        : columns_(columns), unlisted_(unlisted), given_(given) {}

    void add(InputFile& file, std::size_t number) {
        require_alike(!file.is_parquet(), "format");
        ReadingOptions given = given_;
        if (given.skip_lines > most_lines_skipped_in_sample) {
            file.skip_lines(given.skip_lines.value_or(0));
            given.skip_lines = 0;
        }
        for (std::size_t size = has_text_ ? later_sample_size : first_sample_size;; size *= 4) {
            // The load meets invalid bytes again.
            FileSample sample(file, size, InvalidBytes::replace);
            Detection found = detect_dialect(
                {sample.text(), sample.is_whole_file(), static_cast<uint32>(number), unlisted_}, columns_,
                given, guesses_);
            if (found.problem) {
                file.check_for_damage();
                raise_problem(found.problem);
            }
            if (sample.is_whole_file() || file.source().size() || file.source().is_member() ||
                size >= largest_sample_size || !found.guesses.findings.unproved()) {
                if (!has_text_ || !sample.text().empty())
                    take(found, sample.text());
                return;
            }
        }
    }

    const ReadingOptions& chosen() const { return chosen_; }

    Checks checks() const {
        Checks checks{.dialect_is_guessed = true,
                      .looks_for_footer = !given_.skip_footer,
                      .guesses = guesses_,
                      .headings = headings_.span()};
        // The readers meet these values again, and may find better. Only a decimal point they take for
        // granted.
        for (Question question :
             {Question::has_escapes, Question::has_decimal_comma, Question::has_day_first}) {
            checks.guesses.findings.forget(question, Support::assumed);
            if (question != Question::has_decimal_comma || guesses_.is_comma_usual)
                checks.guesses.findings.forget(question, Support::presumed);
        }
        Array<AttrNumber> summed;
        for (const TargetColumn& column : columns_) {
            if (checks.looks_for_footer && (is_numeric(column.kind) || (column.kind == ColumnKind::text &&
                                                                        figure_columns_[column.attribute])))
                summed.push(column.attribute);
        }
        checks.summed = summed.span();
        return checks;
    }

private:
    void take(Detection& found, std::string_view text) {
        if (given_.skip_lines)
            found.options.skip_lines = given_.skip_lines;
        insist_on_quoting(text, found.options);
        if (std::exchange(has_text_, has_text_ || !text.empty()))
            reconcile(chosen_, found.options);
        else
            chosen_ = found.options;
        if (!given_.header && chosen_.header == HeaderUse::skip && columns_.size() > 1 && !headings_.empty())
            require_alike(found.heading[0] == headings_.data(), "header");
        found.guesses.doubts_hash_lines |= guesses_.doubts_hash_lines;
        guesses_ = found.guesses;
        figure_columns_ |= found.figure_columns;

        // With one column, the name may well be a value too. Files that were joined keep their byte-order
        // marks.
        if (const std::string_view header = found.heading[0]; columns_.size() > 1 && !header.empty()) {
            add_heading(header);
            add_heading(psprintf("\xEF\xBB\xBF%.*s", static_cast<int>(header.size()), header.data()));
            add_heading(with_other_quoting(header));
        }
        add_heading(found.heading[1]);
    }

    // Without quotes if it has any, or else with all its names in quotes.
    std::string_view with_other_quoting(std::string_view header) const {
        const char quote = chosen_.quote.value_or('"');
        const Token delimiter = chosen_.delimiter.value_or(Token(","));
        const std::string_view added(&quote, header.find(quote) == std::string_view::npos ? 1 : 0);
        Array<char> line;
        line.append(added);
        for (std::size_t size = 1; !header.empty(); header.remove_prefix(size)) {
            const bool is_delimiter = header.starts_with(delimiter.view());
            size = is_delimiter ? delimiter.size() : 1;
            for (std::string_view part :
                 {is_delimiter ? added : "", header.substr(0, header[0] == quote ? 0 : size),
                  is_delimiter ? added : ""})
                line.append(part);
        }
        line.append(added);
        return {line.data(), line.size()};
    }

    void add_heading(std::string_view line) {
        for (std::span<const char> rest = headings_.span(); !rest.empty() && !line.empty();)
            line = take_string(rest) == line ? "" : line;
        if (!line.empty())
            append_string(headings_, line);
    }

    Columns columns_;
    Columns unlisted_;
    ReadingOptions given_;
    ReadingOptions chosen_;
    Guesses guesses_ = guesses_of_connection();
    decltype(Detection::figure_columns) figure_columns_;
    Array<char> headings_;
    bool has_text_ = false;
};

// The choices, as they go into the request and as they would be written.
class Choices {
public:
    explicit Choices(Request& request) : request_(request) { initStringInfo(&text_); }

    void word(const char* name, const char* value) {
        appendStringInfo(&text_, "%s%s %s", text_.len > 0 ? ", " : "", name, value);
    }

    void characters(const char* name, std::string_view value) {
        const Sentence quoted = sniff::literal(value);
        word(name, quoted.c_str());
    }

    void server_word(const char* name, const char* value, const char* for_server) {
        if (request_.server_option(name) != nullptr)
            return;
        request_.add_server_option(name, for_server);
        word(name, value);
    }

    // The server gets only the first byte.
    void server_characters(const char* name, std::string_view value) {
        if (request_.server_option(name) != nullptr)
            return;
        request_.add_server_option(name, value.substr(0, 1));
        characters(name, value);
    }

    const char* text() const { return text_.len > 0 ? text_.data : "nothing"; }

private:
    Request& request_;
    StringInfoData text_;
};

// These read the sample alike without "dialect auto". With it, each value is read by what it shows.
void list_spellings(const ReadingOptions& given, const Guesses& guesses, Choices& choices) {
    const bool has_decimal_comma =
        guesses.findings.shown(Question::has_decimal_comma).value_or(given.decimal_separator == ',');
    const bool is_decimal_known =
        !guesses.is_open(Question::has_decimal_comma) ||
        guesses.findings.shown(Question::has_decimal_comma) ||
        guesses.findings.has({Question::has_decimal_comma, false, Support::presumed});
    if (!given.decimal_separator && has_decimal_comma)
        choices.characters("decimal_separator", ",");
    for (std::size_t i = 0; i < group_marks.size() && !given.thousands_separator; i++) {
        if (guesses.saw_group_mark[i] && group_marks[i] != (has_decimal_comma ? "," : ".") &&
            (is_decimal_known || i > 1)) {
            choices.characters("thousands_separator", group_marks[i]);
            break;
        }
    }
    if (!given.formatted_numbers && guesses.saw_formatted_number)
        choices.word("formatted_numbers", "true");
    if (std::optional<bool> has_day_first = guesses.findings.shown(Question::has_day_first);
        has_day_first && given.date_format.empty())
        choices.characters("date_format", *has_day_first ? "DD/MM/YYYY" : "MM/DD/YYYY");
}

void adopt(const ReadingOptions& chosen, const Guesses& guesses, Request& request) {
    const ReadingOptions& given = request.reading;
    Choices choices(request);
    const char* format = chosen.format == FormatId::text ? "text" : "csv";
    choices.server_word("format", format, format);
    choices.server_characters("delimiter", chosen.delimiter.value_or(Token(",")).view());
    if (chosen.quote && chosen.quote != '"')
        choices.server_characters("quote", {&*chosen.quote, 1});
    if (chosen.escape && chosen.escape != chosen.quote.value_or('"'))
        choices.server_characters("escape", {&*chosen.escape, 1});
    if (!given.keep_stray_quotes && chosen.keep_stray_quotes == true)
        choices.word("stray_quotes", "keep");
    if (!given.trim && chosen.trim == true)
        choices.word("trim", "true");
    if (!given.skip_lines && chosen.skip_lines > 0U)
        choices.word("skip_lines", psprintf(UINT64_FORMAT, uint64{*chosen.skip_lines}));
    const char* has_header = chosen.header.value_or(HeaderUse::none) == HeaderUse::none ? "false" : "true";
    choices.server_word("header", chosen.header == HeaderUse::by_name ? "by_name" : has_header, has_header);
    if (!given.trailing_delimiter && chosen.trailing_delimiter == true)
        choices.word("trailing_delimiter", "true");
    if (!given.skip_blank_lines && chosen.skip_blank_lines == true)
        choices.word("blank_lines", "skip");
    if (!given.any_line_ends && chosen.any_line_ends == true)
        choices.word("line_ends", "mixed");
    list_spellings(given, guesses, choices);

    request.reading = chosen;
    if (!chosen.decimal_separator && chosen.thousands_separator == ".")
        request.reading.decimal_separator = ',';
    ereport(NOTICE, errmsg("dialect auto chose: %s", choices.text()));
}

} // namespace

ReadingOptions given_options(const Request& request, const InputPlan& assumed) {
    auto gives = [&](const char* name) { return request.server_option(name) != nullptr; };
    ReadingOptions given = request.reading;
    if (gives("format") || gives("quote") || gives("escape") || gives("force_null") ||
        gives("force_not_null"))
        given.format = assumed.dialect.format;
    if (gives("delimiter"))
        given.delimiter = Token(assumed.dialect.whole_delimiter());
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

Request before_detection(Request request) {
    if (request.leaves_format_open())
        request.add_server_option("format", "csv");
    return request;
}

Checks choose_dialect(Relation target, const InputPlan& assumed, Input& input, Request& request) {
    if (request.format().is_own())
        return checks_of_strings(request);
    TupleDesc table = reading_columns(assumed, target);
    Array<FieldPlan> unlisted;
    for (int i = 0; i < RelationGetNumberOfAttributes(target); i++) {
        const auto attribute = static_cast<AttrNumber>(i + 1);
        if (!TupleDescAttr(table, i)->attisdropped &&
            (!assumed.reads(attribute) || assumed.assignments.assigns(attribute)))
            unlisted.push({attribute});
    }
    Sampler sampler(describe_columns(table, assumed.fields), describe_columns(table, unlisted.span()),
                    given_options(request, assumed));
    MemoryContext sample_memory = make_context("parallel_copy sample");
    input.look_at_each_file([&](InputFile& file, std::size_t number) {
        MemoryContext outer = MemoryContextSwitchTo(sample_memory);
        sampler.add(file, number);
        MemoryContextSwitchTo(outer);
        MemoryContextReset(sample_memory);
    });
    MemoryContextDelete(sample_memory);

    Checks checks = sampler.checks();
    checks.paths = input.paths();
    checks.given_encoding = input.opening().given_encoding;
    checks.client_encoding = input.opening().client_encoding;
    adopt(sampler.chosen(), checks.guesses, request);
    return checks;
}

} // namespace parallel_copy
