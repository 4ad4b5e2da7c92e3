// Builds the WAL record of heap_multi_insert() for a page that we have filled ourselves. It has the same
// form, so the server's own redo and logical decoding read it.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/buf.h"
}

namespace parallel_copy {

// Logs the page's tuples from "first" to its last. Call it in the critical section that has added them, which
// must have initialised the page if they are its only ones, and must have cleared no bit of the visibility
// map.
void log_multi_insert(Relation heap, Buffer buffer, OffsetNumber first, bool frozen, bool ends_batch);

} // namespace parallel_copy
