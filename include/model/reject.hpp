// A row that is set aside, and which errors do that.
#pragma once

#include "model/reject_share.hpp"
#include "server/memory.hpp"

namespace parallel_copy {

struct RowText {
    std::string_view text = {}; // As the chunk has it, without its line end.
    uint64 offset = 0;          // In the text of all the input.
};

struct GivenRows;

struct RejectOptions {
    GivenRows* retried = nullptr; // They are the input, and take their own errors.
    bool enabled = false;
    const char* table = nullptr;
    std::optional<uint64> limit;
    std::optional<RejectShare> share; // In place of that.
};

struct Reject {
    uint64 line = 0;
    int sqlstate = 0;
    std::string_view column = {}; // Empty if no one column is at fault.
    std::string_view message = {};
    RowText row = {};
};

// Whether the error of a constraint, trigger or index is the row's fault.
bool is_rejectable(const ErrorData& error);

// It points into the error. A long message, which may quote a whole value, loses its middle.
Reject reject_for(const ErrorData& error);

// All but the text of the row, which may be large, and is to follow these bytes.
std::span<const char> pack_reject(const Reject& reject);
// The result points into "bytes".
Reject unpack_reject(std::span<const char> bytes);

} // namespace parallel_copy
