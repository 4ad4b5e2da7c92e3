#include "format/text/verifier.hpp"

#include "format/text/column_kinds.hpp"
#include "pure/sniff/footer.hpp"

namespace parallel_copy {

Verifier::Verifier(const InputPlan& plan, TupleDesc columns)
    : plan_(plan), columns_(columns), findings_(plan.checks.guesses.findings),
      sums_(make_span<double>(plan.checks.summed.size())) {}

void Verifier::object(const Problem& problem, std::size_t file) {
    problem_ = problem;
    problem_line_ = line_before_file(file) + problem.line;
}

std::optional<uint64> Verifier::weigh(std::span<const char> payload) {
    const Evidence& evidence = values_in<Evidence>(payload)[0];
    switch (evidence.kind) {
    case Evidence::Kind::clue:
    case Evidence::Kind::lost_clue:
        findings_.add(evidence.clue, evidence.witness);
        if (auto clue = evidence.kind == Evidence::Kind::clue ? findings_.contradiction() : evidence.clue)
            object(findings_.problem_with(*clue), findings_.witness(*clue).file);
        break;
    case Evidence::Kind::doubt:
        object(problem_with(evidence.doubt, evidence.witness), evidence.witness.file);
        break;
    case Evidence::Kind::counts:
    case Evidence::Kind::last_counts:
        add_counts(evidence, values_in<double>(payload.subspan(sizeof(evidence))));
        return evidence.kind == Evidence::Kind::last_counts ? check_last_rows() : std::nullopt;
    case Evidence::Kind::remark:
        break;
    }
    return problem_ ? std::optional(evidence.line) : std::nullopt;
}

void Verifier::add_counts(const Evidence& evidence, std::span<const double> sums) {
    if (std::exchange(file_, file_of_line(evidence.line)) != file_of_line(evidence.line)) {
        std::ranges::fill(sums_, 0);
        rows_begun_ = rows_summed_ = 0;
    }
    std::ranges::transform(sums, sums_, sums_.begin(), std::plus());
    blank_lines_ += evidence.counts.blank_lines;
    headings_ += evidence.counts.headings;
    rows_begun_ += evidence.counts.rows_begun;
    rows_summed_ += evidence.counts.rows_summed;
}

std::optional<uint64> Verifier::check_last_rows() {
    auto& [first, last] = ends_[ends_checked_++];
    const std::span<const AttrNumber> summed = plan_.checks.summed;
    const std::span<const FieldPlan> fields = plan_.fields_at(last.line_before);
    Array<std::optional<double>> sums;
    for (const FieldPlan& field : fields) {
        const auto slot = std::ranges::find(summed, field.attribute);
        sums.push(slot != summed.end() ? std::optional(sums_[slot - summed.begin()]) : std::nullopt);
    }
    const auto reader = [&](const Excerpt& rows, bool is_whole) {
        return sniff::RowReader({rows.text.data(), rows.text.size()}, is_whole, plan_.dialect,
                                line_in_file(rows.line_before));
    };
    const bool has_decimal_comma =
        findings_.shown(Question::has_decimal_comma).value_or(plan_.spelling.separators.decimal == ',');
    object(sniff::check_footer({reader(first, false), reader(last, true), describe_columns(columns_, fields),
                                has_decimal_comma ? ',' : '.', sums.span(), rows_summed_,
                                rows_begun_ - rows_summed_, plan_.tolerance.pad_missing_fields,
                                plan_.file_fields.size() > 1}),
           file_);
    first.text.release();
    last.text.release();
    return problem_ ? std::optional(last.line_before + 1) : std::nullopt;
}

std::optional<uint64> Verifier::fault_line() const {
    if (problem_)
        return problem_line_;
    const std::optional<Clue> clue = findings_.unproved();
    if (!clue)
        return std::nullopt;
    return line_before_file(findings_.witness(*clue).file) + findings_.witness(*clue).line;
}

void Verifier::raise_fault() const {
    const std::optional<Clue> clue = findings_.unproved();
    raise_problem(problem_ || !clue ? problem_ : findings_.problem_with(*clue));
}

void Verifier::report() const {
    if (blank_lines_ > 0 && plan_.checks.dialect_is_guessed)
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " blank row was skipped",
                                      UINT64_FORMAT " blank rows were skipped", blank_lines_, blank_lines_));
    if (headings_ > 0)
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " line that repeats or underlines the header was skipped",
                                      UINT64_FORMAT " lines that repeat or underline the header were skipped",
                                      headings_, headings_));
}

void raise_problem(const Problem& problem) {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg_internal("%s", problem.message.c_str()),
            errdetail_internal("%s", problem.detail.c_str()), errhint("%s", problem.remedy.c_str()));
    pg_unreachable();
}

} // namespace parallel_copy
