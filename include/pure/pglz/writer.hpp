// The pglz format: groups of eight items, each group led by a control byte whose bits, lowest first, tell a
// match (1) from a literal byte (0).
//
// A match is two bytes: the offset's top four bits above the length less 3, and then the offset's low byte.
// When the four length bits are all set, a third byte adds to the length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace parallel_copy {

// May write up to 16 bytes beyond size().
class PglzWriter {
public:
    static constexpr std::size_t min_length = 3;
    static constexpr std::size_t extended_length = min_length + 15;
    static constexpr std::size_t max_length = extended_length + 255;
    static constexpr std::size_t group_items = 8;

    explicit PglzWriter(char* out) : start_(out), next_(out), control_(out) { open_group(); }

    // Leaves out the control byte of a group that is still empty.
    [[nodiscard]] std::size_t size() const {
        return static_cast<std::size_t>(next_ - start_) - (items_ == 0 ? 1 : 0);
    }

    void add_literals(const char* bytes, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            *next_++ = bytes[i];
            finish_item();
        }
    }

    // Copies whole groups, so eight bytes after the literals must be readable.
    void add_padded_literals(const char* bytes, std::size_t count) {
        std::memcpy(next_, bytes, group_items);
        while (items_ + count >= group_items) {
            const std::size_t taken = group_items - items_;
            next_ += taken;
            bytes += taken;
            count -= taken;
            open_group();
            std::memcpy(next_, bytes, group_items);
        }
        next_ += count;
        items_ += count;
    }

    void add_match(std::size_t offset, std::size_t length) {
        const bool extended = length >= extended_length;
        next_[0] =
            static_cast<char>(((offset >> 4) & 0xf0) | ((extended ? extended_length : length) - min_length));
        next_[1] = static_cast<char>(offset);
        next_[2] = static_cast<char>(length - extended_length);
        next_ += extended ? 3 : 2;
        *control_ = static_cast<char>(*control_ | (1 << items_));
        finish_item();
    }

private:
    void open_group() {
        control_ = next_++;
        *control_ = 0;
        items_ = 0;
    }

    // Without a branch, since one would be mispredicted for every group.
    void finish_item() {
        const std::size_t full = ++items_ / group_items;
        *next_ = 0;
        control_ += (next_ - control_) & -static_cast<std::ptrdiff_t>(full);
        next_ += full;
        items_ %= group_items;
    }

    char* start_;
    char* next_;
    char* control_;
    std::size_t items_ = 0; // in the open group
};

} // namespace parallel_copy
