// What PL/pgSQL's library offers to other extensions. Its header makes _() translate as that library does.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "plpgsql.h"
}

#define PLPGSQL_FUNCTION(name)                                                                               \
    reinterpret_cast<decltype(&(name))>(                                                                     \
        reinterpret_cast<void*>(load_external_function("$libdir/plpgsql", #name, true, nullptr)))

namespace parallel_copy {

struct Plpgsql {
    decltype(&plpgsql_compile) compile = PLPGSQL_FUNCTION(plpgsql_compile);
    decltype(&plpgsql_ns_lookup) look_up_name = PLPGSQL_FUNCTION(plpgsql_ns_lookup);
    decltype(&plpgsql_stmt_typename) statement_name = PLPGSQL_FUNCTION(plpgsql_stmt_typename);
    decltype(&plpgsql_recognize_err_condition) sqlstate_of =
        PLPGSQL_FUNCTION(plpgsql_recognize_err_condition);
};

} // namespace parallel_copy

#undef PLPGSQL_FUNCTION
