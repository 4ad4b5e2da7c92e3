// Reads the first rows in each likely way, and keeps the reading that suits the columns.
#include "pure/sniff/inquiry.hpp"

#include <tuple>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t rows_to_try = 200;
constexpr std::size_t bytes_to_try = std::size_t{64} * 1024;

struct Trial {
    Dialect dialect;
    std::size_t known_names = 0;
    std::size_t width = 0;
    bool has_header = false;
    bool is_numeric = false; // Of the first field.
    bool has_quoted_header = false;
    Row first;
    bool splits_header = false; // Into a column's name and more.
    std::size_t rows = 0;
    std::size_t split = 0;     // Rows with several fields.
    std::size_t even = 0;      // Those with as many as the first row.
    std::size_t wide = 0;      // Those with the right number.
    std::size_t good = 0;      // Those whose values fit too.
    std::size_t cluttered = 0; // Rows with another delimiter left in their text.
    std::size_t single = 0;    // Rows with one field, which fits.
    std::size_t quoted = 0;    // Fields.
    std::size_t malformed = 0;

    // One name counts for little, as it may be a title or a value.
    std::size_t telling_names() const { return known_names >= 2 ? known_names : 0; }
    auto rank() const {
        return std::tuple(telling_names(), good, wide, width > 1 ? known_names : 0, has_header && width > 1,
                          even, split);
    }
    // Text does not have the same number of tabs in row after row, nor any control character or long
    // delimiter.
    bool is_beyond_chance() const {
        return dialect.delimiter == '\t' ? good >= 2
                                         : dialect.delimiter < ' ' || !dialect.long_delimiter.empty();
    }
    bool is_tidy() const { return 2 * cluttered <= rows; }
    std::string option() const { return "DELIMITER " + literal(dialect.whole_delimiter()); }
};

