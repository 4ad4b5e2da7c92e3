// Random choices that depend on the seed alone. The standard distributions vary between libraries.
#pragma once

#include "text.hpp"

#include <cstdint>
#include <utility>

namespace differential {

class Random {
public:
    Random(std::uint64_t seed, std::uint64_t stream) : state_(seed) {
        const std::uint64_t first = next();
        state_ = (first + stream) * next();
    }

    // SplitMix64.
    std::uint64_t next() {
        state_ += 0x9e3779b97f4a7c15;
        std::uint64_t bits = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31U);
    }

    std::size_t below(std::size_t limit) { return next() % limit; }
    int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
    bool percent(int chance) { return between(0, 99) < chance; }
    bool one_in(std::size_t count) { return below(count) == 0; }

    template <typename Item>
    Item pick(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

    template <typename Item>
    const Item& pick(const std::vector<Item>& items) {
        return items[below(items.size())];
    }

    std::string characters(std::string_view alphabet, std::size_t count) {
        std::string result(count, ' ');
        for (char& character : result)
            character = alphabet[below(alphabet.size())];
        return result;
    }

    std::string digits(std::size_t count) { return characters("0123456789", count); }

    template <typename Item>
    void shuffle(std::vector<Item>& items) {
        for (std::size_t left = items.size(); left > 1; --left)
            std::swap(items[left - 1], items[below(left)]);
    }

private:
    std::uint64_t state_;
};

} // namespace differential
