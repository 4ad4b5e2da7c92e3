// The options of the server's COPY whose meaning we know. A later server may accept more, and we would read
// such a value as one of these, or pass over such an option.
#pragma once

#include <string_view>

namespace parallel_copy {

// The value is empty if there is none, or a list.
bool is_known_server_option(std::string_view name, std::string_view value);

} // namespace parallel_copy
