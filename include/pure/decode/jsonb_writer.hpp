// Lays a parsed document out as jsonb.
//
// A container is a count, an entry for each child, and then the children's data. An object's children are its
// keys, shortest first, followed by their values. Containers and numbers are aligned to four bytes, and the
// padding before one counts as part of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace parallel_copy::jsonb {

// The scalars have the numbers that an entry gives them.
enum class Kind : std::uint8_t { string, number, is_false, is_true, null, array, object };

// How far the writer reads past a string or number, and writes past its result.
inline constexpr std::size_t overrun = 32;

struct Member;

struct Value {
    union {
        const char* bytes; // A number is a whole numeric.
        const Member* members;
    };
    std::uint32_t size; // In bytes or members.
    Kind kind;
};

struct Member {
    Value value;
    const char* key; // Only in an object.
    std::uint32_t key_size;
    std::uint32_t position;
};

// Sorts an object's members, and keeps the last of those with the same key. Returns how many are left.
std::size_t order_members(std::span<Member> members);

// The header of a varlena that is neither short nor compressed.
inline std::uint32_t varlena_header(std::size_t size) {
    return static_cast<std::uint32_t>(size << 2);
}

// A root that is a scalar becomes a marked array of one element. "out" is aligned. Returns the size, header
// included.
std::size_t write(const Value& root, char* out);

} // namespace parallel_copy::jsonb
