// The regression tests compare with the server. These show that usual spellings are not just declined.
#include "decode_other_types.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace std::string_literals;

TEST(ArrayElements, AreSplitAndUnescaped) {
    EXPECT_EQ(OtherField(R"(a,"b c",NULL,"NULL","","\"\\,",nUlL)").elements(), R"(<a><b c>-<NULL><><"\,>-)");
    EXPECT_EQ(OtherField("1,-0.12345678,12345678,,x", ",").bare_elements(), "1,-0.12345678,12345678,,x,");
    for (const char* text :
         {"", "a,", ",a", "a b", "{a}", "a\\b", "\"a", "\"a\"b", "\"a\\\"", "\"a\\", "a\"b\""})
        EXPECT_EQ(OtherField(text, "\",").elements(), OtherField::declined) << text;
}

TEST(ArrayElements, AreNestedInRectangles) {
    EXPECT_EQ(OtherField("{{1,2,3},{4,NULL,6}}").nested_elements(), "[2][3]<1><2><3><4>-<6>");
    EXPECT_EQ(OtherField(R"({{{"},{"}},{{"\"}"}}})").nested_elements(), R"([2][1][1]<},{><"}>)");
    EXPECT_EQ(OtherField("{{{{{{a}}}}}}").nested_elements(), "[1][1][1][1][1][1]<a>");
    for (const char* text :
         {"{{}}", "{{a},{}}", "{{a},{b,c}}", "{{a},b}", "{{a},{{b}}}", "{{{a},{b}},{{c}}}", "{{a}{b}}",
          "{{a},}", "{{a}, {b}}", "{{a}", "{{a}}}", "{{\"a}}", "{{a\\}}}", "{{{{{{{a}}}}}}}"})
        EXPECT_EQ(OtherField(text, "\"}").nested_elements(), OtherField::declined) << text;
}

TEST(Hex, TakesPairsOfDigits) {
    EXPECT_EQ(OtherField("").hex(), "");
    EXPECT_EQ(OtherField("0123456789abcdefABCDEF", "x").hex(),
              "\x01\x23\x45\x67\x89\xab\xcd\xef\xab\xcd\xef");
    EXPECT_EQ(OtherField("012").hex(), OtherField::declined);
    for (int c = 0; c < 256; ++c)
        EXPECT_EQ(OtherField("0"s + static_cast<char>(c)).hex() != OtherField::declined,
                  std::isxdigit(c) != 0)
            << c;
}

TEST(Addresses, AreReadInBothVersions) {
    EXPECT_EQ(OtherField("10.0.255.1").address(), "\x0a\0\xff\x01/32"s);
    EXPECT_EQ(OtherField("10.128.0.0/9").address(), "\x0a\x80\0\0/9 network"s);
    EXPECT_EQ(OtherField("10.128.0.0/8").address(), "\x0a\x80\0\0/8"s);
    EXPECT_EQ(OtherField("2001:DB8::1/64").address(), "\x20\x01\x0d\xb8" + std::string(11, '\0') + "\x01/64");
    EXPECT_EQ(OtherField("::/0").address(), std::string(16, '\0') + "/0 network");
    for (const char* text : {"", "1.2.3", "1.2.3.256", "01.2.3.4", "1.2.3.4/33", ":::", "1::2::3",
                             "1:", "::12345", "1:2:3:4::5:6:7:8", "::1.2.3.4", "/0"})
        EXPECT_EQ(OtherField(text).address(), OtherField::declined) << text;
}

TEST(StyledDates, FollowTheOrder) {
    for (const char* text : {"01/02/2000", "1.2.2000", "01-2-2000"}) {
        EXPECT_EQ(OtherField(text).date(FirstField::month), "1") << text;
        EXPECT_EQ(OtherField(text).date(FirstField::day), "31") << text;
        EXPECT_EQ(OtherField(text).date(FirstField::year), OtherField::declined) << text;
    }
    EXPECT_EQ(OtherField("2000/1/2").date(FirstField::day), "1");
    for (const char* text : {"13/01/2000", "02/30/2000", "1/2/00", "01/02-2000", "01/02/20001", "01/02/0000"})
        EXPECT_EQ(OtherField(text).date(FirstField::month), OtherField::declined) << text;
}

TEST(StyledDates, MayHaveATimeAndAZone) {
    auto read = [](const std::string& time) {
        return OtherField("01/01/2000 " + time).timestamp(FirstField::month);
    };
    EXPECT_EQ(read("01:00:01.5"), "3601500000");
    EXPECT_EQ(read("12:01 AM"), "60000000");
    EXPECT_EQ(read("1:00:00 pm"), "46800000000");
    EXPECT_EQ(read("00:00:00 CEST"), "0CEST");
    EXPECT_EQ(read("00:00 -05"), "0 -18000");
    for (const char* time : {"", "24:00", "13:00 PM", "10:00.5", "10:00:00 ", "10:00:00 EST5"})
        EXPECT_EQ(read(time), OtherField::declined) << time;
}

TEST(StyledDates, MayNameTheirMonth) {
    EXPECT_EQ(OtherField("Sun Jan 02 00:00:01 2000 EST").timestamp(FirstField::month), "86401000000EST");
    EXPECT_EQ(OtherField("Sun 02 Jan 00:00:01 2000").timestamp(FirstField::day), "86401000000");
    EXPECT_EQ(OtherField("Sun Jan 02 00:00:01 2000").timestamp(FirstField::year), OtherField::declined);
    EXPECT_EQ(OtherField("Sun 02 00:00:01 2000").timestamp(FirstField::day), OtherField::declined);
}

TEST(TimesAndIntervals, AreReadAsTheServerWritesThem) {
    EXPECT_EQ(OtherField("23:59:59.25").time(), "86399250000");
    EXPECT_EQ(OtherField("100:00:00").interval(), "0 0 360000000000");
    EXPECT_EQ(OtherField("1 day").interval(), "0 1 0");
    EXPECT_EQ(OtherField("-1 years -2 mons +3 days -00:00:01.5").interval(), "-14 3 -1500000");
    for (const char* text :
         {"", "1", "1 day ", "1 day 1 day", "1 day 1 mon", "10:20", "1 month", "123456789 days"})
        EXPECT_EQ(OtherField(text).interval(), OtherField::declined) << text;
}

} // namespace
} // namespace parallel_copy
