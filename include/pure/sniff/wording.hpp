// The parts from which problems and hints are put together.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace parallel_copy {

// The text of a report, in an object that an error may jump over.
class Sentence {
public:
    Sentence() = default;
    // A long one is cut, but never within a character.
    Sentence(const std::string& text); // NOLINT(google-explicit-constructor)

    explicit operator bool() const { return text_[0] != '\0'; }
    const char* c_str() const { return text_.data(); }

private:
    std::array<char, 512> text_{};
};

// Why a load must not go on.
struct Problem {
    Sentence message;
    Sentence detail;
    Sentence remedy;
    std::uint64_t line = 0;

    explicit operator bool() const { return bool(message); }
};

namespace sniff {

// As much of the start of a value or row as a message shows.
std::string_view excerpt(std::string_view value);
// That, in double quotes.
std::string shown(std::string_view value);

// As it is written in an option: ';' or E'\t'.
std::string literal(std::string_view text);
std::string literal(char character);

std::string line_name(std::uint64_t line);
// The start of a sentence, such as: Line 3 has "1,234"
std::string cite(std::uint64_t line, std::string_view value);

} // namespace sniff
} // namespace parallel_copy
