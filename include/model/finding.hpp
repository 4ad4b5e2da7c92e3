// What the planner decides about one thing that a load involves.
#pragma once

#include "model/obstacle.hpp"

namespace parallel_copy {

enum class Place : uint8 {
    workers,
    leader,
    serial, // It keeps the whole load from using workers.
};

struct Verdict {
    Place place;
    std::optional<bool> is_fast; // None if there is only one way to do it.
    const char* reason;
    const char* remedy = nullptr;
};

struct Finding {
    const char* kind;
    Oid relation;
    const char* name;
    Verdict verdict;
};

} // namespace parallel_copy
