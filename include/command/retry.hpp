// Where the statement that a retry runs finds its rows.
#pragma once

#include "model/given_rows.hpp"

namespace parallel_copy {

// Null for any other statement. It is for the utility hook, to which nothing else can be passed.
GivenRows* take_retried_rows();

[[noreturn]] void raise_not_retryable(const CopyStmt& statement);

} // namespace parallel_copy
