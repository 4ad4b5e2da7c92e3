#include "format/text/row_tally.hpp"

namespace parallel_copy {

RowTally::RowTally(const InputPlan& plan, EvidenceLog& log)
    : plan_(plan), log_(log), sums_(make_span<double>(plan.checks.summed.size())),
      amounts_(make_span<double>(sums_.size())) {
    auto mark = [&](std::string_view start) {
        if (!start.empty())
            may_begin_no_row_[static_cast<uint8>(start[0])] = true;
    };
    for (std::span<const char> rest = plan.checks.headings; !rest.empty();)
        mark(headings_.push(take_string(rest)));
    for (std::string_view start :
         {std::string_view(" "), {"\t"}, {"#"}, plan.dialect.whole_delimiter(), plan.dialect.comment.view()})
        mark(start);
}

RowTally::Line RowTally::kind_of(std::string_view line) const {
    const Guesses& guesses = plan_.checks.guesses;
    if (plan_.dialect.is_comment(line))
        return Line::comment;
    if ((plan_.tolerance.skip_blank_lines || guesses.doubts_blank_lines) && plan_.dialect.is_blank(line))
        return plan_.tolerance.skip_blank_lines ? Line::blank : Line::doubtful_blank;
    if (std::ranges::find(headings_, line) != headings_.end())
        return Line::heading;
    return guesses.doubts_hash_lines && line.starts_with('#') ? Line::doubtful_comment : Line::row;
}

bool RowTally::is_data(std::string_view line) {
    const Line kind = kind_of(line);
    counts_.blank_lines += kind == Line::blank ? 1 : 0;
    counts_.headings += kind == Line::heading ? 1 : 0;
    if (kind >= Line::doubtful_blank)
        log_.doubt(kind == Line::doubtful_blank ? Doubt::blank_line : Doubt::hash_line, line);
    return kind == Line::row;
}

double RowTally::amount_in(std::string_view text) const {
    double plain = 0;
    const char decimal = plan_.spelling.separators.decimal;
    if (decimal == '.' && decode_float(text.data(), text.size(), plain))
        return plain;
    return amount_of(text, decimal).value_or(Amount{}).value;
}

void RowTally::clear() {
    counts_ = {};
    std::ranges::fill(sums_, 0);
    forget_row();
}

void RowTally::send(Evidence::Kind kind) {
    log_.send_counts(kind, counts_, sums_);
    clear();
}

} // namespace parallel_copy
