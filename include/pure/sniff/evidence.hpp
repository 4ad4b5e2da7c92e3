// The guesses of "dialect auto" about values, which the whole load verifies.
//
// Each question has two answers. A value may show an answer, as 25/11/2024 does, or may have to be read by
// one that is only assumed. A load stands if no answer is contradicted, and none stays assumed.
#pragma once

#include "pure/base/short_text.hpp"
#include "pure/decode/date_forms.hpp"
#include "pure/decode/number_forms.hpp"
#include "pure/sniff/columns.hpp"
#include "pure/sniff/rows.hpp"
#include "pure/sniff/wording.hpp"

#include <bitset>

namespace parallel_copy {

// The answer is yes for COPY's text format, for a decimal comma, and for the day before the month.
enum class Question : std::uint8_t { has_escapes, has_decimal_comma, has_day_first };
inline constexpr std::size_t question_count = 3;

enum class Support : std::uint8_t {
    shown,
    assumed,
    presumed, // By a custom or a setting, which holds unless the input contradicts it.
};

struct Clue {
    Question question;
    bool answer;
    Support support;
};

struct Witness {
    Witness() = default;
    Witness(std::uint32_t in_file, std::uint64_t at_line, std::string_view seen)
        : file(in_file), line(at_line), value(sniff::excerpt(seen)) {}

    explicit operator bool() const { return line != 0; }

    std::uint32_t file = 0;
    std::uint64_t line = 0;
    ShortText<60> value;
};

// What no further input can settle.
enum class Doubt : std::uint8_t { null_word, backslash_n, blank_line, hash_line, unnamed_value, short_year };
Problem problem_with(Doubt doubt, const Witness& witness);

// The first witness of each clue.
class Findings {
public:
    bool has(Clue clue) const { return bool(witnesses_[slot(clue)]); }
    const Witness& witness(Clue clue) const { return witnesses_[slot(clue)]; }
    void add(Clue clue, const Witness& seen) { witnesses_[slot(clue)] = has(clue) ? witness(clue) : seen; }

    // Before a value is stored, what was supposed for it can still give way.
    void forget(Question question, Support support);

    std::optional<bool> shown(Question question) const;
    // The clue that is at fault, if there is one. Of two that contradict each other it is the later.
    std::optional<Clue> contradiction(Question question) const;
    std::optional<Clue> contradiction() const;
    std::optional<Clue> unproved() const;
    Problem problem_with(Clue clue) const;

private:
    static constexpr std::size_t slot(Clue clue) {
        return (static_cast<std::size_t>(clue.question) * 2 + (clue.answer ? 1 : 0)) * 3 +
               static_cast<std::size_t>(clue.support);
    }
    std::optional<Clue> first_for(Question question, bool answer) const;

    std::array<Witness, question_count * 2 * 3> witnesses_;
};

// What the statement leaves to the input.
struct Guesses {
    std::array<bool, question_count> open{};
    bool groups_digits = false; // No thousands separator is given.
    bool weighs_backslash_n =
        false; // It is not given as a marker of NULL, and neither is the server's option.
    bool doubts_null_words = false;  // The server's option NULL is not given.
    bool doubts_blank_lines = false; // In a file of one column.
    bool doubts_hash_lines = false;  // The file begins with some.
    bool may_have_escapes = false;   // The delimiter is one that COPY's text format often has.
    bool is_comma_usual = false;     // The delimiter is that of the countries that write a decimal comma.
    DateOrder date_style = DateOrder::mdy;
    bool date_style_is_chosen = false; // By the connection.
    Findings findings;
    // What the survey has met, for the notice.
    std::array<bool, group_marks.size()> saw_group_mark{};
    bool saw_formatted_number = false;
    // And of the dates with a short year.
    Witness short_year;
    bool rules_out_year_first = false;
    std::bitset<100> first_parts;
    std::bitset<100> last_parts;

    bool is_open(Question question) const { return open[static_cast<std::size_t>(question)]; }

    // Each returns nothing for a value that reads alike under both answers, or under neither.
    std::optional<Clue> weigh_field(std::string_view raw, ColumnKind kind, const Dialect& dialect) const;
    std::optional<Clue> weigh_number(const NumberShape& shape, ColumnKind kind) const;
    std::optional<Clue> weigh_date(const DateShape& date) const;
    bool may_begin_with_year(const DateShape& date) const;
    void add_short_year(const DateShape& date, const Witness& seen);
    bool seems_to_begin_with_year() const;

    // Reads all whole rows, and adds their clues to the findings.
    void survey(sniff::RowReader& rows, Columns fields, std::uint32_t file);
};

} // namespace parallel_copy
