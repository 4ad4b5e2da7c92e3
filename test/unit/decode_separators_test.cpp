#include "decode_separators_model.hpp"

#include <gtest/gtest.h>

#include <random>

namespace parallel_copy {
namespace {

using namespace separators_model;

TEST(StandardiseNumber, ReplacesAndRemovesSeparators) {
    EXPECT_EQ(actual("-12,5", separators_of(',', "")), "-12.5");
    EXPECT_EQ(actual("1.234.567,89", separators_of(',', ".")), "1234567.89");
    EXPECT_EQ(actual("+12,34,567.8", separators_of('.', ",")), "+1234567.8");
    EXPECT_EQ(actual("  1 234,5e3 ", separators_of(',', " ")), "  1234.5e3 ");
    EXPECT_EQ(actual("1\u202F234", separators_of(',', "\u202F")), "1234");
    EXPECT_EQ(actual("12345678901234567890,5", separators_of(',', ".")), "12345678901234567890.5");
}

TEST(StandardiseNumber, LeavesTheRestAlone) {
    for (const Separators& separators : all_separators) {
        for (const char* field : {"", " ", "NaN", " -Infinity ", "1e-5", "+7", " 1234 ", "word"})
            EXPECT_EQ(actual(field, separators), field);
    }
}

TEST(StandardiseNumber, RefusesWhatMayMeanSomethingElse) {
    for (const char* field : {"1,5", "1,2345", "1234,567", ",123", "1,", "1,,234", "0,123", "123,45,678",
                              "1,23,456,789", "1.234,567"})
        EXPECT_EQ(actual(field, separators_of('.', ",")), std::nullopt) << field;
    EXPECT_EQ(actual("1.5", separators_of(',', "")), std::nullopt);
    EXPECT_EQ(actual("1 234.5", separators_of(',', " ")), std::nullopt);
}

TEST(StandardiseNumber, AgreesWithTheModel) {
    constexpr std::array<std::string_view, 14> pieces = {
        "1", "0", "23", "456", "789", ",", ".", " ", "'", "\u202F", "\xE2", "-", "e", "1234567890123"};
    std::mt19937 random(1);
    for (int round = 0; round < 30000; ++round) {
        std::string field;
        for (std::size_t count = random() % 8; count > 0; --count)
            field += pieces[random() % pieces.size()];
        for (const Separators& separators : all_separators)
            ASSERT_EQ(actual(field, separators, ".,1 "[round % 4]), expected(field, separators)) << field;
    }
}

} // namespace
} // namespace parallel_copy
