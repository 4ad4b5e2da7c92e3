// What the catalog says of a function, and what we know of it beyond that.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "catalog/pg_proc.h"
}

namespace parallel_copy {

class FunctionTraits {
public:
    explicit FunctionTraits(Oid function);

    const FormData_pg_proc* operator->() const { return &form_; }

    bool is_built_in() const;
    bool is_compiled() const;
    bool is_in_sql() const;
    bool is_in_plpgsql() const;
    bool is_volatile() const { return form_.provolatile == PROVOLATILE_VOLATILE; }
    bool is_marked_safe() const { return form_.proparallel == PROPARALLEL_SAFE || is_seeded_random(); }

    // Under stock COPY, the queries of a volatile function see the earlier rows of the same load.
    bool sees_loaded_rows() const;
    // Whether a process can go on after its errors without a rollback.
    bool leaves_no_state() const;
    // Whether it gives the same under any snapshot, and whatever the load has stored so far.
    bool ignores_stored_rows() const;
    // Its values follow setseed(). It is restricted only so that one seed serves a whole query.
    bool is_seeded_random() const;
    // Its values rise from call to call, as those of a clock do, or may for all we know.
    bool tells_time() const;
    // It shows how a value is laid out, which its type's functions hide.
    bool measures_values() const;
    // A worker has the database's encoding in place of the client's.
    bool needs_client_encoding() const;

    // A copy of one of the catalog's columns of variable length, unless that is null.
    std::optional<Datum> attribute(AttrNumber column) const;
    // Null unless it is in SQL or PL/pgSQL.
    const char* source() const;
    // Applies those of its SET clauses that decide what its source means, until the nest level ends.
    void apply_parser_settings() const;

private:
    bool is_named(std::initializer_list<std::string_view> names) const;

    FormData_pg_proc form_;
};

// For a worker. The planner cannot see every way in which one function comes to call another, so this raises
// an error if one that would see loaded rows has run after all, and the target is about to be read.
void guard_against_volatile_functions(Oid target);

} // namespace parallel_copy
