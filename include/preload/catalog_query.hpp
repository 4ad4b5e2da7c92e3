// SQL that runs as a superuser, whoever is connected, and finds names only in pg_catalog.
#pragma once

namespace parallel_copy::activation {

// Returns the first value of a query on the catalogs as they are now, or null for no row or a null.
char* query_value(const char* sql);

void run_command(const char* sql);

} // namespace parallel_copy::activation
