// Whether updating and deleting the rows of a reject table could run code that someone else has put there.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// Also refuses what would keep a loaded row in the table, or would not be honoured, whoever has made it.
void refuse_code_of_others(Relation table, bool is_trusted);

} // namespace parallel_copy
