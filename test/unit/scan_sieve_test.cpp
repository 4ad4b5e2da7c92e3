#include "scan_sieve_checks.hpp"

#include <gtest/gtest.h>

#include <random>

namespace parallel_copy {
namespace {

constexpr std::array kernels{Kernel::scalar, Kernel::avx2, Kernel::avx512, Kernel::neon};

std::string random_text(std::mt19937& random, std::span<const std::string_view> pieces, std::size_t most) {
    std::string text;
    for (std::size_t count = random() % most; count > 0; count--)
        text += pieces[random() % pieces.size()];
    return text;
}

TEST(Sieve, HidesStrayQuotesAndWipesComments) {
    const Dialect dialect{
        .format = FormatId::csv, .delimiter = ',', .keeps_stray_quotes = true, .comment = Token("#")};
    using namespace std::string_literals;
    EXPECT_EQ(sieve_in_pieces("5\" nail,\"a\"\"\n#\"\n# \"b\n", dialect, Kernel::automatic, 99).text,
              "5\0 nail,\"a\"\"\n#\"\n####\n"s);
    EXPECT_EQ(sieve_in_pieces("a,\"b\" c\n", dialect, Kernel::automatic, 99), (SievedText{"a,\"b\" ", true}));
}

TEST(Sieve, AgreesWithABytewiseReader) {
    constexpr std::array<std::string_view, 16> pieces{
        "a",
        "text that is longer than two blocks, so that the sieve finds one block which it can pass over, and "
        "another from which it learns what follows ",
        ",",
        ",",
        "\n",
        "\r\n",
        " ",
        "   ",
        "\\",
        "-",
        "--",
        "x\"",
        ",\"a,\n--b\",",
        ", \"a\" ,",
        ",\"\"\"\",",
        "\""};
    std::mt19937 random(1);
    for (int round = 0; round < 6000; round++) {
        const Dialect dialect{.format = round % 7 == 0 ? FormatId::text : FormatId::csv,
                              .delimiter = ',',
                              .escape = round % 3 == 0 ? '\\' : '"',
                              .keeps_stray_quotes = round % 5 != 0,
                              .trims = round % 2 == 0,
                              .comment = Token(round % 11 < 5 ? "--" : "")};
        // Without a lone quote, faults are rare enough for long texts to be read to their end.
        const std::string text =
            random_text(random, std::span(pieces).first(15 + round % 2), round % 100 == 0 ? 9000 : 90);
        const SievedText expected = sieve_bytewise(text, dialect);
        for (const Kernel kernel : kernels) {
            if (kernel_supported(kernel)) {
                ASSERT_EQ(sieve_in_pieces(text, dialect, kernel,
                                          round % 4 == 0 ? SIZE_MAX / 2 : 1 + random() % 150),
                          expected)
                    << round << text;
            }
        }
    }
}

// Regular blocks take a shorter way, which must hand over rightly at any byte.
TEST(Sieve, FindsOneOddityAmongRegularRows) {
    constexpr std::array<std::string_view, 8> fields{
        "a,", ",", "b c\n", "\"\",", "\"d\"\"e\",", "\"f,\n#g\"\r\n", "\"h\"\n", "i#,"};
    constexpr std::array<std::string_view, 7> oddities{"\"", "\"\"", " ", "x", "\n#\"", "\"  ,", " \"j\","};
    std::mt19937 random(1);
    for (int round = 0; round < 40; round++) {
        const Dialect dialect{.format = FormatId::csv,
                              .delimiter = ',',
                              .keeps_stray_quotes = round % 5 != 0,
                              .trims = round % 7 == 0,
                              .comment = Token(round % 2 == 0 ? "#" : "")};
        const std::string regular = random_text(random, fields, 150);
        for (std::size_t at = 0; at < regular.size(); at++) {
            for (const std::string_view oddity : oddities) {
                const std::string text = std::string(regular).insert(at, oddity);
                const Kernel kernel = kernels[random() % kernels.size()];
                ASSERT_EQ(sieve_in_pieces(text, dialect, kernel_supported(kernel) ? kernel : Kernel::scalar,
                                          round % 3 == 0 ? 65 + random() % 150 : text.size()),
                          sieve_bytewise(text, dialect))
                    << round << text;
            }
        }
    }
}

TEST(FieldScanner, TakesLongDelimitersFromTheLeft) {
    constexpr std::array<std::string_view, 6> pieces{"a", "~", "|", "~|~", "\n", "~|~|~|~|~|~|~|~|"};
    std::mt19937 random(1);
    for (int round = 0; round < 600; round++) {
        const std::string text = random_text(random, pieces, 400);
        for (const std::string_view delimiter : {"||", "~|~", "~|~|~|~|~", "~|~|~|~|~|~|~|~|"})
            ASSERT_EQ(scan_field_ends(text, delimiter, kernels[round % kernels.size()]),
                      field_ends_bytewise(text, delimiter))
                << text;
    }
}

} // namespace
} // namespace parallel_copy
