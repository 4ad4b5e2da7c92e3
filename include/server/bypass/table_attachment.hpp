// Keeps an object of ours with a table that rows are routed to, in the field where CopyFrom() keeps its
// buffer. Only that function reads the field, and it never sees a ResultRelInfo of ours.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Null until attach() is called.
template <class Object>
Object* attached_to(const ResultRelInfo* table) {
    return reinterpret_cast<Object*>(table->ri_CopyMultiInsertBuffer);
}

template <class Object>
void attach(ResultRelInfo* table, Object* object) {
    table->ri_CopyMultiInsertBuffer = reinterpret_cast<CopyMultiInsertBuffer*>(object);
}

} // namespace parallel_copy
