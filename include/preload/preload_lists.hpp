// The lists of libraries to preload that the server, its databases and its roles have.
#pragma once

namespace parallel_copy::activation {

bool names_library(const char* list);
bool is_empty_list(const char* list);

// The value that the server's command line gives to a list, or null.
const char* command_line_list(const char* parameter);
// The value that the command line or the configuration files give it. Lines that set it to `ignored` do not
// count.
const char* server_list(const char* parameter, const char* ignored = nullptr);
// Whether the configuration files have an error that keeps a reload from applying anything.
bool reload_would_fail();

// Whether this connection took the local list from postgresql.auto.conf itself, with our value.
bool started_with_flattened_line();

// Warns of the settings that replace the server's list in this database, and lack the library.
void warn_of_overriding_lists(const char* parameter);

// Takes the library out of the database's session_preload_libraries, where version 0.2 put it and its dumps
// put it again. Returns whether it was there.
bool remove_database_entry();

} // namespace parallel_copy::activation
