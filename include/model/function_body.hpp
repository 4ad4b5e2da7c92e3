// What the text of a function in SQL or PL/pgSQL may use. It goes by words, without resolving types, so it
// errs towards finding too much: a name stands for every function in reach that has it.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

struct FunctionBody {
    explicit FunctionBody(const char* source);

    List* functions = NIL; // OIDs, also of those behind users' operators.
    List* relations = NIL; // OIDs.
    bool builds_queries = false;
    bool catches_errors = false;
    // Whether it has a command that a STABLE function must not.
    bool may_write = false;
};

} // namespace parallel_copy
