// For "stray_quotes keep", under which only a quote that begins a field opens it.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

// Makes a copy of text that begins a row, in which the scanners find the same rows and fields by COPY's
// rules.
std::string_view hide_stray_quotes(std::string_view text, const InputPlan& plan, Array<char>& copy);

[[noreturn]] void raise_text_after_quote();

} // namespace parallel_copy
