// Rewrites numbers and dates from the input's conventions to those of the server.
#pragma once

#include "format/text/evidence_log.hpp"

namespace parallel_copy {

// How the values of a column are read.
struct ValueRule {
    // What its decoder is offered first. That is quick, and takes most values.
    enum class Start : uint8 {
        as_written,
        with_standard_separators,
        with_day_first,
        with_month_first,
        nothing
    };

    bool is_plain() const { return !is_respelled && sum < 0; }

    ColumnKind kind = ColumnKind::other;
    Start start = Start::as_written;
    bool is_respelled = false;
    int16 sum = -1; // Its place among the summed columns.
};

struct Respelled {
    enum class Kind : uint8 { text, null, refused, for_template };

    Kind kind;
    std::string_view text = {};
};

// A text that it returns is padded, and lasts until the next call.
class Respeller {
public:
    Respeller(const InputPlan& plan, TupleDesc columns, EvidenceLog& log);

    const ValueRule& rule(int column) const { return rules_[column]; }
    // Call between chunks. Returns true if what was learnt of the input has changed some rules.
    bool revise_rules();

    // Returns false if the value has to be respelled first.
    [[gnu::always_inline]] bool start(const ValueRule& rule, std::string_view& text) {
        if (likely(rule.start == ValueRule::Start::as_written))
            return true;
        if (rule.start == ValueRule::Start::with_day_first ||
            rule.start == ValueRule::Start::with_month_first) {
            text = put_year_first(text, rule.start == ValueRule::Start::with_day_first, buffer_.data());
            return true;
        }
        if (rule.start == ValueRule::Start::nothing || text.size() > usual_size)
            return false;
        text = {buffer_.data(),
                standardise_number(text.data(), text.size(), quick_separators_, buffer_.data())};
        return text.size() != misplaced_separator;
    }
    Respelled respell(ColumnKind kind, std::string_view text);
    // Has the server read a value for_template. With "is_soft" its error is a refusal.
    Respelled apply_template(ColumnKind kind, std::string_view text, bool is_soft);

private:
    static constexpr std::size_t usual_size = 256;

    ValueRule rule_for(ColumnKind kind) const;
    std::optional<DateOrder> given_order(ColumnKind kind, bool has_short_year) const;
    Respelled respell_number(ColumnKind kind, std::string_view text);
    Separators separators_for(const NumberShape& shape, ColumnKind kind, std::string_view text);
    Respelled respell_date(ColumnKind kind, std::string_view text);
    Respelled respell_dates(ColumnKind kind, std::string_view text);
    std::optional<DateOrder> order_for(const DateShape& date, ColumnKind kind, std::string_view text);
    const DateTemplate& template_for(ColumnKind kind) const {
        return templates_[kind == ColumnKind::date ? 0 : 1];
    }
    Respelled written(std::size_t size) const { return {Respelled::Kind::text, {buffer_.data(), size}}; }

    const Spelling& spelling_;
    const Checks& checks_;
    EvidenceLog& log_;
    std::array<DateTemplate, 2> templates_;
    Separators quick_separators_;
    std::optional<bool> has_day_first_; // As the rules have it.
    std::span<ValueRule> rules_;
    Array<char> buffer_;
    Array<char> composed_;
};

} // namespace parallel_copy
