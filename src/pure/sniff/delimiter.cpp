// Reads the first rows with each usual delimiter, and keeps the reading that suits the columns.
#include "pure/sniff/layout.hpp"
#include "pure/sniff/syntax.hpp"
#include "pure/sniff/values.hpp"

#include <algorithm>
#include <tuple>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t rows_to_try = 200;
constexpr std::size_t bytes_to_try = std::size_t{64} * 1024;

struct Trial {
    char delimiter = ',';
    std::size_t known_names = 0;
    std::size_t width = 0;
    bool has_header = false;
    bool is_numeric = false; // Of the first field.
    Evidence rows;
    std::size_t split = 0;     // Rows with several fields.
    std::size_t even = 0;      // Those with as many as the first row.
    std::size_t wide = 0;      // Those with the right number.
    std::size_t good = 0;      // Those whose values fit too.
    std::size_t cluttered = 0; // Rows with another delimiter left in their text.
    std::size_t single = 0;    // Rows with one field, which fits.

    // One name counts for little, as it may be a title or a value.
    std::size_t telling_names() const { return known_names >= 2 ? known_names : 0; }
    auto rank() const {
        return std::tuple(telling_names(), good, wide, width > 1 ? known_names : 0, has_header && width > 1,
                          even, split);
    }
    // Text does not have the same number of tabs in row after row.
    bool has_regular_tabs() const { return delimiter == '\t' && good >= 2; }
    bool is_tidy() const { return 2 * cluttered <= rows.count; }
};

// Punctuation is followed by a space, and a delimiter is not.
bool is_cluttered(const Row& row, const FieldColumns& fields) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), fields.size()); ++i) {
        const std::string_view text = row.cells[i].raw;
        if (row.cells[i].is_quoted || is_typed(fields[i].kind))
            continue;
        for (std::size_t at = 0; at < text.size(); ++at) {
            // Arrays, ranges and JSON have bare commas.
            const bool is_mark =
                (text[at] == ',' && fields[i].kind == ColumnKind::text) || text[at] == ';' || text[at] == '|';
            if (text[at] == '\t' || (is_mark && !text.substr(at + 1).starts_with(' ')))
                return true;
        }
    }
    return false;
}

Trial try_dialect(const Inquiry& inquiry, const RowReader& start) {
    Layout layout = find_layout(inquiry, start);
    Trial trial{.delimiter = start.dialect().delimiter,
                .known_names = layout.known_names,
                .width = layout.fields.size(),
                .has_header = layout.header != HeaderUse::none,
                .is_numeric = is_numeric(layout.fields[0].kind)};
    std::size_t first_size = 0;
    for (Row row; trial.rows.count < rows_to_try && layout.data.read(row);) {
        if (row.is_blank || (row.is_cut && trial.rows))
            continue;
        first_size = trial.rows ? first_size : row.cells.size();
        trial.rows.add(row.line, row.text);
        const bool fits = inquiry.fit(row, layout.fields).misfits == 0 && !row.has_stray_quote;
        if (row.cells.size() == 1) {
            trial.single += fits ? 1 : 0;
            continue;
        }
        const bool is_wide = inquiry.has_width(row, trial.width);
        trial.split += 1;
        trial.even += row.cells.size() == first_size ? 1 : 0;
        trial.wide += is_wide ? 1 : 0;
        trial.good += is_wide && fits ? 1 : 0;
        trial.cluttered += is_cluttered(row, layout.fields) ? 1 : 0;
    }
    return trial;
}

// Other ways of quoting are tried too, lest they hide the delimiter. They are chosen later.
Trial try_delimiter(const Inquiry& inquiry, std::string_view head, char delimiter) {
    const ReadingOptions& given = inquiry.given;
    const Dialect plain = plain_dialect(given, delimiter);
    const bool is_whole = inquiry.sample.is_whole_input && head.size() == inquiry.sample.text.size();
    Trial best = try_dialect(inquiry, {head, is_whole, plain});
    const auto try_also = [&](bool is_open, std::string_view sign, const Dialect& dialect) {
        if (!is_open || plain.format != FormatId::csv || head.find(sign) == std::string_view::npos ||
            head.find(delimiter) == std::string_view::npos)
            return;
        const Trial trial = try_dialect(inquiry, {head, is_whole, dialect});
        if (trial.known_names > best.known_names ||
            (trial.known_names == best.known_names && trial.good > best.good))
            best = trial;
    };
    try_also(!given.escape, "\\\"", {FormatId::csv, delimiter, plain.quote, '\\'});
    try_also(!given.quote, "'", {FormatId::csv, delimiter, '\'', '\''});
    try_also(!given.format && delimiter == '\t', "\"", {FormatId::text, delimiter});
    return best;
}

