// Other forms of the same bytes, which a load recognises with no option.
#pragma once

#include "random.hpp"

#include <optional>

namespace differential {

// With gzip, zstd or lz4, in one member or several that part anywhere.
std::string compressed(Random& random, std::string_view bytes);

// With its byte-order mark. Nothing if the text is not valid UTF-8.
std::optional<std::string> as_utf16(std::string_view utf8, bool big_endian);

} // namespace differential
