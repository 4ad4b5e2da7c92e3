#include "pure/sniff/footer.hpp"

#include "pure/decode/number_forms.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/sniff/values.hpp"

#include <cmath>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

// What the rows so far have in a field.
struct Profile {
    bool is_always_filled = true;
    std::size_t most_words = 0;
    bool has_labels = false;
    double sum = 0;
    std::array<double, 2> latest{NAN, NAN};
};

std::string_view value_at(const Row& row, std::size_t field) {
    return field < row.cells.size() ? row.cells[field].value : "";
}

std::size_t count_words(std::string_view text) {
    return text.empty() ? 0 : 1 + std::ranges::count(text, ' ');
}

// As in "Source: ...".
bool has_label(std::string_view text) {
    return text.find(": ") != std::string_view::npos;
}

bool is_total_label(std::string_view text) {
    const auto is_label = [](std::string_view word) {
        return is_one_of(word.substr(0, word.find(':')), {"total", "totals", "sum", "summe"});
    };
    return is_label(text.substr(0, text.find(' '))) || is_label(text.substr(text.rfind(' ') + 1));
}

class FooterSearch {
public:
    explicit FooterSearch(const FileEnds& file)
        : file_(file), rows_(file.rows_summed), profiles_(file.fields.size()) {
        for (std::size_t i = 0; i < file.sums.size(); ++i)
            profiles_[i].sum = file.sums[i].value_or(0);
    }

    void add(const Row& row, bool is_in_sums) {
        for (std::size_t i = 0; i < profiles_.size(); ++i) {
            Profile& profile = profiles_[i];
            const std::optional<Amount> amount = amount_of(value_at(row, i), file_.decimal);
            profile.is_always_filled &= !value_at(row, i).empty();
            profile.most_words = std::max(profile.most_words, count_words(value_at(row, i)));
            profile.has_labels |= has_label(value_at(row, i));
            profile.sum += amount && !is_in_sums ? amount->value : 0;
            profile.latest = {profile.latest[1], amount ? amount->value : NAN};
        }
        rows_ += is_in_sums ? 0 : 1;
        has_full_row_ |= row.cells.size() >= profiles_.size() || file_.pads_rows;
    }

    // A sum that matches may be chance, and the more so the fewer digits it has. A label only breaks a tie.
    bool is_total(const Row& row, bool is_last) const {
        constexpr double least_odds = 20;
        constexpr double least_odds_for_usual_row = 1000;
        const bool is_labelled = std::ranges::any_of(row.cells, is_total_label, &Cell::value);
        double odds = 0;
        bool is_usual = !is_last;
        for (std::size_t i = 0; i < file_.sums.size(); ++i) {
            const Profile& profile = profiles_[i];
            const std::optional<Amount> amount = amount_of(value_at(row, i), file_.decimal);
            is_usual |= is_dated(file_.fields[i].kind) && is_figure(value_at(row, i));
            if (!amount || !file_.sums[i] || amount->value == 0)
                continue;
            const double size = std::abs(amount->value);
            // The rows may have been rounded, and the bad ones are not in the sum.
            const auto rows = static_cast<double>(rows_);
            const double places = is_labelled || amount->last_place < 1 ? 0.51 + std::sqrt(rows) / 2 : 0.51;
            const double slack =
                places * amount->last_place +
                size * (1e-7 + std::min(0.1, 4 * static_cast<double>(file_.rows_missed) / (rows + 1)));
            const double step = profile.latest[1] - profile.latest[0];
            const bool continues_series =
                step != 0 && std::abs(profile.latest[1] + step - amount->value) < amount->last_place / 2;
            const auto matches = [&](double sum) { return std::abs(sum - amount->value) <= slack; };
            is_usual |= continues_series;
            if (continues_series && step == 1)
                continue;
            // With subtotals, the column holds everything twice.
            if (is_labelled ? matches(profile.sum) || matches(profile.sum / 2)
                            : matches(profile.sum) && !continues_series && amount->value != profile.latest[1])
                odds = std::max(odds, 1.0) * std::max(size / slack / 2, 2.0);
        }
        if (is_labelled)
            return rows_ > 0 && (odds > 0 || (is_last && lacks_a_field(row)));
        return rows_ >= 2 && odds > 0 &&
               ((is_last && lacks_a_field(row)) ||
                odds >= (is_usual ? least_odds_for_usual_row : least_odds));
    }

