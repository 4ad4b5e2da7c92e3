// The elements of an array, written as the server writes it: with no spaces or bounds.
#pragma once

#include "pure/base/digits.hpp"

#include <span>

namespace parallel_copy {

// Takes what lies between the braces, padded like any field. An empty list is one empty element.
class ElementSplitter {
public:
    enum class Found : std::uint8_t { value, null, unusual };

    explicit ElementSplitter(std::string_view list) : next_(list.data()), end_(list.data() + list.size()) {}

    bool is_done() const { return next_ > end_; }

    // All up to the next comma. That will do for a decoder that accepts no quote, brace, backslash, space,
    // empty text or NULL.
    [[gnu::always_inline]] std::string_view peek_bare() const {
        using namespace digits;
        const char* stop = next_;
        for (; stop < end_; stop += word_size) {
            const std::uint64_t word = load<std::uint64_t>(stop) ^ in_every_byte(',');
            // Only a zero byte borrows, so the first flag is certain.
            if (const std::uint64_t commas = (word - in_every_byte(1)) & ~word & in_every_byte(0x80)) {
                stop += std::countr_zero(commas) / 8;
                break;
            }
        }
        return {next_, stop < end_ ? stop : end_};
    }
    void pass(std::string_view bare) { next_ += bare.size() + 1; }

    // An element with backslashes is put at "room", which is as large as the list and its padding.
    Found take(std::string_view& element, char* room);

private:
    Found take_quoted(std::string_view& element, char* room);

    const char* next_;
    const char* end_;
};

inline constexpr std::size_t max_array_dimensions = 6;

// Up to the first closing brace outside quotes, or all of the text.
std::size_t size_of_list(std::string_view text);

// Takes an array from the start of the text, and finds its size in each dimension. The sizes must be zero at
// first. "read" gets what lies between each innermost pair of braces, and returns the number of its elements,
// or zero to decline.
template <class ReadList>
bool take_nested_lists(std::string_view& text, std::span<int> sizes, ReadList& read) {
    if (!text.starts_with('{'))
        return false;
    int count = 0;
    do {
        text.remove_prefix(1);
        if (sizes.size() == 1) {
            const std::string_view list = text.substr(0, size_of_list(text));
            text.remove_prefix(list.size());
            count = read(list);
        } else if (take_nested_lists(text, sizes.subspan(1), read)) {
            ++count;
        } else {
            return false;
        }
    } while (text.starts_with(','));
    if (count == 0 || !text.starts_with('}') || (sizes[0] != 0 && sizes[0] != count))
        return false;
    sizes[0] = count;
    text.remove_prefix(1);
    return true;
}

} // namespace parallel_copy
