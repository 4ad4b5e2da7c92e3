// The part of a plan that follows from the statement alone.
#pragma once

#include "command/request.hpp"
#include "model/load_plan.hpp"
#include "source/input.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

// The input's fields are taken to be the listed columns. This checks the server's options.
Statement read_statement(ParseState* parse, Oid target, List* columns, const Request& request);
std::span<const FieldPlan> fields_for(List* columns);

// Makes the plan one for the files of a pattern or an archive, which all have its fields, unless that is
// done.
void name_files(InputPlan& plan, const Input& input);

// These take what BeginCopyFrom() has worked out.
void mark_forced_fields(InputPlan& plan, CopyFromState copy);
std::span<const char> pack_nodes(CopyFromState copy, Node* where);

} // namespace parallel_copy
