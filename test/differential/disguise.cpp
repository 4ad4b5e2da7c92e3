#include "disguise.hpp"

#include "formats.hpp"
#include "packing.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace differential {
namespace {

constexpr const char* utf8_mark = "\xef\xbb\xbf";

bool has_option(const Load& load, std::string_view name) {
    return std::ranges::any_of(load.options,
                               [&](const std::string& option) { return option.starts_with(name); });
}

std::string packed(Draft& draft, std::string bytes) {
    Random& random = draft.random;
    if (!draft.result.binary && draft.syntax.encoding == &utf8_encoding() && random.percent(40)) {
        // A NUL after the mark of UTF-16 would make it that of UTF-32.
        const bool may_widen = !has_option(draft.result.ours, "ENCODING") && !bytes.starts_with('\0');
        const std::optional<std::string> wide =
            may_widen && random.percent(60) ? as_utf16(bytes, random.percent(50)) : std::nullopt;
        bytes = wide.value_or(utf8_mark + bytes);
    }
    return random.percent(70) ? compressed(random, bytes) : bytes;
}

// Writes the draft's rows afresh for both sides. Each field is spelled once, as the spelling can matter.
class UntidyWriter {
public:
    explicit UntidyWriter(Draft& draft)
        : draft_(draft), random_(draft.random), syntax_(draft.syntax), delimiter_(1, syntax_.delimiter),
          fields_(draft.row_count) {
        // A header may come before the rows.
        const std::span<const Row> rows = std::span(draft.rows).last(draft.row_count);
        for (std::size_t column = 0; column < draft.copied.size(); ++column) {
            std::vector<Row> cells;
            for (const Row& row : rows)
                cells.push_back({row[column]});
            const Strings spelled = write_lines(random_, syntax_, cells);
            for (std::size_t row = 0; row < rows.size(); ++row)
                fields_[row].push_back(transcode(*syntax_.encoding, spelled[row]));
        }
    }

    void write() {
        Case& result = draft_.result;
        result.moves_rows = true;
        result.stock.input.clear();
        for (const Strings& row : fields_)
            result.stock.input += join(row, delimiter_) + "\n";
        for (Load* load : {&result.stock, &result.ours})
            std::erase_if(load->options,
                          [](const std::string& option) { return option.starts_with("HEADER"); });
        choose_options(result.ours.options);

        std::span<const Strings> rows = fields_;
        while (result.source == Source::file && result.ours.earlier_files.size() < 9 && random_.percent(60)) {
            const std::size_t count = random_.below(rows.size() + 1);
            result.ours.earlier_files.push_back(packed(draft_, file_of(rows.first(count))));
            rows = rows.subspan(count);
        }
        result.ours.input = packed(draft_, file_of(rows));
    }

private:
    void choose_options(Strings& options) {
        const auto maybe = [&](bool allowed, int chance, const char* option) {
            const bool chosen = allowed && random_.percent(chance);
            if (chosen)
                options.emplace_back(option);
            return chosen;
        };
        const bool has_blank_row = std::ranges::any_of(fields_, [&](const Strings& row) {
            return join(row, "").find_first_not_of(" \t" + delimiter_) == std::string::npos;
        });
        by_name_ = maybe(true, 60, "header by_name");
        mixes_ends_ = maybe(true, 40, "line_ends 'any'");
        has_blank_lines_ = maybe(!has_blank_row, 40, "blank_lines skip");
        has_extra_fields_ = maybe(true, 30, "extra_fields ignore");
        has_trailing_ = maybe(!has_extra_fields_, 30, "trailing_delimiter");
        titles_ = random_.pick({0, 0, 1, 3});
        options.push_back(fill("skip_lines {}", {titles_}));
    }

    void add_line(std::string& file, const std::string& line) {
        const std::string end = mixes_ends_ ? random_.pick({"\n", "\r\n", "\r"}) : syntax_.line_end;
        // Else the two would be one line end.
        const bool would_join = line.empty() && file.ends_with('\r') && end == "\n";
        file += line + (would_join ? "\r\n" : end);
    }

    void add_row(std::string& file, const Strings& row, const std::vector<std::size_t>& order,
                 std::size_t extra_fields) {
        while (has_blank_lines_ && random_.percent(20))
            add_line(file, random_.characters(" " + delimiter_, random_.below(4)));
        Strings fields;
        for (const std::size_t column : order)
            fields.push_back(column < row.size() ? row[column] : "unwanted");
        fields.insert(fields.end(), extra_fields, "extra");
        if (has_trailing_ && random_.percent(80))
            fields.emplace_back();
        add_line(file, join(fields, delimiter_));
    }

    std::string file_of(std::span<const Strings> rows) {
        std::vector<std::size_t> order(draft_.copied.size());
        std::iota(order.begin(), order.end(), 0);
        // The order decides which of a row's bad values is reported.
        if (by_name_ && !draft_.has_planted_faults)
            random_.shuffle(order);
        if (by_name_ && has_extra_fields_)
            order.insert(order.begin() + static_cast<long>(random_.below(order.size() + 1)), order.size());

        std::string file;
        for (int i = 0; i < titles_; ++i)
            add_line(file, random_.pick({"Report", "", "a \"lone, quote", "\\."}));
        if (by_name_) {
            Strings names;
            for (const Column& column : draft_.copied)
                names.push_back(random_.percent(20) ? " " + column.name + " " : column.name);
            add_row(file, names, order, 0);
        }
        for (const Strings& row : rows)
            add_row(file, row, order, has_extra_fields_ ? random_.below(3) : 0);
        return file;
    }

    Draft& draft_;
    Random& random_;
    const Syntax& syntax_;
    std::string delimiter_;
    std::vector<Strings> fields_;
    int titles_ = 0;
    bool by_name_ = false;
    bool mixes_ends_ = false;
    bool has_blank_lines_ = false;
    bool has_extra_fields_ = false;
    bool has_trailing_ = false;
};

bool may_rewrite(const Draft& draft) {
    const Case& result = draft.result;
    // The notices of skipped rows give their lines.
    return !result.binary && !draft.copied.empty() && !result.skips_bad_values &&
           std::string_view(",;|\t").find(draft.syntax.delimiter) != std::string_view::npos;
}

// Damage may have put a mark at the start, which only stock would take for data.
void drop_marks(Case& result) {
    std::string& input = result.stock.input;
    for (const std::string_view mark : {utf8_mark, "\xff\xfe", "\xfe\xff"})
        while (input.starts_with(mark))
            input.erase(0, mark.size());
    result.ours.input = input;
}

} // namespace

void disguise_input(Draft& draft) {
    drop_marks(draft.result);
    if (may_rewrite(draft) && draft.random.percent(30))
        UntidyWriter(draft).write();
    else if (draft.random.percent(20))
        draft.result.ours.input = packed(draft, draft.result.ours.input);
}

} // namespace differential
