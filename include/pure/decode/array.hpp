// The elements of an array of one dimension, written as the server writes it: with no spaces or bounds.
#pragma once

#include "pure/base/digits.hpp"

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

} // namespace parallel_copy
