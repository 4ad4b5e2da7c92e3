// Reads code with the server's own parser, to prove it safe whatever its marking.
#pragma once

#include "model/function_traits.hpp"
#include "server/action.hpp"

extern "C" {
#include "parser/parse_node.h"
#include "parser/parser.h"
}

namespace parallel_copy {

// Returns false if the proof gives up, or meets any error in the code. That may lie where no row goes, and is
// otherwise for the server to raise at its row. In parallel mode, where a proof is only repeated, it is
// raised.
bool attempt_proof(Action proof);
[[noreturn]] void give_up_proof(const char* reason);

// The value of a statement that is one expression, and no query. "parse" resolves its names.
Node* parse_lone_expression(ParseState* parse, const char* source, RawParseMode mode);
// That which is the whole body of a function in SQL. Call it in the function's scope.
Node* parse_sql_body(const FunctionTraits& function);

} // namespace parallel_copy
