// The text of a report, in an object that an error may jump over.
#pragma once

#include <array>

namespace parallel_copy {

struct Sentence {
    std::array<char, 512> text{}; // A C string, never cut within a character.

    explicit operator bool() const { return text[0] != '\0'; }
    const char* c_str() const { return text.data(); }
};

} // namespace parallel_copy
