// A line is dropped only on evidence that it is no data. A doubtful one is left in if the load would refuse
// it, so that a bad first row fares like any other, and is a problem if the load would store it.
#include "pure/sniff/layout.hpp"

#include "pure/sniff/header_signs.hpp"
#include "pure/sniff/values.hpp"

#include <algorithm>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_title_lines = 100;
constexpr std::size_t rows_to_compare = 50;

// A row as it would be read if the lines before it were skipped, since a title may hold a lone quote.
struct Line {
    Row row;
    RowReader before;
    RowReader after;
};

class LayoutFinder {
public:
    LayoutFinder(const Inquiry& inquiry, const RowReader& start)
        : inquiry_(inquiry), given_(inquiry.given), layout_{.data = start} {
        layout_.fields.assign(inquiry.columns.begin(), inquiry.columns.end());
        layout_.skip_lines = given_.skip_lines.value_or(announced_delimiter(start.rest()) != '\0' ? 1 : 0);
        layout_.data.skip_lines(layout_.skip_lines);
        layout_.header = given_.header.value_or(HeaderUse::none);
        collect_lines();
    }

    Layout find() && {
        if (lines_.empty() || (given_.header != HeaderUse::none && find_named_header()))
            return std::move(layout_);
        std::size_t first = 0;
        while (first + 1 < lines_.size() && could_be_title(lines_[first].row, layout_.fields))
            ++first;
        if (given_.header == HeaderUse::none || !find_unnamed_header(first)) {
            first = count_evident_titles(first);
            if (layout_.header != HeaderUse::none)
                use_header(first, layout_.header);
            else if (first > 0)
                skip_to(first);
        }
        return std::move(layout_);
    }

private:
    // Leaves out blank lines. Where they are not skipped by themselves, skip_to() counts them in.
    void collect_lines() {
        RowReader reader = layout_.data;
        const std::size_t wanted = given_.skip_lines ? 1 : max_title_lines;
        // Lines with a lone quote each read far ahead.
        const std::size_t byte_limit = 2 * reader.rest().size();
        for (std::size_t bytes = 0; lines_.size() < wanted && bytes <= byte_limit; reader.skip_lines(1)) {
            Line line{.before = reader, .after = reader};
            if (!line.after.read(line.row))
                break;
            bytes += line.row.text.size();
            if (!line.row.is_blank)
                lines_.push_back(std::move(line));
        }
    }

    bool could_be_title(const Row& row, const FieldColumns& fields) const {
        const TypeFit fit = inquiry_.fit(row, fields);
        if (fit.fitting > 0 && fit.fitting >= fit.misfits)
            return false;
        if (row.cells.size() == 1)
            return fields.size() > 1 || fit.words > 0;
        return !inquiry_.has_width(row, fields.size()) || 2 * row.count_filled() <= fields.size();
    }

    // Above a header that is beyond doubt, a full row of words can go too, such as the names of groups.
    bool could_precede_header(const Row& row, const FieldColumns& fields) const {
        const TypeFit fit = inquiry_.fit(row, fields);
        return could_be_title(row, fields) || (fit.fitting == 0 && fit.words > 0) ||
               (fit.fitting == 0 && row.text.starts_with("# "));
    }

    bool is_named_header(const Row& row, const NameFit& names) const {
        const std::size_t columns = inquiry_.columns.size();
        const std::size_t filled = row.count_filled();
        // A line with an unpaired quote may be the end of a value that began above it.
        if (&row != &lines_[0].row && row.has_stray_quote && row.has_open_quote)
            return false;
        if (names.close == 0 ||
            (names.close < filled && names.close < 2 && inquiry_.fit(row, layout_.fields).fitting > 0))
            return false;
        if (names.close == 1 && columns > 1) {
            // One name is a header only for a file of one column. Else it is a title, or a value.
            return row.cells.size() == 1 && &row == &lines_[0].row && !rows_below_are_wider(lines_[0]);
        }
        return 2 * names.close > filled || 2 * names.close > columns;
    }

    static bool rows_below_are_wider(const Line& line) {
        RowReader reader = line.after;
        Row row;
        std::size_t rows = 0;
        std::size_t wider = 0;
        for (; rows < rows_to_compare && reader.read_filled(row); ++rows)
            wider += row.cells.size() > 1 ? 1 : 0;
        return 2 * wider > rows;
    }

    bool find_named_header() {
        std::size_t best = 0;
        NameFit best_names;
        for (std::size_t i = 0; i < lines_.size() && best_names.close < inquiry_.columns.size(); ++i) {
            const NameFit names = inquiry_.names.fit(lines_[i].row);
            if (names.close > best_names.close && is_named_header(lines_[i].row, names)) {
                best = i;
                best_names = names;
            }
        }
        if (best_names.close == 0)
            return false;
        const Row& header = lines_[best].row;
        const HeaderUse use = given_.header.value_or(use_of(lines_[best], best_names));
        const FieldColumns fields = use == HeaderUse::by_name ? inquiry_.names.map(header) : layout_.fields;
        const auto is_title = [&](const Line& line) { return could_precede_header(line.row, fields); };
        if (!std::all_of(lines_.begin(), lines_.begin() + best, is_title)) {
            if (best_names.close < 2 || best_names.close < header.count_filled())
                return false;
            layout_.problem = {"cannot tell whether the lines above the header are data",
                               inquiry_.cite(header.line, header.text) + ", which names the columns.",
                               "Give skip_lines " + std::to_string(header.line - 1) +
                                   " to drop the lines above it, or move the header to the top."};
        }
        layout_.known_names = best_names.close;
        use_header(best, use);
        return true;
    }

