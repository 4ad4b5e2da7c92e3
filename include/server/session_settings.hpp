// What the server's usual functions do not tell about this connection's settings.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

bool was_set_in_session(std::string_view name);

// False too if no library has defined it.
bool setting_is_on(const char* name);

// The variable behind a built-in setting, for watching it more cheaply than by its name.
const char* const& string_setting(std::string_view name);

// Whether the connection itself has said if the day or the month comes first.
bool chooses_date_order();

// The decimal point that the input function of money expects under lc_monetary.
char money_point();

// A custom setting that was set and has been undone still exists, and reads as an empty string. The server
// does not copy such a setting to workers, where it would read as NULL or be an error. This lists their names
// as C strings, of which an empty one is the last.
std::span<const char> list_empty_placeholders();
void create_placeholders(const char* names);

} // namespace parallel_copy
