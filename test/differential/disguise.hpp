// Gives our load an untidy or packed form of the input, with the options that read it. Stock gets the clean
// one.
#pragma once

#include "draft.hpp"

namespace differential {

// The last stage.
void disguise_input(Draft& draft);

} // namespace differential
