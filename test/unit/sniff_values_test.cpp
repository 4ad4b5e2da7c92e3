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

std::string dates(const std::string& lines, std::optional<DateOrder> chosen = std::nullopt) {
    return detected(
        "day:s", lines, {},
        {.date_style = chosen.value_or(DateOrder::mdy), .date_style_is_chosen = chosen.has_value()});
}

TEST(DetectSeparators, ChoosesOnConclusiveEvidence) {
    for (const char* values : {"1,5/2/1,234", "0,123", "1234,567", "-1.234,5", "1.234/2,5", "1.234.567",
                               "1 234,567", "1\u00A0234,567", "(3,50 €)"})
        EXPECT_EQ(numbers(values), "';' decimal ','") << values;
    for (const char* values : {"1,234/2.5", "12,34,567", "1'234.50", "1.234/$2.5"})
        EXPECT_EQ(numbers(values), "';'") << values;
}

TEST(DetectSeparators, LeavesOrdinaryNumbers) {
    EXPECT_EQ(numbers("1.234/NaN/1e5/-Infinity", ','), "','");
    EXPECT_EQ(numbers("1.234", '\t'), "E'\\t'");
    EXPECT_EQ(detected("id:i code:t", "1;1,234\n2;2,5\n"), "';'");
    EXPECT_EQ(detected("id:i qty:i", "1;2\n2;2,5\n"), "';'");
}

TEST(DetectSeparators, ObjectsIfANumberHasTwoMeanings) {
    EXPECT_THAT(numbers("7/1,234", ','), HasSubstr("Line 2 has \"1,234\", which has two readings"));
    EXPECT_THAT(numbers("1.234/1,234", ','), HasSubstr("decimal_separator"));
    EXPECT_THAT(numbers("1.234"), HasSubstr("decimal_separator"));
    EXPECT_THAT(numbers(repeated("2.5/", 90) + "1,5"),
                HasSubstr("Line 91 has \"1,5\", which calls for a decimal comma"));
}

TEST(DetectSeparators, KnowsThatAnIntegerHasNoThreePlaces) {
    EXPECT_EQ(detected("id:i qty:i", "1,\"6,718\"\n"), "','");
    EXPECT_EQ(detected("id:i qty:i", "1;6.718\n"), "';'");
    EXPECT_THAT(detected("id:i qty:i", "1,6.000\n"), HasSubstr("two readings"));
    EXPECT_THAT(detected("id:i qty:i", "1;6.000\n"), HasSubstr("two readings"));
}

TEST(DetectSeparators, AsksNothingThatIsGiven) {
    EXPECT_EQ(numbers("1,234", ';', {.decimal_separator = ','}), "';' decimal ','");
    EXPECT_EQ(numbers("1,234", ';', {.thousands_separator = ","}), "';'");
    EXPECT_EQ(numbers("1,234", ';', {.thousands_separator = ""}), "';' decimal ','");
}

TEST(DetectDates, TakesTheOrderThatIsShown) {
    EXPECT_EQ(dates("2024-04-25\n2024/04/25\n25 Apr 2024\n04/04/2024\n"), "','");
    EXPECT_EQ(dates("03/04/2024\n4/25/24 10:00\n99/99/2024\n"), "',' mdy");
    EXPECT_EQ(dates("03.04.2024\nThu 25.04.2024\n", DateOrder::mdy), "',' dmy");
    EXPECT_EQ(dates("03/04/2024\n04/25/2024\n", DateOrder::dmy), "',' mdy");
}

TEST(DetectDates, DoubtsYearsThatVaryMoreThanDays) {
    EXPECT_THAT(dates("24/03/04\n25/12/31\n"), HasSubstr("has the year first"));
    EXPECT_EQ(dates("04/03/24\n31/12/25\n"), "',' dmy");
}

TEST(DetectDates, AsksUnlessTheConnectionHasChosen) {
    EXPECT_THAT(dates("03/04/2024\n"), HasSubstr("date_format"));
    EXPECT_EQ(dates("03/04/2024\n", DateOrder::mdy), "','");
    EXPECT_EQ(dates("03.04.2024\n", DateOrder::dmy), "','");
    EXPECT_THAT(dates("03.04.2024\n", DateOrder::mdy), HasSubstr("date_format"));
    EXPECT_THAT(dates("04/25/2024\n25/04/2024\n", DateOrder::mdy),
                HasSubstr("Line 2 has \"25/04/2024\", which calls for the day first"));
    EXPECT_EQ(detected("day:s", "03/04/2024\n", {.date_format = "DD/MM/YYYY"}), "','");
}

} // namespace
} // namespace parallel_copy