    HeaderUse use_of(const Line& line, const NameFit& names) const {
        const std::size_t columns = inquiry_.columns.size();
        const Row& header = line.row;
        const bool ends_in_nothing = header.ends_in_delimiter() && !is_last_field_used(line);
        const std::size_t width = header.cells.size() - (ends_in_nothing ? 1 : 0);
        const bool are_all_known = names.exact == width && !inquiry_.names.have_twins();
        return !are_all_known && width == columns && names.in_place == names.close ? HeaderUse::skip
                                                                                   : HeaderUse::by_name;
    }

    static bool is_last_field_used(const Line& header) {
        RowReader reader = header.after;
        Row row;
        for (std::size_t rows = 0; rows < rows_to_compare && reader.read_filled(row); ++rows) {
            if (row.cells.size() == header.row.cells.size() && !row.ends_in_delimiter())
                return true;
        }
        return false;
    }

    bool find_unnamed_header(std::size_t index) {
        const Line& line = lines_[index];
        if (layout_.fields.size() > 1 && could_be_title(line.row, layout_.fields))
            return false;
        const HeaderSigns signs = weigh_header_signs(inquiry_, line.row, line.after);
        if (signs.likelihood == Likelihood::data ||
            (signs.likelihood == Likelihood::doubtful && given_.header))
            return false;

        const NameFit names = inquiry_.names.fit(line.row);
        const HeaderUse use = given_.header.value_or(names.close > 0 ? use_of(line, names) : HeaderUse::skip);
        const std::string first_row = inquiry_.cite(line.row.line, line.row.text);
        if (signs.likelihood == Likelihood::doubtful) {
            layout_.problem = {"cannot tell whether " + line_name(line.row.line) + " is a header",
                               first_row + ", which may be names or values.",
                               "Give HEADER true if it is a header, or HEADER false if it is data."};
        } else if (!given_.header && use == HeaderUse::skip && signs.misfits_below) {
            layout_.problem = {
                "cannot match the fields to the columns",
                first_row + ", which are not the columns' names. " + inquiry_.cite(signs.misfits_below) +
                    ", which does not suit the column at its position.",
                "List the columns in the file's order, or give HEADER true to load by position."};
        }
        use_header(index, use);
        return true;
    }

    // With no header to mark their end, titles must show themselves: as comments, or by a blank line below.
    std::size_t count_evident_titles(std::size_t possible) {
        std::size_t count = 0;
        for (std::size_t i = 0; i < possible; ++i) {
            const Row& row = lines_[i].row;
            const bool is_comment = count == i && (row.text.starts_with("# ") || row.text.starts_with("```"));
            const bool is_set_off = lines_[i + 1].row.line > lines_[i].after.lines_passed() + 1 &&
                                    row.count_filled() == 1 && is_wordy(row.cells[0].value);
            if (!is_comment && !is_set_off)
                continue;
            if (inquiry_.has_width(row, layout_.fields.size()) &&
                inquiry_.fit(row, layout_.fields).misfits == 0) {
                layout_.problem = {"cannot tell whether " + line_name(row.line) + " is a title",
                                   inquiry_.cite(row.line, row.text) + ", which could be stored as a row.",
                                   "Give skip_lines " + std::to_string(row.line) +
                                       " to drop it, or skip_lines 0 to load it."};
            }
            count = i + 1;
        }
        return count;
    }

    void skip_to(std::size_t index) {
        const bool skips_blank_lines = given_.skip_blank_lines.value_or(inquiry_.columns.size() > 1);
        layout_.data = lines_[index].before;
        if (!given_.skip_lines && (index > 0 || !skips_blank_lines))
            layout_.skip_lines = layout_.data.lines_passed();
    }

    void use_header(std::size_t index, HeaderUse use) {
        const Row& header = lines_[index].row;
        skip_to(index);
        layout_.data = lines_[index].after;
        layout_.header = use;
        layout_.header_text = header.text;
        if (use == HeaderUse::by_name) {
            layout_.fields = inquiry_.names.map(header);
            if (header.ends_in_delimiter() && !is_last_field_used(lines_[index]))
                layout_.fields.pop_back();
        }
        layout_.header_ends_in_delimiter =
            header.ends_in_delimiter() && header.cells.size() == layout_.fields.size() + 1;
    }

    const Inquiry& inquiry_;
    const ReadingOptions& given_;
    Layout layout_;
    std::vector<Line> lines_;
};

} // namespace

Layout find_layout(const Inquiry& inquiry, const RowReader& start) {
    return LayoutFinder(inquiry, start).find();
}

} // namespace parallel_copy::sniff
