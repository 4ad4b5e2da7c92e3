// All that a load leaves for a user to see, and how two loads differ.
#pragma once

#include "connection.hpp"

namespace differential {

struct Observation {
    std::string subject;
    Strings rows;

    bool operator==(const Observation&) const = default;
};

struct Outcome {
    std::string tag;
    std::optional<Message> error; // of the statement, or else of the commit
    bool failed_at_commit = false;
    std::vector<Message> notices;
    std::vector<Observation> observations;

    bool operator==(const Outcome&) const = default;
};

std::string describe(const Outcome& outcome);

// The first difference in each part of the outcomes.
std::string describe_difference(const Outcome& expected, const Outcome& actual);

} // namespace differential
