#include "pure/infer/delimited.hpp"
#include "pure/sniff/inquiry.hpp"

#include <map>

#include "pure/base/no_server.hpp"

namespace parallel_copy::infer {
namespace {

using namespace sniff;

constexpr std::size_t rows_to_try = 200;

// The rows of one reading, from the first that is as wide as most.
struct Candidate {
    Dialect dialect;
    std::vector<Row> rows;
    std::size_t even_rows = 0;
    std::uint64_t last_title = 0; // The line of the row that was passed over last, if any.

    // A part of a long delimiter splits the rows as evenly, but leaves fields empty or marks in them.
    auto rank() const {
        const Row& header = rows[0];
        return std::tuple(even_rows, header.count_filled(), dialect.long_delimiter.size());
    }
};

Candidate read_with(const Sample& sample, const ReadingOptions& given, std::string_view delimiter) {
    Candidate candidate{plain_dialect(given, delimiter)};
    RowReader reader(sample.text, sample.is_whole_input, candidate.dialect);
    reader.skip_lines(given.skip_lines.value_or(announced_delimiter(sample.text) != '\0' ? 1 : 0));
    std::vector<Row>& rows = candidate.rows = reader.peek_filled(rows_to_try);

    std::map<std::size_t, std::size_t> rows_by_width;
    std::size_t width = 1;
    for (const Row& row : rows) {
        const std::size_t count = row.cells.size() > 1 ? ++rows_by_width[row.cells.size()] : 0;
        if (count > 0 && count >= candidate.even_rows) {
            candidate.even_rows = count;
            width = row.cells.size();
        }
    }
    // The header may lack the rows' trailing delimiter, and a title may have been padded with delimiters.
    const auto is_full = [width](const Row& row) {
        return (row.cells.size() >= width || (row.cells.size() + 1 == width && width > 2)) &&
               2 * row.count_filled() >= width && !row.text.starts_with("# ") &&
               (row.count_filled() > 1 || row.cells[0].value.empty() || width == 1);
    };
    if (const auto header = std::ranges::find_if(rows, is_full);
        header != rows.end() && header != rows.begin() && !given.skip_lines) {
        candidate.last_title = std::prev(header)->line;
        rows.erase(rows.begin(), header);
    }
    return candidate;
}

Candidate choose_candidate(const Sample& sample, const ReadingOptions& given) {
    const char announced = announced_delimiter(sample.text);
    if (given.delimiter || announced != '\0')
        return read_with(sample, given,
                         given.delimiter ? given.delimiter->view() : std::string_view(&announced, 1));
    std::optional<Candidate> best;
    for (const std::string_view delimiter : delimiter_candidates(sample.text, given)) {
        Candidate candidate = read_with(sample, given, delimiter);
        if (!candidate.rows.empty() && (!best || candidate.rank() > best->rank()))
            best = std::move(candidate);
    }
    return best ? std::move(*best) : Candidate{};
}

// Names are words, and one of them stands above figures or is what columns are often called.
bool looks_like_header(const Row& row, std::span<const Row> below) {
    bool has_sign = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
        const std::string_view name = row.cells[i].value;
        std::size_t figures = 0;
        std::size_t filled = 0;
        for (const Row& other : below) {
            const std::string_view value = i < other.cells.size() ? other.cells[i].value : "";
            if (!name.empty() && value == name && other.text != row.text)
                return false;
            filled += value.empty() ? 0 : 1;
            figures += is_figure(value) ? 1 : 0;
        }
        if (!name.empty() && !is_wordy(name))
            return false;
        has_sign |=
            (!name.empty() && !is_figure(name) && 2 * figures > filled) ||
            is_one_of(name.substr(name.find_last_of(" _") + 1), {"id", "name", "code", "date", "type"});
    }
    return has_sign;
}

std::string remedy_for(const Candidate& found, const ReadingOptions& given) {
    if (found.last_title == 0)
        return "If it is a header, give header by_name. If it is data, list the new table's columns and give "
               "HEADER false.";
    const auto options_for = [&](std::uint64_t line) {
        return "skip_lines " + std::to_string(line - 1) + (given.header ? "" : ", header by_name");
    };
    return "If it is the header, give " + options_for(found.rows[0].line) + ". If " +
           line_name(found.last_title) + " is, give " + options_for(found.last_title) + ".";
}

} // namespace

Detection detect_with_header(const Sample& sample, const ReadingOptions& given) {
    const Candidate found = choose_candidate(sample, given);
    if (found.rows.empty())
        return detect_dialect(sample, {}, given, {});

    const Row& header = found.rows[0];
    std::vector<TargetColumn> columns;
    for (std::size_t i = 0; i < header.used_width(); ++i) {
        if (!is_unnamed(header.cells[i].value) ||
            given.header.value_or(HeaderUse::by_name) != HeaderUse::by_name)
            columns.push_back({header.cells[i].value, ColumnKind::text});
    }
    ReadingOptions known = given;
    known.delimiter = Token(found.dialect.whole_delimiter());
    known.header = given.header.value_or(HeaderUse::by_name);
    Detection detection = detect_dialect(sample, columns, known, {});
    // The load meets any other problem again, and knows the types by then.
    detection.problem = {};
    // That there is a header does not say that it is this row, and not one that was taken for a title.
    const bool is_certain = given.header && (given.header == HeaderUse::none || found.last_title == 0);
    if (!is_certain && !looks_like_header(header, std::span(found.rows).subspan(1)))
        detection.problem = {"cannot tell whether " + line_name(header.line) + " is a header",
                             cite(header.line, header.text) + ", which may be names or values.",
                             remedy_for(found, given), header.line};
    return detection;
}

} // namespace parallel_copy::infer
