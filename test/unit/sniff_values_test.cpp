// Detection of how numbers and dates are written.
#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy {
namespace {

using testing::HasSubstr;

// The values are separated by slashes.
std::string numbers(std::string values, char delimiter = ';', const ReadingOptions& given = {}) {
    std::string input;
    for (values += '/'; !values.empty(); values.erase(0, values.find('/') + 1))
        input += std::string{'1', delimiter} + '"' + values.substr(0, values.find('/')) + "\"\n";
    return detected("id:i price:n", input, given);
}

std::string dates(const std::string& lines, DateOrder order = DateOrder::mdy) {
    return detected("day:s", lines, {}, order);
}

TEST(DetectSeparators, ChoosesOnConclusiveEvidence) {
    EXPECT_EQ(numbers("1,5/2/1,234"), "';' decimal ','");
    EXPECT_EQ(numbers("0,123"), "';' decimal ','");
    EXPECT_EQ(numbers("1234,567"), "';' decimal ','");
    EXPECT_EQ(numbers("-1.234,5"), "';' decimal ',' thousands '.'");
    EXPECT_EQ(numbers("1.234/2,5"), "';' decimal ',' thousands '.'");
    EXPECT_EQ(numbers("1.234.567"), "';' decimal ',' thousands '.'");
    EXPECT_EQ(numbers("1,234/2.5", ','), "',' thousands ','");
    EXPECT_EQ(numbers("12,34,567", ','), "',' thousands ','");
    EXPECT_EQ(numbers("1'234.50"), "';' thousands ''''");
    for (const std::string space : {" ", "\u00A0", "\u202F"})
        EXPECT_EQ(numbers("1" + space + "234,567"), "';' decimal ',' thousands '" + space + "'");
}

TEST(DetectSeparators, LeavesOrdinaryNumbers) {
    EXPECT_EQ(numbers("1.234/NaN/1e5/-Infinity", ','), "','");
    EXPECT_EQ(numbers("1.234", '\t'), "E'\\t'");
    EXPECT_EQ(numbers("1.234/2.5"), "';'");
    EXPECT_EQ(detected("id:i code:t", "1;1,234\n2;2,5\n"), "';'");
}

TEST(DetectSeparators, ObjectsIfANumberHasTwoMeanings) {
    EXPECT_THAT(numbers("7/1,234", ','), HasSubstr("\"1,234\" on line 2"));
    EXPECT_THAT(numbers("1.234"), HasSubstr("decimal_separator '.' or thousands_separator '.'"));
    EXPECT_THAT(numbers("1,5/2.5"), HasSubstr("different decimal separators"));
}

TEST(DetectSeparators, IgnoresAFewBadValues) {
    EXPECT_EQ(numbers(repeated("2.5/", 9) + "1,5"), "';'");
    EXPECT_EQ(numbers(repeated("2,5/", 9) + "1.5"), "';' decimal ','");
    EXPECT_EQ(numbers(repeated("1.234/", 9) + "1,5", ','), "','");
    EXPECT_THAT(numbers(repeated("1.234/", 9) + "1.234.567", ','), HasSubstr("cannot tell what the number"));
    EXPECT_EQ(numbers(repeated("1234.5/", 9) + "1,234", ','), "','");
    EXPECT_EQ(detected("id:i qty:i", "1;2\n2;2,5\n"), "';'");
}

TEST(DetectSeparators, CompletesWhatIsGiven) {
    EXPECT_EQ(numbers("1,234", ';', {.decimal_separator = ','}), "';' decimal ','");
    EXPECT_EQ(numbers("1,234", ';', {.thousands_separator = ","}), "';' thousands ','");
    EXPECT_EQ(numbers("1.234", ';', {.thousands_separator = "."}), "';' decimal ',' thousands '.'");
    EXPECT_EQ(numbers("1.234", ';', {.decimal_separator = '.'}), "';'");
}

TEST(DetectDates, KeepsDateStyleIfNothingSuggestsAnotherOrder) {
    EXPECT_EQ(dates("2024-04-25\n2024/04/25\n25 Apr 2024\n"), "','");
    EXPECT_EQ(dates("03/04/2024\n4/25/24 10:00\n99/99/2024\n"), "','");
    EXPECT_EQ(dates("03.04.2024\n25/04/2024\n", DateOrder::dmy), "','");
    EXPECT_EQ(dates("03.04.2024\n04.25.2024\n"), "','");
    EXPECT_EQ(dates("24-03-04\n", DateOrder::ymd), "','");
}

TEST(DetectDates, ObjectsToAnotherOrder) {
    EXPECT_THAT(dates("03/04/2024\n25/04/2024 10:00\n"), HasSubstr("Line 2 has \"25/04/2024 10:00\""));
    EXPECT_THAT(dates("25/04/24\n"), HasSubstr("'ISO, DMY'"));
    EXPECT_THAT(dates("04/25/2024\n", DateOrder::dmy), HasSubstr("'ISO, MDY'"));
    EXPECT_THAT(dates("03.04.2024\n"), HasSubstr("'ISO, DMY'"));
    EXPECT_THAT(dates("24-03-04\n"), HasSubstr("'ISO, YMD'"));
    EXPECT_THAT(dates("24-03-04\n", DateOrder::dmy),
                HasSubstr("which part of the input's dates is the year"));
}

} // namespace
} // namespace parallel_copy
