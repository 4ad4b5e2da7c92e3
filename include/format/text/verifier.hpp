// The leader's side of verifying what the statement left open. It gets the readers' evidence in the order of
// the input, so its verdict does not depend on how the rows were shared out.
#pragma once

#include "format/text/evidence_log.hpp"

namespace parallel_copy {

// Whole rows of a file, or at least their start.
struct Excerpt {
    Array<char> text;
    uint64 line_before = 0;
};

class Verifier {
public:
    Verifier(const InputPlan& plan, TupleDesc columns);

    // For each file that has rows, before its last ones are loaded. The excerpts are the verifier's from then
    // on.
    void expect_end(const Excerpt& first_rows, const Excerpt& last_rows) {
        ends_.push({first_rows, last_rows});
    }
    // As Cutter::weigh().
    std::optional<uint64> weigh(std::span<const char> payload);

    // A question that is still open counts too, so ask only after an objection or after all rows.
    std::optional<uint64> fault_line() const;
    [[noreturn]] void raise_fault() const;
    void report() const;
    const Findings& findings() const { return findings_; }

private:
    struct Ends {
        Excerpt first_rows;
        Excerpt last_rows;
    };

    void add_counts(const Evidence& evidence, std::span<const double> sums);
    std::optional<uint64> check_last_rows();
    void object(const Problem& problem, std::size_t file);

    const InputPlan& plan_;
    TupleDesc columns_;
    Findings findings_;
    Problem problem_;
    uint64 problem_line_ = 0;
    uint64 blank_lines_ = 0;
    uint64 headings_ = 0;

    Array<Ends> ends_;
    std::size_t ends_checked_ = 0;
    // Of the file whose rows are being counted.
    std::size_t file_ = 0;
    std::span<double> sums_;
    uint64 rows_begun_ = 0;
    uint64 rows_summed_ = 0;
};

[[noreturn]] void raise_problem(const Problem& problem);

} // namespace parallel_copy
