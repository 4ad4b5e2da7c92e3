// A reader's side of verifying what the statement left open. It tells the leader what it is the first of its
// kind to meet, and the leader's Verifier judges.
#pragma once

#include "exchange/messages.hpp"
#include "model/input_plan.hpp"

namespace parallel_copy {

// The payload of Message::evidence.
struct Evidence {
    enum class Kind : uint8 {
        clue,
        lost_clue, // It is assumed, and nothing in the input settles it.
        doubt,
        counts,      // Followed by a double for each summed column.
        last_counts, // The last rows of the file come next.
        remark,      // From here on, the first byte of a payload that is the format's own.
    };

    struct Counts {
        uint64 blank_lines;
        uint64 headings;
        uint64 rows_begun;
        uint64 rows_summed;
    };

    Kind kind;
    uint64 line; // That the reader is at.
    Clue clue;
    Doubt doubt;
    Witness witness;
    Counts counts;
};

class EvidenceLog {
public:
    EvidenceLog(const InputPlan& plan, TupleDesc columns, Outbox& leader);

    // Returns the answer by which to read the value. For one that has two readings, this may read the input's
    // files.
    bool answer(Clue clue, std::string_view value) {
        const std::optional<bool>& known = known_[static_cast<std::size_t>(clue.question)];
        if (known && (clue.support != Support::shown || clue.answer == *known))
            return *known;
        return has_noted(clue) ? clue.answer : find_answer(clue, value);
    }
    // The answer, once only a value that contradicts it is worth a report.
    std::optional<bool> settled(Question question) const {
        return known_[static_cast<std::size_t>(question)];
    }
    void note(Clue clue, std::string_view value);
    bool has_noted(Clue clue) const { return noted_.has(clue); }
    void doubt(Doubt doubt, std::string_view value);
    void send_counts(Evidence::Kind kind, Evidence::Counts counts, std::span<const double> sums);

    // If the checks are closed, the leader is told nothing. What it would object to is the row's error.
    void forget_objection() { has_objection_ = false; }
    void end_row() const {
        if (unlikely(has_objection_))
            raise_objection();
    }

    // An error at such a time is no fault of the row.
    bool is_looking_ahead() const { return is_looking_ahead_; }

    uint64 line = 0; // On which the current row begins.

private:
    bool find_answer(Clue clue, std::string_view value);
    void object(const Problem& problem);
    [[noreturn]] void raise_objection() const;
    Witness witness(std::string_view value) const;
    void send(Evidence::Kind kind, Clue clue, const Witness& seen);

    const InputPlan& plan_;
    TupleDesc columns_;
    Outbox& leader_;
    Findings noted_;
    // Only from the plan or from looking ahead, since what a process happens to meet must not decide a load.
    std::array<std::optional<bool>, question_count> known_;
    std::array<bool, question_count> has_looked_{};
    bool is_looking_ahead_ = false;
    bool has_doubted_ = false;
    bool has_objection_ = false;
    Problem* objection_;
};

} // namespace parallel_copy
