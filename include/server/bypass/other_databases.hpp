// Looks for an extension in every database of the server, without connecting to any.
#pragma once

namespace parallel_copy {

// False only if no database has it, whichever way the transactions of others end. Waits for no lock on a
// database: one that is being copied, moved or dropped may have it.
bool some_database_may_have_extension(const char* name);

} // namespace parallel_copy
