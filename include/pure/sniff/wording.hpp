// The parts from which problems and hints are put together.
#pragma once

#include "pure/sniff/sentence.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace parallel_copy::sniff {

Sentence sentence(std::string_view text, bool is_utf8);

// The start of a value or row, on one line and in double quotes.
std::string shown(std::string_view value, bool is_utf8);

// As it is written in an option: ';' or E'\t'.
std::string literal(std::string_view text);
std::string literal(char character);

std::string line_name(std::uint64_t line);

} // namespace parallel_copy::sniff