    // A row may well have nothing but a name. A note shows by something more.
    bool is_note(const Row& row, bool is_set_off) const {
        const std::string_view first = row.cells[0].value;
        const bool is_short = row.cells.size() < profiles_.size();
        if (!has_full_row_)
            return false;
        if ((is_short || first.starts_with('(')) && counts_rows(row))
            return true;
        const TypeFit fit = fit_types(row, file_.fields);
        if (fit.fitting > 0)
            return is_set_off && is_wordy(first) && lacks_a_field(row);
        const bool is_lone = profiles_.size() > 1 && row.used_width() == 1;
        if (!(is_short || lacks_a_field(row) || (is_lone && (is_set_off || has_label(first)))) ||
            2 * row.count_filled() > profiles_.size() + 1)
            return false;
        for (std::size_t i = 0; i < profiles_.size(); ++i) {
            // The last word of a long name has a capital.
            const std::string_view text = value_at(row, i);
            if ((count_words(text) > profiles_[i].most_words + 1 && text[text.rfind(' ') + 1] >= 'a') ||
                (has_label(text) && !profiles_[i].has_labels))
                return true;
        }
        return is_set_off || ((is_short || fit.words > 0) && reads_like_note(first));
    }

private:
    // As in "(2 rows)" and "TRL,2".
    bool counts_rows(const Row& row) const {
        const std::string count = std::to_string(rows_ + file_.rows_missed);
        return rows_ >= 2 && (row.text.starts_with("(" + count + " ") ||
                              (is_wordy(row.cells[0].value) && row.cells.back().value == count));
    }

    bool lacks_a_field(const Row& row) const {
        for (std::size_t i = 0; i < profiles_.size(); ++i) {
            if (profiles_[i].is_always_filled && value_at(row, i).empty())
                return true;
        }
        return false;
    }

    const FileEnds& file_;
    std::uint64_t rows_;
    bool has_full_row_ = false;
    std::vector<Profile> profiles_;
};

} // namespace

std::size_t count_filled_rows(RowReader rows, std::size_t most) {
    std::size_t count = 0;
    for (Row row; count < most && rows.read(row);)
        count += row.is_blank ? 0 : 1;
    return count;
}

RowPlace find_filled_row(RowReader rows, std::size_t number) {
    const std::size_t size = rows.rest().size();
    RowPlace place;
    for (Row row; rows.read(row) && (row.is_blank || number-- > 0);)
        place = {size - rows.rest().size(), place.rows_before + 1, rows.lines_passed()};
    return place;
}

// A footer is a run of totals and notes that reaches the end. A total may have rows like itself after it,
// such as an average, but then it must be beyond doubt.
Problem check_footer(const FileEnds& file) {
    FooterSearch search(file);
    const std::vector<Row> last = file.last_rows.peek_filled(SIZE_MAX);
    for (const Row& row : file.first_rows.peek_filled(SIZE_MAX)) {
        // Notes may begin before the last rows, and must not pass for usual ones.
        if (!last.empty() && row.line < last[0].line && !search.is_note(row, false))
            search.add(row, true);
    }
    const auto is_set_off = [&](std::size_t i) {
        return i > 0 && file.last_rows.dialect().comment.empty() &&
               last[i].line > last[i - 1].line + count_line_ends(last[i - 1].text) + 1;
    };
    for (std::size_t first = 0; first < last.size(); search.add(last[first++], false)) {
        const Row& row = last[first];
        const bool ends_in_notes =
            std::all_of(last.begin() + static_cast<std::ptrdiff_t>(first) + 1, last.end(),
                        [&](const Row& next) { return search.is_note(next, true); });
        const bool is_total = search.is_total(row, ends_in_notes);
        if (is_total || (ends_in_notes && search.is_note(row, is_set_off(first))))
            return {
                line_name(row.line) + " seems to be " + (is_total ? "a total" : "a note") + ", not a row",
                cite(row.line, row.text) + ".",
                "If the data ends before it, give skip_footer " + std::to_string(last.size() - first) +
                    (file.is_one_of_several ? ", and load by themselves any files that end otherwise" : "") +
                    ". If it is data, give skip_footer 0.",
                row.line};
    }
    return {};
}

} // namespace parallel_copy::sniff
