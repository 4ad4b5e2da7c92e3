#include "pure/decode/jsonb_writer.hpp"

#include <algorithm>
#include <cstring>

#include "pure/base/no_server.hpp"

namespace parallel_copy::jsonb {
namespace {

constexpr std::size_t word_size = sizeof(std::uint32_t);
constexpr std::uint32_t scalar_flag = 0x10000000;
constexpr std::uint32_t object_flag = 0x20000000;
constexpr std::uint32_t array_flag = 0x40000000;
constexpr std::uint32_t offset_flag = 0x80000000;
constexpr int kind_shift = 28;
constexpr std::size_t offset_stride = 32;

void store(char* out, std::uint32_t word) {
    std::memcpy(out, &word, word_size);
}

char* pad(char* out) {
    store(out, 0);
    return out + (-reinterpret_cast<std::uintptr_t>(out) & (word_size - 1));
}

[[gnu::always_inline]] inline char* copy(const char* bytes, std::size_t size, char* out) {
    if (size <= overrun) [[likely]]
        std::memcpy(out, bytes, overrun);
    else
        std::memcpy(out, bytes, size);
    return out + size;
}

char* write_container(const Value& container, char* out) {
    const bool is_object = container.kind == Kind::object;
    const std::span<const Member> members(container.members, container.size);
    out = pad(out);
    store(out, container.size | (is_object ? object_flag : array_flag));
    char* const entries = out + word_size;
    char* const data = entries + members.size() * (is_object ? 2 : 1) * word_size;

    // Most entries hold a length. Some hold where the child ends, which bounds the sum that finds a child.
    std::size_t count = 0;
    out = data;
    auto finish_child = [&](Kind kind, char* end) {
        const auto extent =
            static_cast<std::uint32_t>(count % offset_stride == 0 ? (end - data) | offset_flag : end - out);
        store(entries + count++ * word_size, extent | static_cast<std::uint32_t>(std::min(kind, Kind::array))
                                                          << kind_shift);
        out = end;
    };

    if (is_object) {
        for (const Member& member : members)
            finish_child(Kind::string, copy(member.key, member.key_size, out));
    }
    for (const Member& member : members) {
        const Value& value = member.value;
        if (value.kind <= Kind::number)
            finish_child(value.kind,
                         copy(value.bytes, value.size, value.kind == Kind::number ? pad(out) : out));
        else
            finish_child(value.kind, value.kind >= Kind::array ? write_container(value, out) : out);
    }
    return out;
}

// Keys of one length mostly differ early, so a call of memcmp would cost more than it saves.
[[gnu::always_inline]] inline int compare_keys(const Member& left, const Member& right) {
    if (left.key_size != right.key_size)
        return left.key_size < right.key_size ? -1 : 1;
    const auto [here, there] = std::mismatch(left.key, left.key + left.key_size, right.key);
    return here == left.key + left.key_size
               ? 0
               : static_cast<unsigned char>(*here) - static_cast<unsigned char>(*there);
}

} // namespace

std::size_t order_members(std::span<Member> members) {
    auto is_out_of_order = [](const Member& left, const Member& right) {
        return compare_keys(left, right) >= 0;
    };
    if (std::adjacent_find(members.begin(), members.end(), is_out_of_order) == members.end())
        return members.size();

    std::sort(members.begin(), members.end(), [](const Member& left, const Member& right) {
        const int order = compare_keys(left, right);
        return order != 0 ? order < 0 : left.position > right.position;
    });
    auto is_same = [](const Member& left, const Member& right) { return compare_keys(left, right) == 0; };
    return std::unique(members.begin(), members.end(), is_same) - members.begin();
}

std::size_t write(const Value& root, char* out) {
    const bool is_scalar = root.kind < Kind::array;
    const Member only{root};
    const Value holder{{.members = &only}, 1, Kind::array};
    const std::size_t size = write_container(is_scalar ? holder : root, out + word_size) - out;
    if (is_scalar)
        store(out + word_size, 1 | array_flag | scalar_flag);
    store(out, varlena_header(size));
    return size;
}

} // namespace parallel_copy::jsonb
