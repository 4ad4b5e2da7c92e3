// Words the INSERT that does with a FedStatement's rows what the load's options ask for.
#pragma once

#include "model/load_plan.hpp"

namespace parallel_copy {

class InsertText {
public:
    InsertText(const Statement& statement, Relation target);

    // The target's columns that the rows give, which are all but the generated ones.
    std::span<const AttrNumber> attributes() const { return attributes_.span(); }
    TupleDesc columns() const { return columns_; }

    // "is_set" says by the target's columns which of them an update sets.
    const char* statement(std::span<const bool> is_set) const;

private:
    const char* name_of(AttrNumber attribute) const;
    const char* list(std::span<const AttrNumber> attributes, const char* qualifier = "") const;
    void append_conflict_clause(StringInfo text, std::span<const bool> is_set) const;

    const Statement& statement_;
    Relation target_;
    Array<AttrNumber> attributes_;
    Array<AttrNumber> key_;
    TupleDesc columns_;
};

} // namespace parallel_copy
