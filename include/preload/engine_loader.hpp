// Opens the engine when it is first needed, so that a connection which never loads does not pay for it.
#pragma once

#include "preload/interface.hpp"

namespace parallel_copy {

// Raises an error if the engine is missing, or does not suit this library.
const Engine& open_engine();

// Null if nothing has needed it yet.
const Engine* engine_if_open();

} // namespace parallel_copy
