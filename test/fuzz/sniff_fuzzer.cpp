// Detection must keep what is given, choose only what COPY allows, and read a clean table as it was written.
// No report may be cut within a character.
#include "pure/sniff/diagnose.hpp"
#include "pure/sniff/footer.hpp"
#include "unit/sniff_describe.hpp"

#include <cstdio>
#include <cstdlib>

namespace parallel_copy {
namespace {

constexpr std::array<std::string_view, 8> tables = {
    "a:t", "a:n", "a:i!", "a:t b:t", "a:i b:t", "a:t b:n c:d", "id:i name:t price:n", "a:b b:u c:s d:o"};
constexpr std::string_view delimiters = ",;\t|";

void require(bool holds, const char* invariant) {
    if (holds)
        return;
    std::fprintf(stderr, "violated: %s\n", invariant);
    std::abort();
}

// Valid UTF-8, in which every byte beyond ASCII has become a character of two.
std::string as_utf8(std::span<const std::uint8_t> bytes) {
    std::string text;
    for (const std::uint8_t byte : bytes) {
        if (byte >= 0x80)
            text += static_cast<char>(0xC0 | byte >> 6);
        text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
    }
    return text;
}

void check_sentence(const Sentence& sentence) {
    bool is_in_character = false;
    for (const char* at = sentence.c_str(); *at != '\0'; ++at) {
        require(is_in_character == ((*at & 0xC0) == 0x80), "characters are whole");
        is_in_character = (*at & 0xE0) == 0xC0;
    }
    require(!is_in_character, "the last character is whole");
}

void check_problem(const Problem& problem) {
    require(bool(problem) == bool(problem.remedy), "a problem has a remedy");
    for (const Sentence& sentence : {problem.message, problem.detail, problem.remedy})
        check_sentence(sentence);
}

ReadingOptions options_of(unsigned bits) {
    ReadingOptions given{.ignore_extra_fields = (bits & 1) != 0, .pad_missing_fields = (bits & 2) != 0};
    if ((bits & 4) != 0)
        given.format = (bits & 1) != 0 ? FormatId::text : FormatId::csv;
    if ((bits & 8) != 0)
        given.delimiter = Token(bits % 3 == 0 ? "~|~" : delimiters.substr(bits % 4, 1));
    if ((bits & 16) != 0)
        given.header = static_cast<HeaderUse>(bits % 3);
    if ((bits & 32) != 0)
        given.skip_lines = bits % 4;
    if ((bits & 64) != 0)
        given.decimal_separator = ",."[bits % 2];
    else if ((bits & 128) != 0)
        given.thousands_separator = std::string_view(",. '").substr(bits % 4, 1);
    return given;
}

void check_detection(const Sample& sample, std::span<const TargetColumn> columns, DateOrder order,
                     const ReadingOptions& given) {
    const Detection detection = detect_dialect(sample, columns, given, {.date_style = order});
    const ReadingOptions& chosen = detection.options;
    const auto keeps = [&](auto option) { return !(given.*option) || given.*option == chosen.*option; };
    require(keeps(&ReadingOptions::format) && keeps(&ReadingOptions::delimiter) &&
                keeps(&ReadingOptions::header) && keeps(&ReadingOptions::skip_lines) &&
                keeps(&ReadingOptions::decimal_separator) && keeps(&ReadingOptions::thousands_separator),
            "given options win");
    require(chosen.format && chosen.delimiter && chosen.header, "the basic options are set");
    require(chosen.format == FormatId::csv || (!chosen.quote && !chosen.escape), "only CSV has quotes");
    require(chosen.delimiter.value_or(Token(",")).view()[0] != chosen.quote.value_or('"'),
            "the quote is no delimiter");
    check_problem(detection.problem);
}

void check_values(std::string_view text) {
    std::string out(text.size() + iso_growth, '\0');
    const std::string_view pattern = text.substr(0, text.find('\n'));
    DateTemplate(pattern).write_iso(text.substr(std::min(pattern.size() + 1, text.size())), out.data());
    if (const std::optional<DateShape> date = date_shape(text))
        date->write_iso(DateOrder::dmy, out.data());
}

// Each line of the text becomes a quoted value between two numbers.
void check_clean_table(std::string_view text, char delimiter, bool has_header) {
    const std::string header = std::string("id") + delimiter + "note" + delimiter + "price\n";
    const std::string row_start = std::string{'7', delimiter, '"'};
    const std::string row_end = std::string{'"', delimiter} + "2.5\n";
    std::string input = (has_header ? header : "") + row_start;
    for (const char c : text)
        input += c == '\n' ? row_end + row_start : c == '"' ? "\"\"" : std::string(1, c);
    const std::string result = detected("id:i note:t price:n", input + row_end);
    // Under other quoting, or none, a value's own lines may be rows or a header with another delimiter.
    const bool has_lines_with_fields =
        text.find('\r') != std::string_view::npos && text.find_first_of(delimiters) != std::string_view::npos;
    // So may values that list the columns' names.
    const bool names_columns = text.find("note") != std::string_view::npos &&
                               text.find_first_of(delimiters) != std::string_view::npos;
    if (has_lines_with_fields || names_columns)
        return;
    require(result == sniff::literal(delimiter) + (has_header ? " by_name" : ""), result.c_str());
}

} // namespace
} // namespace parallel_copy

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    if (size < 3)
        return 0;
    const std::vector<TargetColumn> columns = columns_of(tables[data[0] % tables.size()]);
    const unsigned modes = data[1];
    const auto order = static_cast<DateOrder>(data[0] / tables.size() % 3);
    const char delimiter = delimiters[modes % 4];
    const bool flag = (modes & 4) != 0;
    const std::string text = as_utf8({data + 3, size - 3});

    check_detection({text, flag}, columns, order, options_of(data[2]));
    check_values(text);
    const sniff::RowReader rows(text, true, {FormatId::csv, delimiter});
    const std::vector<std::optional<double>> sums(columns.size(), data[2]);
    if (text.size() < 1000)
        check_problem(sniff::check_footer({rows, rows, columns, ',', sums, data[1]}));
    check_clean_table(text, delimiter, flag);
    const FailedRow row{.fault = static_cast<RowFault>(modes / 16 % 5),
                        .text = text,
                        .last_line = data[2],
                        .is_first_row = flag,
                        .has_header = data[0] >= 128,
                        .columns = columns,
                        .column = data[2] % columns.size(),
                        .value = std::string_view(text).substr(0, text.find(delimiter))};
    check_sentence(diagnose(row, {{modes >= 192 ? FormatId::text : FormatId::csv, delimiter}, order}));
    return 0;
}
