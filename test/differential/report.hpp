// What the program prints: how to repeat a case, and the counts at the end.
#pragma once

#include "case.hpp"
#include "outcome.hpp"

#include <map>

namespace differential {

// Saves the case's inputs to files that start with `path_prefix`, and returns SQL that uses them.
std::string save_for_reproduction(const Case& test_case, const std::string& path_prefix);

struct Counts {
    void add_stock_outcome(const Outcome& outcome);
    [[nodiscard]] std::string summary() const;

    std::size_t cases = 0;
    std::size_t succeeded = 0;
    std::map<std::string, std::size_t> failed_by_sqlstate;
    std::size_t out_of_order = 0; // cases where stock's batches changed the outcome
    std::size_t mismatches = 0;
};

} // namespace differential
