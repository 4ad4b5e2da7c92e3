// Column types and the ways to spell their values.
#pragma once

#include "random.hpp"

#include <cstdint>

namespace differential {

enum class Family : std::uint8_t {
    integer,
    floating,
    numeric,
    date,
    timestamp,
    timestamptz,
    uuid,
    string,
    bytea,
    jsonb,
    array,
    listed, // has no generator: every value comes from `unusual`
};

struct Type {
    std::string sql;
    std::string base; // without domain or typmod, so that binary input leaves those to COPY
    Family family = Family::listed;
    int length = 0; // most digits or characters of a usual value; 0 for no limit
    int scale = 0;
    Strings unusual;    // valid: boundaries and rare spellings
    Strings invalid;    // some only on certain versions or with certain settings
    Strings odd_binary; // what no send function writes, valid or not
    bool user_defined = false;
    bool rejects_null = false;
};

Type random_type(Random& random, int server_version);
Type named_type(const std::string& sql, int server_version);
bool holds_large_values(const Type& type);

} // namespace differential
