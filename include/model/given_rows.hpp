// Rows that are loaded again. They are input whose ends and lines are known, and they take their own errors.
#pragma once

#include "model/reject.hpp"
#include "pure/sniff/evidence.hpp"

namespace parallel_copy {

struct GivenRow {
    uint64 line = 0;
    std::string_view text = {}; // Valid in the database's encoding, unless it is binary.
    std::optional<Reject> reject = {};
};

struct GivenRows {
    std::span<GivenRow> rows;
    const char* file = nullptr;
    std::string_view header = {};
    std::optional<Guesses> guesses = {};     // As "dialect auto" left them.
    std::span<const Oid> operand_types = {}; // Where the fields had types of their own.
    MemoryContext memory = CurrentMemoryContext;

    // A load ends before a row whose lines do not follow those of the last. These rise over the taken rows.
    std::size_t taken = 0;

    void note_reject(GivenRow& row, const Reject& reject) const;
    // For the taken row that has its line.
    void note_reject(const Reject& reject) const;
};

} // namespace parallel_copy
