// Kinds of large values, for the tests and the benchmark of the pglz encoder.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy::pglz_samples {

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

// Words of two to eight letters from a large vocabulary, so that a quarter is barely saved.
inline std::string articles(Random& random, std::size_t size) {
    std::vector<std::string> words(2000);
    for (std::string& word : words)
        word = letters(random, "aeioulnrstabcdef", 8);
    return fill(size, [&](std::string& text) {
        const std::size_t common = 1 + random() % words.size();
        const std::string& word = words[random() % common];
        text += word.substr(0, 2 + random() % 7) + ' ';
    });
}

inline std::string xml(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        text += "  <item id=\"" + std::to_string(random() % 100'000) + "\">\n    <name>";
        text += letters(random, "aeioulnrst", 3 + random() % 9) + "</name>\n  </item>\n";
    });
}

inline std::string logs(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        text += "2026-01-01 12:" + std::to_string(100'000 + text.size() / 7) + " 10.0.0.";
        text += std::to_string(random() % 256);
        text += random() % 4 == 0 ? " POST /cart/" : " GET /item/";
        text += std::to_string(random() % 5000) + " HTTP/1.1 200\n";
    });
}

inline std::string runs(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        const std::size_t longest = 2 << random() % 9;
        const std::size_t length = random() % longest;
        text.append(length, static_cast<char>(random() % 4 * 85));
    });
}

inline std::string floats(Random& random, std::size_t size) {
    return fill(size, [&](std::string& text) {
        const double number = static_cast<double>(random() % 2000) / 100;
        text.append(reinterpret_cast<const char*>(&number), sizeof(number));
    });
}

inline std::string bits(Random& random, std::size_t size) {
    return letters(random, "01", size);
}

inline std::string bases(Random& random, std::size_t size) {
    return letters(random, "ACGT", size);
}

inline std::string decimal(Random& random, std::size_t size) {
    return letters(random, "0123456789", size);
}

inline std::string hex(Random& random, std::size_t size) {
    return letters(random, "0123456789abcdef", size);
}

inline std::string base64(Random& random, std::size_t size) {
    return letters(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", size);
}

struct Kind {
    const char* name;
    Make make;
};

inline constexpr std::array<Kind, 14> kinds{{
    {"articles", articles},
    {"base64", base64},
    {"bases", bases},
    {"bits", bits},
    {"decimal", decimal},
    {"digests", digests},
    {"floats", floats},
    {"hex", hex},
    {"json", json},
    {"logs", logs},
    {"noise", noise},
    {"prose", prose},
    {"runs", runs},
    {"xml", xml},
}};

} // namespace parallel_copy::pglz_samples
