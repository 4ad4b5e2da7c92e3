// Whether the description of a rejected row is followed, and with whose rights.
#pragma once

#include "server/action.hpp"
#include "settle/load_description.hpp"
#include "settle/reject_rows.hpp"

namespace parallel_copy {

enum class Refusal : uint8 { no_description, no_seal, no_target, new_owner, other_role };
inline constexpr std::size_t refusal_count = 5;

void warn_of(Refusal refusal, uint64 rows);

struct Mandate {
    // Runs the load. The settings that it changes are restored.
    void run(Action load) const;

    std::optional<Refusal> refusal;
    LoadDescription description = {};
    Oid target = InvalidOid; // It is locked.
    Oid role = GetUserId();
    bool is_restricted = false;
};

// For a row that has a description.
Mandate mandate_for(const StoredReject& row, Oid rejects, bool is_trusted);

} // namespace parallel_copy
