// Random values, in UTF-8 and as a type's input function sees them.
#pragma once

#include "encodings.hpp"
#include "types.hpp"

namespace differential {

std::string usual_value(Random& random, const Type& type, const Encoding& encoding);

// From the type's list, or a usual value with one character changed, which may still be valid.
std::string doubtful_value(Random& random, const Type& type, const Encoding& encoding);

// About `size` bytes that compress well, badly or not at all.
std::string large_value(Random& random, const Type& type, const Encoding& encoding, std::size_t size);

// Different keys, all below a million, give different values.
std::string distinct_value(const Type& type, int key);

} // namespace differential
