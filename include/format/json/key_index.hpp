// Finds the value that a record gives for each of the plan's fields.
//
// A member's "lead" is all from the end of the value before it up to its own, such as `, "name": `. Records
// mostly repeat their keys in one order, so each lead remembers which came next, and one comparison then
// stands for the comma, the key, the colon and the look-up.
#pragma once

#include "format/json/unescaper.hpp"
#include "pure/json/syntax.hpp"
#include "pure/scan/nesting.hpp"
#include "pure/sniff/names.hpp"

namespace parallel_copy {

class KeyIndex {
public:
    KeyIndex(const InputPlan& plan, TupleDesc table);

    // For any text. Returns false unless it is a record whose keys are familiar and need no decision. It
    // checks all but what is nested in the value for a json or jsonb column.
    bool locate_quickly(std::string_view row);

    // For a valid object. Raises an error about a key that cannot be loaded or left out.
    void locate(std::string_view row);

    // What either has found, by field.
    std::span<const json::Value> values() const { return values_.first(values_.size() - 1); }

    // The keys that locate() has left out, as they are written.
    std::span<const std::string_view> dropped_keys() const { return dropped_.span(); }

    // They are familiar from now on, unless they could be a column's in another row.
    void accept_dropped_keys();

    // By operand, whether any record has given it.
    std::span<const bool> met_operands() const { return met_operands_; }

    // For a row that has been loaded. The result lasts until the next call.
    std::span<const FieldPlan> fields_given_by(std::string_view row);

private:
    using Match = sniff::ColumnNames::Match;

    struct Lead {
        bool begins(const char* other) const;

        std::string_view text;
        Match match;
        Match operand;
        uint32 slot;      // In values_, whose last takes all that is dropped.
        bool is_familiar; // It has a field, or is known to be dropped.
        bool holds_json;
        Lead* next;
    };

    struct Member {
        Lead* lead; // Null if there was no room for it.
        Match match;
        Match operand;
        json::Value key;
        json::Value value;
    };

    Lead*& bucket_of(std::string_view text);
    Lead* find_lead(const char* start, const char* end, bool is_first);
    const char* pass_nested(const char* start, const char* end, const Lead& lead, json::Value& value) const;
    Member identify(std::string_view lead_text, const json::Value& key, const json::Value& value);
    bool is_for_no_column(Match match) const {
        return match.column == sniff::no_column || match.column >= first_assigned_;
    }
    void forget_leads();
    bool give_to_operands(int first, const json::Value& value);
    bool place_operand(const Member& member);
    void place(const Member& member);
    [[noreturn]] void raise_unknown(const Member& member) const;

    const InputPlan& plan_;
    std::size_t column_count_; // Of the plan's fields. The others are the operands.
    Columns columns_;          // Of those fields, the forbidden ones, and the assigned ones.
    int first_assigned_;
    std::span<bool> holds_json_;
    const sniff::ColumnNames* names_;
    const sniff::ColumnNames* operand_names_;
    std::size_t (*skim_)(const char* data, std::size_t size, Nesting& state);
    Unescaper unescaper_{true};
    Array<char> name_;

    MemoryContext lead_memory_ = make_context("parallel_copy keys");
    std::span<Lead*> buckets_;
    std::size_t lead_count_ = 0;
    Lead* first_lead_ = nullptr;

    std::span<json::Value> values_;
    std::span<int> looseness_; // Of the closest key that the row has for each column.
    std::span<int> operand_looseness_;
    std::span<bool> met_operands_;
    Array<Member> members_;
    Array<std::string_view> dropped_;
    Array<FieldPlan> given_;
};

} // namespace parallel_copy
