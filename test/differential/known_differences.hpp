// The messages in which a load may differ from stock's.
#pragma once

#include "case.hpp"
#include "outcome.hpp"

namespace differential {

// The line that a message's context names, or 0 if it arose before or after the reading of rows.
long line_of(const Case& test_case, const std::optional<Message>& message);

bool is_index_error(const Message& error);

// Whether the outcomes are the same, but for the known differences.
bool agree(const Case& test_case, const Outcome& stock, Outcome ours);

} // namespace differential
