// Catches errors without a subtransaction, which would be too slow for a row. Of AbortSubTransaction() it
// takes only the steps that an error about the data can need, and so it must tell those from all others.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

// Whether an error is the fault of a row, and not of the server, the client or another transaction.
bool is_data_error(int sqlstate);

// Some failures of the file system, such as a quota, have no SQLSTATE of their own. They are no row's fault.
// They may also leave I/O in progress or a relation's extension lock held, and only an abort clears those.
bool comes_from_storage(const ErrorData& error);

// Returns an error about the data instead of raising it, or null. Any other error is raised as usual.
//
// There is no subtransaction, so the failed call is not rolled back: its pins and memory stay.
// The caller may go on only to find out whether an earlier row was bad too, and the transaction must abort.
ErrorData* catch_data_error(Action action);

// Raises the failure in errno of a file that the load itself keeps, so that catch_data_error() lets it pass.
// The message may have one %s, for the path.
[[noreturn]] void raise_storage_error(const char* message, const char* path = nullptr, int level = ERROR);

} // namespace parallel_copy
