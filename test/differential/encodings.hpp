// Input encodings, each with a few characters that stand for all of its own.
#pragma once

#include "random.hpp"

namespace differential {

struct Encoding {
    std::string name;
    Strings characters; // in UTF-8
    Strings encoded;    // the same characters in this encoding
    Strings bad_sequences;
};

const Encoding& utf8_encoding();
const Encoding& find_encoding(std::string_view name);
const Encoding& random_encoding(Random& random);

// Bytes that are none of the encoding's characters pass unchanged.
std::string transcode(const Encoding& encoding, std::string_view utf8);

} // namespace differential
