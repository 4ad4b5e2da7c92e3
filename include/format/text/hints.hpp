// Adds a hint to an error whose cause in the input can be recognised. The rest of the error stays stock's.
#pragma once

#include "model/error_position.hpp"
#include "server/action.hpp"

namespace parallel_copy {

void add_hint(ErrorData& error, const InputPlan& plan, Relation target, const ErrorPosition& position);

// For an error that the action raises. The position is read after that, and after "find_position" has run.
void with_hints(const InputPlan& plan, Relation target, const ErrorPosition& position, Action action,
                std::optional<Action> find_position = std::nullopt);

} // namespace parallel_copy
