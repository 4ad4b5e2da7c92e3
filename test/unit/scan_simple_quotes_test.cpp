#include "pure/scan/simple_quotes.hpp"

#include "padded.hpp"

#include <gtest/gtest.h>

#include <string>

namespace parallel_copy {
namespace {

bool is_simple(const std::string& field, char padding) {
    const Padded padded(field, {&padding, 1});
    return is_simply_quoted(padded.data(), field.size(), {.format = FormatId::csv, .escape = '\\'});
}

TEST(SimpleQuotes, AcceptsEveryShortLengthWhateverFollows) {
    for (std::size_t size = 0; size <= 64; size++) {
        for (const char padding : {'"', '\n', 'a'})
            EXPECT_TRUE(is_simple('"' + std::string(size, 'x') + '"', padding)) << size;
    }
}

TEST(SimpleQuotes, DeclinesAnUnusualByteAnywhere) {
    for (std::size_t size = 1; size <= 70; size++) {
        for (std::size_t place = 0; place < size; place++) {
            for (const char unusual : {'"', '\\', '\n', '\r'}) {
                std::string value(size, 'x');
                value[place] = unusual;
                ASSERT_FALSE(is_simple('"' + value + '"', 'a')) << size << " " << place;
            }
        }
    }
}

TEST(SimpleQuotes, DeclinesWhatIsNotEnclosed) {
    for (const char* field : {"", "\"", "\"a", "a\"", "a\"b\"", "ab"})
        EXPECT_FALSE(is_simple(field, '"')) << field;
}

} // namespace
} // namespace parallel_copy
