// Reads the escapes of JSON strings as characters in the database's encoding.
#pragma once

#include "model/input_plan.hpp"
#include "pure/json/tokens.hpp"

namespace parallel_copy {

class Unescaper {
public:
    explicit Unescaper(bool replaces);

    // For the contents of a valid string. Returns false at an escape that the database cannot hold.
    bool append(std::string_view contents, Array<char>& out);

    // For a valid value, which stays JSON. Replaces each escape that the database cannot hold.
    void append_mended(std::string_view value, Array<char>& out);

    // After append() has failed.
    [[noreturn]] void raise() const;

    uint64 replacements = 0;

private:
    std::size_t write(const json::Escape& escape, char* out) const;

    bool replaces_;
    std::string_view replacement_;
    Oid conversion_ = InvalidOid; // From UTF-8.
    json::Escape refused_{};
};

} // namespace parallel_copy
