// A field of a row of text or CSV.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

struct Field {
    enum Kind : uint32 { value = 0, null = 1, default_marker };

    std::string_view view() const { return {text, size}; }

    const char* text;
    uint32 size;
    Kind kind;
};

} // namespace parallel_copy
