// The statement that loads rejected rows again: how a load writes it, and how a retry reads it.
#pragma once

#include "command/request.hpp"
#include "settle/load_description.hpp"

namespace parallel_copy {

// Call when the input has shown its options, and its fields are mapped.
LoadDescription describe_load(const CopyStmt& statement, const Request& request, const InputPlan& plan,
                              Relation target);

// Raises an error unless the text is one COPY FROM STDIN.
CopyStmt* parse_retry_statement(const char* text);

// Replaces the options that were for the load as a whole, or for its files, by those of a retry.
List* options_for_retry(List* options);

// The value of an option that has a single one, or else "".
std::string_view option_value(const CopyStmt& statement, std::string_view name);

} // namespace parallel_copy
