// The string of the option "set". The names in it decide how the input is read, and the input may decide
// their types, so it is taken in two steps.
#pragma once

#include "model/input_plan.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

class SetClause {
public:
    // Parses it. Without the option, "option" is null, and nothing is assigned.
    SetClause(const char* option, Relation target);

    const Assignments& assignments() const { return assignments_; }
    bool reads_file_name() const { return reads_file_name_; }
    // Adds the assigned columns to a copy of the list.
    List* with_assigned(List* columns) const;

    // Gives the plan its expressions, when its operands have their types. For a plan that is only explained,
    // one may be of type unknown, and takes the type that its place calls for.
    void analyse(InputPlan& plan) const;

private:
    static bool note_names(Node* node, void* self);
    void parse_targets();
    void add_column(const ResTarget& target);
    void add_operand(const char* name, AttrNumber column);
    Node* analyse_value(ParseState* parse, const ResTarget& target, AttrNumber attribute,
                        const Assignments& assignments) const;

    Relation target_;
    const char* statement_ = nullptr; // What the server's parser gets.
    List* targets_ = NIL;
    Array<FieldPlan> columns_;
    Array<Operand> operands_;
    Assignments assignments_;
    bool reads_file_name_ = false;
};

} // namespace parallel_copy
