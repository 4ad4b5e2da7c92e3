#include "format/text/evidence_log.hpp"

#include "format/text/look_ahead.hpp"
#include "format/text/verifier.hpp"

namespace parallel_copy {

EvidenceLog::EvidenceLog(const InputPlan& plan, TupleDesc columns, Outbox& leader)
    : plan_(plan), columns_(columns), leader_(leader), noted_(plan.checks.guesses.findings),
      objection_(plan.checks.is_closed ? make<Problem>() : nullptr) {
    for (std::size_t question = 0; question < question_count; question++)
        known_[question] = noted_.shown(static_cast<Question>(question));
}

Witness EvidenceLog::witness(std::string_view value) const {
    return {static_cast<uint32>(file_of_line(line)), line_in_file(line), value};
}

void EvidenceLog::send(Evidence::Kind kind, Clue clue, const Witness& seen) {
    noted_.add(clue, seen);
    leader_.send(Message::evidence,
                 bytes_of(Evidence{.kind = kind, .line = line, .clue = clue, .witness = seen}));
}

void EvidenceLog::note(Clue clue, std::string_view value) {
    if (has_noted(clue))
        return;
    if (!plan_.checks.is_closed) {
        send(Evidence::Kind::clue, clue, witness(value));
        return;
    }
    Findings with_clue = noted_;
    with_clue.add(clue, witness(value));
    if (with_clue.contradiction() || with_clue.unproved())
        object(with_clue.problem_with(clue));
}

void EvidenceLog::object(const Problem& problem) {
    *objection_ = problem;
    has_objection_ = true;
}

void EvidenceLog::raise_objection() const {
    raise_problem(*objection_);
}

// A decimal point or CSV that is presumed is so common that looking would slow down most loads.
bool EvidenceLog::find_answer(Clue clue, std::string_view value) {
    const auto question = static_cast<std::size_t>(clue.question);
    const bool is_worth_looking =
        clue.support == Support::assumed ||
        (clue.support == Support::presumed && clue.question == Question::has_day_first);
    if (!is_worth_looking || plan_.checks.paths.empty() || std::exchange(has_looked_[question], true)) {
        note(clue, value);
        return clue.answer;
    }

    is_looking_ahead_ = true;
    const Findings found = look_ahead(plan_, columns_, clue.question);
    is_looking_ahead_ = false;
    known_[question] = found.shown(clue.question);
    if (!known_[question]) {
        send(clue.support == Support::assumed ? Evidence::Kind::lost_clue : Evidence::Kind::clue, clue,
             witness(value));
        return clue.answer;
    }
    const Clue shown{clue.question, known_[question] == true, Support::shown};
    send(Evidence::Kind::clue, shown, found.witness(shown));
    return shown.answer;
}

void EvidenceLog::doubt(Doubt doubt, std::string_view value) {
    if (plan_.checks.is_closed)
        object(problem_with(doubt, witness(value)));
    else if (!std::exchange(has_doubted_, true))
        leader_.send(
            Message::evidence,
            bytes_of(Evidence{
                .kind = Evidence::Kind::doubt, .line = line, .doubt = doubt, .witness = witness(value)}));
}

void EvidenceLog::send_counts(Evidence::Kind kind, Evidence::Counts counts, std::span<const double> sums) {
    leader_.send(Message::evidence, bytes_of(Evidence{.kind = kind, .line = line, .counts = counts}),
                 bytes_of(sums));
}

} // namespace parallel_copy
