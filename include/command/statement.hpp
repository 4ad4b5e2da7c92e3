// The part of a plan that follows from the statement alone.
#pragma once

#include "command/request.hpp"
#include "model/load_plan.hpp"
#include "source/pattern.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

// How to read the input, whose fields are taken to be the listed columns. This checks the server's options.
LoadPlan plan_reading(ParseState* parse, Relation target, List* columns, const Request& request);
std::span<const FieldPlan> fields_for(List* columns);

// Makes the plan one for the files of a pattern, which all have its fields.
void name_files(LoadPlan& plan, std::span<const ListedFile> files);

// Adds what BeginCopyFrom() has worked out.
LoadPlan complete_statement(LoadPlan plan, CopyFromState copy);

} // namespace parallel_copy
