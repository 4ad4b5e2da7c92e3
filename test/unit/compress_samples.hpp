// Kinds of large values, for the tests and the benchmark of the pglz encoder.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy::compress_samples {

using Random = std::mt19937;
using Make = std::string (*)(Random&, std::size_t size);

inline std::string letters(Random& random, std::string_view alphabet, std::size_t size) {
    std::string text(size, ' ');
    for (char& letter : text)
        letter = alphabet[random() % alphabet.size()];
    return text;
}

template <class Append>
std::string fill(std::size_t size, Append append) {
    std::string text;
    while (text.size() < size)
        append(text);
    text.resize(size);
    return text;
}

inline std::string noise(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) { text += static_cast<char>(random()); });
}

// As in the toast workloads: each digest comes four times.
inline std::string digests(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        const std::string digest = letters(random, "0123456789abcdef", 32);
        for (int i = 0; i < 4; ++i)
            text += digest;
    });
}

inline std::string json(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        text += R"({"ms": )" + std::to_string(random() % 3000);
        text += R"(, "page": "/item/)" + std::to_string(random() % 99999) + R"(", "tags": ["a", "b"]}, )";
    });
}

// Made-up words, of which a few are common and most are rare.
inline std::string prose(Random& random, std::size_t size) {
    std::vector<std::string> words(300);
    for (std::string& word : words)
        word = letters(random, "eeettaaooiinnsshrdlcumwfgyp", 2 + random() % 8);
    return fill(size, [&](std::string& text) {
        const double rarity = static_cast<double>(random() % 1000) / 1000;
        text += words[static_cast<std::size_t>(std::pow(words.size(), rarity))] + ' ';
    });
}

} // namespace parallel_copy::compress_samples
