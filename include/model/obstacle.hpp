// Why a load cannot use workers.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

struct Obstacle {
    const char* reason = nullptr; // Names the object at fault, in the style of a primary message.
    const char* remedy = nullptr; // A sentence.

    explicit operator bool() const { return reason != nullptr; }
};

// Reports as parallel_copy.on_fallback says. Only a statement that asked for workers gets a notice.
void report_fallback(Relation target, const Obstacle& obstacle, bool asked_for_workers);
// For one that leaves workers the parsing. That is no fallback, so it is never an error.
void report_parsing_only(Relation target, const Obstacle& obstacle, bool asked_for_workers);

} // namespace parallel_copy
