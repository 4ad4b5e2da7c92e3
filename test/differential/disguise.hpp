// Gives our load an untidy or packed form of the input, with the options that read it. Stock gets the clean
// one.
#pragma once

#include "draft.hpp"
#include "outcome.hpp"

namespace differential {

// The last stage.
void disguise_input(Draft& draft);

// For a case whose rows have moved: removes the lines, files and row texts from all messages.
Outcome without_places(const Case& test_case, Outcome outcome);

} // namespace differential
