// A line is dropped only on evidence that it is no data. A doubtful one is left in if the load would refuse
// it, so that a bad first row fares like any other, and is a problem if the load would store it.
#include "pure/sniff/inquiry.hpp"

#include <set>
#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

constexpr std::size_t max_title_lines = 100;

// A row as it would be read if the lines before it were skipped, since a title may hold a lone quote.
struct Line {
    Row row;
    RowReader before;
    RowReader after;
    std::vector<int> columns; // That its fields name.
    std::size_t known_names = 0;
};

class LayoutFinder {
public:
    LayoutFinder(const Inquiry& inquiry, const RowReader& start)
        : inquiry_(inquiry), given_(inquiry.given), columns_(inquiry.columns), layout_{.data = start} {
        layout_.fields.assign(columns_.begin(), columns_.end());
        layout_.skip_lines = given_.skip_lines.value_or(announced_delimiter(start.rest()) != '\0' ? 1 : 0);
        layout_.data.skip_lines(layout_.skip_lines);
        layout_.header = given_.header.value_or(HeaderUse::none);
        collect_lines();
    }

    Layout find() && {
        if (lines_.empty() || (given_.header != HeaderUse::none && find_named_header()))
            return std::move(layout_);
        std::size_t first = 0;
        while (first + 1 < lines_.size() && could_be_title(lines_[first].row, columns_))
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
    // Leaves out blank lines, and stops at one that names every column.
    void collect_lines() {
        RowReader reader = layout_.data;
        // Lines with a lone quote each read far ahead.
        const std::size_t byte_limit = 2 * reader.rest().size();
        const std::size_t wanted = given_.skip_lines ? 1 : max_title_lines;
        for (std::size_t bytes = 0; lines_.size() < wanted && bytes <= byte_limit; reader.skip_lines(1)) {
            Line line{.before = reader, .after = reader};
            if (!line.after.read(line.row))
                break;
            bytes += line.row.text.size();
            if (line.row.is_blank)
                continue;
            std::vector<std::string_view> names(line.row.cells.size());
            std::ranges::transform(line.row.cells, names.begin(), &Cell::value);
            line.columns.resize(names.size());
            inquiry_.names.match(names, line.columns);
            // A value that fills a row many times is no sign of a header.
            std::set<int> named(line.columns.begin(), line.columns.end());
            line.known_names = named.size() - named.count(no_column);
            lines_.push_back(std::move(line));
            if (lines_.back().known_names == columns_.size() && is_named_header(lines_.back()))
                break;
        }
    }

    bool could_be_title(const Row& row, Columns fields) const {
        const TypeFit fit = fit_types(row, fields);
        if (fit.fitting > 0 && fit.fitting >= fit.misfits)
            return false;
        if (row.cells.size() == 1)
            return fields.size() > 1 || fit.words > 0;
        return !inquiry_.has_width(row, fields.size()) || 2 * row.count_filled() <= fields.size();
    }

    bool is_named_header(const Line& line) const {
        const Row& row = line.row;
        const std::size_t filled = row.count_filled();
        const bool is_first = &line == lines_.data();
        // A line with an unpaired quote may be the end of a value that began above it.
        if (line.known_names == 0 ||
            (!is_first && std::ranges::count(row.text, line.before.dialect().quote) % 2 != 0))
            return false;
        if (line.known_names > 1)
            return 2 * line.known_names > filled || 2 * line.known_names > columns_.size();
        // One name is a header only for a file of one column. Else it is a title, or a value.
        if (columns_.size() == 1)
            return (filled == 1 || fit_types(row, columns_).fitting == 0) &&
                   (is_first || is_typed(columns_[0].kind) || row.line > lines_[0].row.line + 1);
        const std::vector<Row> below = line.after.peek_filled(rows_to_compare);
        const auto wider = std::ranges::count_if(
            below, [&](const Row& other) { return other.used_width() > row.used_width(); });
        return filled == 1 && is_first && 2 * wider <= std::ssize(below);
    }

    bool find_named_header() {
        const Line* header = nullptr;
        for (const Line& line : lines_) {
            if ((header == nullptr || line.known_names > header->known_names) && is_named_header(line))
                header = &line;
        }
        if (header == nullptr)
            return false;
        const HeaderUse use = given_.header.value_or(use_of(*header));
        const std::vector<TargetColumn> fields =
            use == HeaderUse::by_name ? fields_of(*header) : layout_.fields;
        // Above a header that is beyond doubt, a full row of words can go too, such as the names of groups.
        const auto is_title = [&](const Line& line) {
            const TypeFit fit = fit_types(line.row, fields);
            return could_be_title(line.row, fields) ||
                   (fit.fitting == 0 && (fit.words > 0 || line.row.text.starts_with("# ")));
        };
        if (!std::all_of(std::as_const(lines_).data(), header, is_title)) {
            const Row& row = header->row;
            if (header->known_names < 2 || header->known_names < row.count_filled())
                return false;
            layout_.problem = {std::string("cannot tell whether the lines above the header are data"),
                               cite(row.line, row.text) + ", which names the columns.",
                               "If they are not, give skip_lines " + std::to_string(row.line - 1) +
                                   ". If they are, move the header to the top.",
                               row.line};
        }
        layout_.known_names = header->known_names;
        use_header(header - lines_.data(), use);
        return true;
    }

    // A data frame's index counts from 0 or 1, and has no name.
    bool has_index(const Line& header, std::span<const Row> below) const {
        double next = below.empty() || below[0].cells[0].value != "1" ? 0 : 1;
        return is_unnamed(header.row.cells[0].value) && std::ranges::all_of(below, [&](const Row& row) {
                   return amount_of(row.cells[0].value, '.').value_or(Amount{-1}).value == next++;
               });
    }

    // Fields load by position only if some name is no column's, and none points to another column.
    HeaderUse use_of(const Line& line) const {
        const std::vector<Row> below = line.after.peek_filled(rows_to_compare);
        std::size_t width = line.row.used_width();
        for (const Row& row : below)
            width = std::max(width, std::min(row.used_width(), line.row.cells.size()));
        bool are_all_known = true;
        for (std::size_t i = 0; i < width && width == columns_.size(); ++i) {
            const std::string_view name = line.row.cells[i].value;
            const int named = line.columns[i] >= 0 ? line.columns[i] : column_pointed_to(name, i, columns_);
            const auto is_named = [&](const TargetColumn& other) {
                return resemblance(name, other.name) > resemblance(name, columns_[i].name);
            };
            if ((named >= 0 && named != static_cast<int>(i)) ||
                (named < 0 && std::ranges::any_of(inquiry_.sample.unlisted, is_named)) ||
                (i == 0 && has_index(line, below) && columns_[0].has_default))
                return HeaderUse::by_name;
            are_all_known &= line.columns[i] >= 0;
        }
        const bool fills_columns = width <= columns_.size() && line.row.cells.size() >= columns_.size();
        return (are_all_known || !fills_columns) && line.known_names > 0 ? HeaderUse::by_name
                                                                         : HeaderUse::skip;
    }

    std::vector<TargetColumn> fields_of(const Line& header) const {
        std::vector<TargetColumn> fields;
        for (std::size_t i = 0; i < header.row.used_width(); ++i)
            fields.push_back(header.columns[i] >= 0 ? columns_[header.columns[i]] : TargetColumn{});
        return fields;
    }

    bool find_unnamed_header(std::size_t index) {
        const Line& line = lines_[index];
        const Row& row = line.row;
        if (row.is_cut || (columns_.size() > 1 && could_be_title(row, columns_)) ||
            !inquiry_.has_width(row, columns_.size()))
            return false;
        const std::vector<Row> below = line.after.peek_filled(rows_to_compare);
        FirstRow kind = judge_first_row(columns_, row, below);
        if (kind == FirstRow::data && line.known_names > 0 && is_wordy(row.cells[0].value) &&
            line.columns[0] == 0)
            kind = FirstRow::doubtful;
        if (kind == FirstRow::data || (kind == FirstRow::doubtful && given_.header))
            return false;

        const HeaderUse use = given_.header.value_or(use_of(line));
        const auto misfits = std::ranges::count_if(
            below, [&](const Row& other) { return fit_types(other, columns_).misfits > 0; });
        if (kind == FirstRow::doubtful) {
            layout_.problem = {"cannot tell whether " + line_name(row.line) + " is a header",
                               cite(row.line, row.text) + ", which may be names or values.",
                               "If it is data, give HEADER false. If it is a header, and the fields are in "
                               "the order of the columns, give " +
                                   (index > 0 ? "skip_lines " + std::to_string(row.line - 1) + ", " : "") +
                                   "HEADER true.",
                               row.line};
        } else if (!given_.header && use == HeaderUse::skip && 2 * misfits > std::ssize(below)) {
            layout_.problem = {std::string("cannot match the fields to the columns"),
                               cite(row.line, row.text) + ", which are not the columns' names, and most rows "
                                                          "do not suit the columns in their order.",
                               std::string("List the columns in the input's order."), row.line};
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
            if (inquiry_.has_width(row, columns_.size()) && fit_types(row, columns_).misfits == 0) {
                layout_.problem = {"cannot tell whether " + line_name(row.line) + " is a title",
                                   cite(row.line, row.text) + ", which could be stored as a row.",
                                   "Give skip_lines " + std::to_string(row.line) +
                                       " to drop it, or skip_lines 0 to load it.",
                                   row.line};
            }
            count = i + 1;
        }
        return count;
    }

    void skip_to(std::size_t index) {
        layout_.data = lines_[index].before;
        layout_.has_hash_titles = index > 0 && lines_[0].row.text.starts_with('#');
        if (!given_.skip_lines && (index > 0 || !given_.skip_blank_lines.value_or(columns_.size() > 1)))
            layout_.skip_lines = layout_.data.lines_passed();
    }

    void use_header(std::size_t index, HeaderUse use) {
        const Line& header = lines_[index];
        skip_to(index);
        layout_.data = header.after;
        layout_.header = use;
        layout_.heading[0] = header.row.text;
        if (use == HeaderUse::by_name)
            layout_.fields = fields_of(header);
        if (use == HeaderUse::by_name && is_unnamed(header.row.cells[0].value) &&
            header.known_names < columns_.size() && !given_.ignore_extra_fields) {
            const std::vector<Row> rows = header.after.peek_filled(rows_to_compare);
            if (!has_index(header, rows) && !rows[0].cells[0].value.empty())
                layout_.problem =
                    problem_with(Doubt::unnamed_value, {0, rows[0].line, rows[0].cells[0].value});
        }
        layout_.header_ends_in_delimiter = header.row.cells.size() > layout_.fields.size() &&
                                           header.row.used_width() <= layout_.fields.size();

        // The clients of databases underline a header. A lone dash in each field may as well be a row of
        // NULLs.
        Row rule;
        RowReader below = header.after;
        const auto is_dashes = [](const Cell& cell) {
            return !cell.raw.empty() && cell.raw.find_first_not_of("-+ ") == std::string_view::npos;
        };
        if (below.read_filled(rule) && rule.text.find("--") != std::string_view::npos &&
            std::ranges::all_of(rule.cells, is_dashes)) {
            layout_.heading[1] = rule.text;
            layout_.data = below;
        }
    }

    const Inquiry& inquiry_;
    const ReadingOptions& given_;
    Columns columns_;
    Layout layout_;
    std::vector<Line> lines_;
};

} // namespace

Layout find_layout(const Inquiry& inquiry, const RowReader& start) {
    return LayoutFinder(inquiry, start).find();
}

} // namespace parallel_copy::sniff
