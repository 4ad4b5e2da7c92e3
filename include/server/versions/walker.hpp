// Before PostgreSQL 16, the server's tree walkers take a callback without a prototype.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

inline auto as_walker(bool (*callback)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
    return callback;
#else
    return reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(callback));
#endif
}

inline auto as_mutator(Node* (*callback)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
    return callback;
#else
    return reinterpret_cast<Node* (*)()>(reinterpret_cast<void (*)()>(callback));
#endif
}

} // namespace parallel_copy