// Punctuation is followed by a space, and a delimiter is not.
bool is_cluttered(const Row& row, Columns fields) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), fields.size()); ++i) {
        const std::string_view text =
            row.cells[i].is_quoted || is_typed(fields[i].kind) ? "" : row.cells[i].raw;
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

Trial try_dialect(const Inquiry& inquiry, const RowReader& start, std::size_t most_rows) {
    Layout layout = find_layout(inquiry, start);
    Trial trial{start.dialect(),
                layout.known_names,
                layout.fields.size(),
                layout.header != HeaderUse::none,
                !layout.fields.empty() && is_numeric(layout.fields[0].kind),
                layout.heading[0].starts_with(start.dialect().quote)};
    trial.splits_header = trial.known_names > 0 && (trial.width > 1 || layout.header_ends_in_delimiter);
    for (Row row; trial.rows < most_rows && layout.data.read(row);) {
        if (row.is_blank || (row.is_cut && trial.rows > 0))
            continue;
        if (trial.rows++ == 0)
            trial.first = row;
        const bool is_malformed = row.is_malformed || (row.has_open_quote && !row.is_cut);
        const bool fits = fit_types(row, layout.fields).misfits == 0 && !is_malformed;
        trial.malformed += is_malformed ? 1 : 0;
        trial.quoted += std::ranges::count_if(row.cells, &Cell::is_quoted);
        if (row.cells.size() == 1) {
            trial.single += fits ? 1 : 0;
            continue;
        }
        const bool is_wide = inquiry.has_width(row, trial.width);
        trial.split += 1;
        trial.even += row.cells.size() == trial.first.cells.size() ? 1 : 0;
        trial.wide += is_wide ? 1 : 0;
        trial.good += is_wide && fits ? 1 : 0;
        trial.cluttered += is_cluttered(row, layout.fields) ? 1 : 0;
    }
    return trial;
}

// Some writers leave the space out before a quote, lest it become part of the value.
bool has_space_after_delimiters(const RowReader& start) {
    const auto is_spaced = [](const Cell& cell) { return cell.raw.starts_with(' '); };
    const auto is_unspaced = [&](const Cell& cell) {
        return !cell.raw.empty() && !is_spaced(cell) && !cell.is_quoted;
    };
    std::size_t spaced = 0;
    std::size_t unspaced = 0;
    std::size_t quoted = 0;
    for (const Row& row : start.peek_filled(rows_to_try)) {
        if (std::any_of(row.cells.begin() + 1, row.cells.end(), is_unspaced))
            ++unspaced;
        else if (std::any_of(row.cells.begin() + 1, row.cells.end(), is_spaced))
            ++spaced;
        else if (std::any_of(row.cells.begin() + 1, row.cells.end(),
                             [](const Cell& cell) { return cell.is_quoted; }))
            ++quoted;
    }
    return spaced > 9 * unspaced && spaced >= quoted;
}

// Another quote or escape must do better than the usual ones.
Trial try_quoting(const Inquiry& inquiry, std::string_view text, Dialect dialect, std::size_t most_rows) {
    const ReadingOptions& given = inquiry.given;
    const bool is_whole = inquiry.sample.is_whole_input && text.size() == inquiry.sample.text.size();
    Trial best = try_dialect(inquiry, {text, is_whole, dialect}, most_rows);
    for (const auto& [quote, escape] : {std::pair(dialect.quote, '\\'), {'\'', '\''}, {'\'', '\\'}}) {
        const std::string sign =
            escape == '\\' ? std::string{escape, quote} : std::string{quote, dialect.delimiter};
        if (dialect.format != FormatId::csv || quote != given.quote.value_or(quote) ||
            escape != given.escape.value_or(escape) || quote == dialect.delimiter ||
            (text.find(sign) == std::string_view::npos &&
             text.find(std::string{dialect.delimiter, quote}) == std::string_view::npos) ||
            text.find(escape) == std::string_view::npos)
            continue;
        dialect.quote = quote;
        dialect.escape = escape;
        const Trial trial = try_dialect(inquiry, {text, is_whole, dialect}, most_rows);
        const auto merit = [](const Trial& one) {
            return std::tuple(one.known_names, one.has_quoted_header, one.rows == one.good + one.single,
                              one.good + one.single, one.malformed == 0);
        };
        if (trial.quoted > 0 && trial.malformed == 0 && merit(trial) > merit(best))
            best = trial;
    }
    return best;
}

// However long they are, a header and a row must be in it.
std::string_view head_of(const Inquiry& inquiry) {
    const std::string_view text = inquiry.sample.text;
    RowReader reader = inquiry.reader(plain_dialect(inquiry.given, ","));
    reader.skip_lines(inquiry.given.skip_lines.value_or(0));
    const std::size_t skipped = text.size() - reader.rest().size();
    reader.skip_row();
    reader.skip_row();
    return text.substr(0, std::max(skipped + bytes_to_try, text.size() - reader.rest().size()));
}

// Any delimiter that is absent suits a file of one column, but one picked for its absence would store the
// whole lines of a wider file.
Problem choose_for_one_field(const Inquiry& inquiry, std::span<const Trial> trials, const Trial*& best) {
    const Trial& usual = *(best = trials.data());
    // Punctuation does not count in a name, so ",price" names its column under any delimiter.
    for (const Trial& trial : trials) {
        if (trial.splits_header && trial.split > 0 && trial.known_names >= best->known_names)
            best = &trial;
    }
    if (best->splits_header && best->split > 0)
        return {};
    for (const Trial& trial : trials.subspan(1)) {
        const bool commas_are_in_numbers =
            trial.dialect.delimiter == ';' && trial.is_numeric && trial.width == 1 &&
            trial.single > usual.single && 2 * trial.single > trial.rows &&
            (trial.has_header || inquiry.given.decimal_separator || inquiry.given.thousands_separator);
        const bool splits_all =
            trial.even == trial.rows && usual.split == 0 && !(usual.has_header && usual.known_names > 0);
        if (commas_are_in_numbers || trial.known_names > usual.known_names ||
            (splits_all && trial.rows > 0 && trial.good == trial.rows)) {
            best = &trial;
            break;
        }
        if (splits_all && trial.rows >= 2)
            return {std::string("cannot tell whether the input has one column or several"),
                    cite(trial.first.line, trial.first.text) + ", and every row has as many " +
                        literal(trial.dialect.whole_delimiter()) + ".",
                    "Give " + trial.option() + " to split the rows, or " + usual.option() +
                        " to store them whole.",
                    trial.first.line};
    }
    return {};
}

Problem choose_among(const Inquiry& inquiry, std::span<const Trial> trials, const Trial*& best) {
    // Of equals the last is the longest.
    best = &*std::ranges::max_element(trials, {}, [](const Trial& trial) {
        return std::pair(trial.rank(), trial.dialect.long_delimiter.size());
    });
    // A header of one name has that width under every delimiter, so it counts only if none shows more.
    const bool has_one_name = std::ranges::count(trials, 1U, &Trial::width) > 0 &&
                              !(best->has_header && best->width > 1) &&
                              (trials[0].width == 1 || 2 * best->good <= best->rows);
    if (inquiry.columns.size() == 1 || has_one_name)
        return choose_for_one_field(inquiry, trials, best);

    // A few bad rows must not decide between two readings that both suit the rest.
    const Trial* rival = nullptr;
    for (const Trial& trial : trials) {
        if (&trial == best || best->telling_names() > 0 || !best->dialect.long_delimiter.empty() ||
            trial.good == 0 || 4 * trial.good < 3 * best->good)
            continue;
        if (trial.is_tidy() != best->is_tidy() ? trial.is_tidy() : trial.is_beyond_chance())
            best = &trial;
        else if (trial.is_tidy() == best->is_tidy() && !best->is_beyond_chance() && trial.good >= best->good)
            rival = &trial;
    }
    if (rival == nullptr)
        return {};
    return {std::string("cannot tell which delimiter the input has"),
            cite(best->first.line, best->first.text) + ", and the rows suit the columns in two ways.",
            "Give " + best->option() + " or " + rival->option() + ".", best->first.line};
}

} // namespace