std::string_view head_of(const Inquiry& inquiry) {
    RowReader reader = inquiry.reader(plain_dialect(inquiry.given, ','));
    reader.skip_lines(inquiry.given.skip_lines.value_or(0));
    const std::size_t skipped = inquiry.sample.text.size() - reader.rest().size();
    // However long they are, a header and a row must be in it.
    Row row;
    reader.read(row);
    reader.read(row);
    return inquiry.sample.text.substr(
        0, std::max(skipped + bytes_to_try, inquiry.sample.text.size() - reader.rest().size()));
}

Problem two_delimiters(const Inquiry& inquiry, const Trial& one, const Trial& other) {
    return {"cannot tell which delimiter the input has",
            inquiry.cite(one.rows) + ", and the rows suit the columns with " + literal(one.delimiter) +
                " and with " + literal(other.delimiter) + ".",
            "Give DELIMITER " + literal(one.delimiter) + " or DELIMITER " + literal(other.delimiter) + "."};
}

// A header of one name has that width under every delimiter, so it counts only if none shows more.
bool has_one_named_field(std::span<const Trial> trials, const Trial& best) {
    const auto is_narrow = [](const Trial& trial) { return trial.width == 1; };
    if (std::none_of(trials.begin(), trials.end(), is_narrow) || (best.has_header && best.width > 1))
        return false;
    return is_narrow(trials[0]) || 2 * best.good <= best.rows.count;
}

// Any delimiter that is absent suits a file of one column, but one picked for its absence would store the
// whole lines of a wider file.
MaybeProblem choose_for_one_field(const Inquiry& inquiry, std::span<const Trial> trials, char& delimiter) {
    const Trial& usual = trials[0];
    delimiter = usual.delimiter;
    for (const Trial& trial : trials.subspan(1)) {
        const bool commas_are_in_numbers =
            trial.is_numeric && trial.width == 1 && trial.single > usual.single &&
            (trial.has_header || inquiry.given.decimal_separator || inquiry.given.thousands_separator);
        if (trial.delimiter == ';' && commas_are_in_numbers && 2 * trial.single > trial.rows.count) {
            delimiter = trial.delimiter;
            return std::nullopt;
        }
    }
    for (const Trial& trial : trials.subspan(1)) {
        const bool splits_all = trial.even == trial.rows.count && usual.split == 0 &&
                                !(usual.has_header && usual.known_names > 0);
        if (trial.known_names > usual.known_names ||
            (splits_all && trial.rows && trial.good == trial.rows.count)) {
            delimiter = trial.delimiter;
            return std::nullopt;
        }
        if (splits_all && trial.rows.count >= 2) {
            return Problem{
                "cannot tell whether the input has one column or several",
                inquiry.cite(trial.rows) + ", and every row has as many " + literal(trial.delimiter) + ".",
                "Give DELIMITER " + literal(trial.delimiter) + " to split the rows, or DELIMITER " +
                    literal(usual.delimiter) + " to store them whole."};
        }
    }
    return std::nullopt;
}

} // namespace

Dialect plain_dialect(const ReadingOptions& given, char delimiter) {
    const char quote = given.quote.value_or('"');
    return {given.format.value_or(FormatId::csv), delimiter, quote, given.escape.value_or(quote)};
}

MaybeProblem choose_delimiter(const Inquiry& inquiry, char& delimiter) {
    const ReadingOptions& given = inquiry.given;
    const char announced = announced_delimiter(inquiry.sample.text);
    delimiter = given.delimiter.value_or(announced);
    if (given.delimiter || announced != '\0')
        return std::nullopt;

    const std::string_view head = head_of(inquiry);
    std::vector<Trial> trials;
    for (const char candidate : given.format == FormatId::text ? "\t,;|" : usual_delimiters) {
        // COPY refuses a delimiter that is the quote or part of the NULL marker.
        if (candidate != given.quote &&
            given.null_marker.value_or("").find(candidate) == std::string_view::npos)
            trials.push_back(try_delimiter(inquiry, head, candidate));
    }
    delimiter = ',';
    if (trials.empty())
        return std::nullopt;

    const Trial* best = &*std::max_element(
        trials.begin(), trials.end(), [](const Trial& a, const Trial& b) { return a.rank() < b.rank(); });
    if (inquiry.columns.size() == 1 || has_one_named_field(trials, *best))
        return choose_for_one_field(inquiry, trials, delimiter);

    // A few bad rows must not decide between two readings that both suit the rest.
    const Trial* rival = nullptr;
    for (const Trial& trial : trials) {
        if (&trial == best || best->telling_names() > 0 || trial.good == 0 || 4 * trial.good < 3 * best->good)
            continue;
        if (trial.is_tidy() != best->is_tidy() ? trial.is_tidy() : trial.has_regular_tabs())
            best = &trial;
        else if (trial.is_tidy() == best->is_tidy() && !best->has_regular_tabs() && trial.good >= best->good)
            rival = &trial;
    }
    delimiter = best->delimiter;
    return rival != nullptr ? MaybeProblem(two_delimiters(inquiry, *best, *rival)) : std::nullopt;
}

} // namespace parallel_copy::sniff
