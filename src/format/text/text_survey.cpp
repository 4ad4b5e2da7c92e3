#include "format/text/text_survey.hpp"

#include "format/text/headers.hpp"
#include "format/text/sample.hpp"
#include "format/text/text_window.hpp"
#include "format/text/verifier.hpp"
#include "pure/infer/delimited.hpp"
#include "pure/sniff/inquiry.hpp"
#include "server/errors.hpp"

#include <numeric>

namespace parallel_copy {
namespace {

constexpr std::size_t sample_size = std::size_t{1024} * 1024;

class TextSurvey {
public:
    explicit TextSurvey(const SurveyContext& context)
        : context_(context),
          is_by_name_(
              context.given.header.value_or(context.detects_dialect ? HeaderUse::by_name : HeaderUse::none) ==
              HeaderUse::by_name) {}

    void read_file(InputFile& file);
    std::span<const NewColumn> columns() const;

private:
    static constexpr std::size_t no_column = SIZE_MAX;

    std::array<std::string_view, 2> detect(InputFile& file, InputPlan& plan) const;
    infer::RowRules rules_for(const InputPlan& plan) const;
    std::span<const std::size_t> match_by_name(std::span<const std::string_view> names);
    std::span<const std::size_t> match_by_position(std::span<const std::string_view> names);

    const SurveyContext& context_;
    bool is_by_name_;
    NewColumns columns_;
    Array<infer::Type> types_;
};

// Returns the lines that head the data.
std::array<std::string_view, 2> TextSurvey::detect(InputFile& file, InputPlan& plan) const {
    ReadingOptions given = context_.given;
    file.skip_lines(given.skip_lines.value_or(0));
    given.skip_lines = given.skip_lines ? std::optional<uint64>(0) : std::nullopt;
    const FileSample sample(file, sample_size, InvalidBytes::replace);
    const Detection found = infer::detect_with_header({sample.text(), sample.is_whole_file()}, given);
    if (found.problem) {
        file.check_for_damage();
        raise_problem(found.problem);
    }

    const ReadingOptions& chosen = found.options;
    plan.dialect = sniff::plain_dialect(chosen, chosen.delimiter.value_or(Token(",")).view());
    plan.dialect.keeps_stray_quotes &= plan.dialect.format == FormatId::csv;
    plan.dialect.any_line_ends = true;
    plan.skip_lines = chosen.skip_lines.value_or(0);
    plan.header = chosen.header == HeaderUse::none ? Header::none : Header::skip;
    plan.tolerance.skip_blank_lines = chosen.skip_blank_lines.value_or(false);
    return found.heading;
}

infer::RowRules TextSurvey::rules_for(const InputPlan& plan) const {
    infer::RowRules rules{.dialect = plan.dialect,
                          .conventions = conventions_of(context_),
                          .null_marker = {plan.null_marker.data(), plan.null_marker.size()},
                          .null_words = plan.spelling.null_words,
                          .footer_rows = plan.skip_footer,
                          .skips_blank_lines = plan.tolerance.skip_blank_lines,
                          .takes_short_rows = plan.tolerance.pad_missing_fields,
                          .takes_long_rows = plan.tolerance.ignore_extra_fields};
    // Between other delimiters, 1,2 is as likely to be a list.
    rules.conventions.may_have_decimal_comma = plan.dialect.delimiter == ';';
    if (plan.has_default_marker)
        rules.default_marker = {plan.default_marker.data(), plan.default_marker.size()};
    return rules;
}

// The load drops a field without a name if it is worthless, and else refuses it.
std::span<const std::size_t> TextSurvey::match_by_name(std::span<const std::string_view> names) {
    while (!names.empty() && names.back().empty())
        names = names.first(names.size() - 1);
    Array<std::string_view> named;
    for (const std::string_view name : names) {
        if (!sniff::is_unnamed(name))
            named.push(name);
    }
    const std::size_t* found = columns_.find_or_add(named.span()).data();
    Array<std::size_t> numbers;
    for (const std::string_view name : names)
        numbers.push(sniff::is_unnamed(name) ? no_column : *found++);
    return numbers.span();
}

std::span<const std::size_t> TextSurvey::match_by_position(std::span<const std::string_view> names) {
    const std::size_t listed = context_.listed_columns;
    const bool may_trail = context_.plan.tolerance.trailing_delimiter || context_.detects_dialect;
    if (may_trail && names.size() > 1 && names.back().empty())
        names = names.first(names.size() - 1);
    if (columns_.all().empty()) {
        for (std::size_t i = 0; i < (listed > 0 ? listed : names.size()); i++)
            columns_.add(listed > 0 ? "" : names[i]);
    }
    if (listed == 0 && !names.empty() && !std::ranges::equal(names, columns_.all(), {}, {}, &NewColumn::name))
        raise_bad_format("the files differ in their header", "Give header by_name.");

    const std::span<std::size_t> numbers = make_span<std::size_t>(columns_.all().size());
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

void TextSurvey::read_file(InputFile& file) {
    if (file.is_parquet())
        raise_bad_format("the files of the pattern differ in their format");
    InputPlan plan = context_.plan;
    const auto headings = context_.detects_dialect ? detect(file, plan) : std::array<std::string_view, 2>();
    infer::RowRules rules = rules_for(plan);
    rules.headings = headings;
    skip_to_first_row(file, plan);

    bool has_header = plan.header != Header::none;
    const Array<std::string_view> names = has_header ? read_header(file, plan) : Array<std::string_view>();
    std::ranges::transform(names, names.begin(), without_spaces);
    const std::span<const std::size_t> numbers =
        is_by_name_ ? match_by_name(names.span()) : match_by_position(names.span());
    // With one column, the name may well be a value too.
    if (numbers.size() == 1)
        rules.headings[0] = {};

    const std::span<infer::Type> found = make_span<infer::Type>(numbers.size());
    TextWindow window(file);
    for (std::size_t done = 0; window.advance(done); has_header &= done == 0)
        done = infer::survey_rows(window.text(), window.is_last(), has_header, rules, found);

    while (types_.size() < columns_.all().size())
        types_.push(infer::Type::nothing);
    for (std::size_t i = 0; i < numbers.size(); i++) {
        if (numbers[i] != no_column)
            types_[numbers[i]] = infer::widen(types_[numbers[i]], found[i]);
    }
}

std::span<const NewColumn> TextSurvey::columns() const {
    for (std::size_t i = 0; i < types_.size(); i++)
        columns_.all()[i].type = type_for(types_[i]);
    return columns_.all();
}

} // namespace

std::span<const NewColumn> survey_text(const SurveyContext& context) {
    TextSurvey survey(context);
    context.input.read_each_file([&](InputFile& file) { survey.read_file(file); });
    return survey.columns();
}

} // namespace parallel_copy