std::vector<std::string_view> delimiter_candidates(std::string_view head, const ReadingOptions& given) {
    std::vector<std::string_view> candidates;
    for (std::size_t i = 0; i < usual_delimiters.size(); ++i) {
        // COPY refuses a delimiter that is the quote or part of the NULL marker.
        const std::string_view candidate = usual_delimiters.substr(i, 1);
        if (candidate[0] != given.quote &&
            given.null_marker.value_or("").find(candidate) == std::string_view::npos &&
            (candidates.empty() || head.find(candidate) != std::string_view::npos || candidate == ";"))
            candidates.push_back(candidate);
    }
    // A long one is made of a bar or the like, and marks that hardly stand beside it by chance.
    constexpr std::string_view marks = "|~^*#@!";
    const std::string_view run = head.substr(std::min(head.find_first_of("|~^"), head.size()));
    std::string_view found = run.substr(0, std::min(run.find_first_not_of(marks), Token::capacity));
    for (std::size_t size = 2; size <= found.size(); ++size)
        candidates.push_back(found.substr(0, size));
    return candidates;
}

Dialect plain_dialect(const ReadingOptions& given, std::string_view delimiter) {
    const char quote = given.quote.value_or('"');
    Dialect dialect{.format = given.format.value_or(FormatId::csv),
                    .quote = quote,
                    .escape = given.escape.value_or(quote),
                    .keeps_stray_quotes = given.keep_stray_quotes.value_or(true),
                    .trims = given.trim.value_or(false),
                    .comment = given.comment.value_or(Token())};
    dialect.set_delimiter(delimiter);
    return dialect;
}

Problem choose_syntax(const Inquiry& inquiry, Dialect& dialect) {
    const ReadingOptions& given = inquiry.given;
    const std::string_view head = head_of(inquiry);
    const char announced = announced_delimiter(head);
    std::vector<std::string_view> candidates = delimiter_candidates(head, given);
    if (given.delimiter || announced != '\0' || candidates.empty())
        candidates = {given.delimiter     ? given.delimiter->view()
                      : announced != '\0' ? std::string_view(&announced, 1)
                                          : ","};

    std::vector<Trial> trials;
    for (const std::string_view candidate : candidates) {
        Dialect plain = plain_dialect(given, candidate);
        plain.trims = given.trim.value_or(
            has_space_after_delimiters({head, head.size() == inquiry.sample.text.size(), plain}));
        trials.push_back(try_quoting(inquiry, head, plain, rows_to_try));
    }
    const Trial* best = nullptr;
    const Problem problem = choose_among(inquiry, trials, best);

    // Quotes may be rare, and get the whole sample.
    Dialect plain = plain_dialect(given, best->dialect.whole_delimiter());
    plain.trims = best->dialect.trims;
    const std::string_view text = inquiry.sample.text;
    const bool may_differ = text.find("\\\"") != std::string_view::npos || best->dialect.quote != plain.quote;
    dialect = may_differ ? try_quoting(inquiry, text, plain, SIZE_MAX).dialect : plain;
    if (problem || given.quote || dialect.quote != '"' || dialect.format != FormatId::csv || best->quoted > 0)
        return problem;

    // Single quotes that change nothing but the values may be part of them.
    plain.quote = plain.escape = '\'';
    const Trial single = try_dialect(
        inquiry, {head, head.size() == text.size() && inquiry.sample.is_whole_input, plain}, rows_to_try);
    if (single.quoted == 0 || single.quoted < single.rows)
        return {};
    return {std::string("cannot tell whether single quotes enclose the fields"),
            cite(single.first.line, single.first.text) + ", whose quotes may be part of the values.",
            std::string("Give QUOTE '''' to remove them, or QUOTE '\"' to keep them."), single.first.line};
}

} // namespace parallel_copy::sniff
