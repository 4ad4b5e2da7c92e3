// Known values and the borders of what each decoder accepts. These also keep the model honest.
#include "pure/base/big_endian.hpp"

#include "decode_field.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace std::string_view_literals;
using decode_model::bytes_of;
using decode_model::numeric_typmod;
using decode_model::Timestamp;

constexpr std::int64_t second = 1'000'000;

std::uint64_t bits(double value) {
    return std::bit_cast<std::uint64_t>(value);
}

TEST(Decoders, DeclineAnEmptyFieldWhateverFollows) {
    for (const char* garbage : {"1", "-1", "+1", "-.5", "t", "2000-01-01"})
        EXPECT_EQ(find_wrong_decoder(PaddedField("", garbage), -1), "") << garbage;
}

TEST(DecodeInteger, StopsAtTheLimitsOfEachType) {
    EXPECT_EQ(PaddedField("32767").integer<std::int16_t>(), INT16_MAX);
    EXPECT_EQ(PaddedField("-32768").integer<std::int16_t>(), INT16_MIN);
    EXPECT_FALSE(PaddedField("32768").integer<std::int16_t>());
    EXPECT_FALSE(PaddedField("-32769").integer<std::int16_t>());
    EXPECT_EQ(PaddedField("+2147483647").integer<std::int32_t>(), INT32_MAX);
    EXPECT_EQ(PaddedField("-2147483648").integer<std::int32_t>(), INT32_MIN);
    EXPECT_FALSE(PaddedField("2147483648").integer<std::int32_t>());
    EXPECT_FALSE(PaddedField("-2147483649").integer<std::int32_t>());
    EXPECT_EQ(PaddedField("9223372036854775807").integer<std::int64_t>(), INT64_MAX);
    EXPECT_EQ(PaddedField("-9223372036854775808").integer<std::int64_t>(), INT64_MIN);
    EXPECT_FALSE(PaddedField("9223372036854775808").integer<std::int64_t>());
    EXPECT_FALSE(PaddedField("-9223372036854775809").integer<std::int64_t>());
    EXPECT_FALSE(PaddedField("18446744073709551617").integer<std::int64_t>());
}

TEST(DecodeInteger, LeavesOtherFormsToTheServer) {
    for (const char* text : {"-", "+", "--1", " 1", "1 ", "1_000", "0x10", "1.0", ",1"})
        EXPECT_FALSE(PaddedField(text).integer<std::int64_t>()) << text;
}

TEST(DecodeBool, TakesWholeWordsOnly) {
    EXPECT_EQ(PaddedField("TRUE").boolean(), true);
    EXPECT_EQ(PaddedField("oFf").boolean(), false);
    for (const std::string_view text : {"o"sv, "tr"sv, "truee"sv, " t"sv, "\x11"sv, "t\0"sv, "\0"sv})
        EXPECT_FALSE(PaddedField(text).boolean().has_value()) << text;
}

TEST(DecodeFloat, ReadsEveryDecimalForm) {
    EXPECT_EQ(PaddedField("-29.1234").floating<double>(), bits(-29.1234));
    EXPECT_EQ(PaddedField("-0").floating<double>(), bits(-0.0));
    EXPECT_EQ(PaddedField("0.000000e+00").floating<double>(), bits(0.0));
    EXPECT_EQ(PaddedField(".5").floating<double>(), bits(0.5));
    EXPECT_EQ(PaddedField("5.").floating<double>(), bits(5.0));
    EXPECT_EQ(PaddedField("9007199254740993").floating<double>(), bits(9007199254740992.0));
    EXPECT_EQ(PaddedField("1.7976931348623157e308").floating<double>(), bits(1.7976931348623157e308));
}

TEST(DecodeFloat, RoundsARealOnlyOnce) {
    // Decimals next to a point halfway between two floats. Some become that very point as a double.
    int rounded_wrongly_through_double = 0;
    float low = 1;
    for (int i = 0; i < 20'000; ++i) {
        low = std::nextafter(low + 0.0004F, 10.0F);
        std::array<char, 32> text{};
        std::snprintf(text.data(), text.size(), "%.14f", (double{low} + std::nextafter(low, 10.0F)) / 2);
        const float expected = std::strtof(text.data(), nullptr);
        ASSERT_EQ(PaddedField(text.data()).floating<float>(), bits(expected)) << text.data();
        rounded_wrongly_through_double += static_cast<float>(std::strtod(text.data(), nullptr)) != expected;
    }
    EXPECT_GT(rounded_wrongly_through_double, 0);
}

TEST(DecodeFloat, LeavesSpecialValuesToTheServer) {
    for (const char* text :
         {".", "-", "+-1", "1e", "1..2", "nan", "inf", "0x1p3", "1e309", "1e-310", "1e-400"})
        EXPECT_FALSE(PaddedField(text).floating<double>()) << text;
    for (const char* text : {"1e39", "1e-40", "1e-50"})
        EXPECT_FALSE(PaddedField(text).floating<float>()) << text;
}

TEST(DecodeNumeric, WritesTheStoredForm) {
    EXPECT_EQ(PaddedField("12345.678").numeric(-1), bytes_of({0x8181, 1, 2345, 6780}));
    EXPECT_EQ(PaddedField("-0.05").numeric(numeric_typmod(15, 2)), bytes_of({0xa17f, 500}));
    EXPECT_EQ(PaddedField("-0.00").numeric(-1), bytes_of({0x8100}));
    EXPECT_EQ(PaddedField("100000000").numeric(-1), bytes_of({0x8002, 1}));
    EXPECT_EQ(PaddedField("1.5e-3").numeric(-1), bytes_of({0x827f, 15}));
}

TEST(DecodeNumeric, RoundsBeforeItChecksThePrecision) {
    EXPECT_EQ(PaddedField("9999.995").numeric(numeric_typmod(7, 2)), bytes_of({0x8101, 1}));
    EXPECT_FALSE(PaddedField("9999.995").numeric(numeric_typmod(6, 2)));
    EXPECT_EQ(PaddedField("-0.004").numeric(numeric_typmod(2, 2)), bytes_of({0x8100}));
    EXPECT_EQ(PaddedField("0.0099").numeric(numeric_typmod(2, 4)), bytes_of({0x827f, 99}));
    EXPECT_FALSE(PaddedField("0.01").numeric(numeric_typmod(2, 4)));
}

TEST(DecodeNumeric, LeavesOtherFormsToTheServer) {
    for (const char* text : {".", "NaN", "Infinity", "1_0", "0x1", "1e", "1e 1", " 1", "1e-64", "1e256"})
        EXPECT_FALSE(PaddedField(text).numeric(-1)) << text;
    EXPECT_FALSE(PaddedField("100").numeric(numeric_typmod(5, -2)));
}

TEST(ReceiveNumeric, ChecksTheField) {
    EXPECT_EQ(PaddedField("\0\2\0\0\x40\0\0\4\0\7\0\x09"sv).binary_numeric(-1), bytes_of({0xa200, 7, 9}));
    EXPECT_FALSE(PaddedField("\0\2\0\0\x40\0\0\3\0\7\0\x09"sv).binary_numeric(-1)) << "a hidden digit";
    EXPECT_FALSE(PaddedField("\0\2\0\0\0\0\0\4\0\7"sv).binary_numeric(-1)) << "a missing group";
    EXPECT_FALSE(PaddedField("\0\1\0\0\0\0\0\0\x27\x10"sv).binary_numeric(-1)) << "a group of 10000";
    EXPECT_FALSE(PaddedField("\0\0\0\0\xc0\0\0\0"sv).binary_numeric(-1)) << "NaN";
}

TEST(DecodeDate, CountsEveryDayOfEveryYear) {
    std::int32_t next = -730'119; // 0001-01-01
    std::array<char, 10 + input_padding> text = {'0', '0', '0', '0', '-', '0', '0', '-', '0', '0'};
    const auto put = [&text](int place, int value) {
        text[place] = static_cast<char>('0' + value / 10);
        text[place + 1] = static_cast<char>('0' + value % 10);
    };
    for (int year = 0; year <= 9999; ++year) {
        put(0, year / 100);
        put(2, year % 100);
        for (int month_and_day = 0; month_and_day < 14 * 33; ++month_and_day) {
            put(5, month_and_day / 33);
            put(8, month_and_day % 33);
            if (std::int32_t days = 0; decode_date(text.data(), 10, days) && days != next++)
                FAIL() << text.data();
        }
    }
    EXPECT_EQ(next, 2'921'940); // 10000-01-01
}

TEST(DecodeTimestamp, ReadsTheIsoForms) {
    EXPECT_EQ(PaddedField("2000-01-02").timestamp(), Timestamp(86'400 * second, 0, false, false, false));
    EXPECT_EQ(PaddedField("2000-01-01T00:01Z").timestamp(), Timestamp(60 * second, 0, true, true, true));
    EXPECT_EQ(PaddedField("1999-12-31 23:59:59.25+02").timestamp(),
              Timestamp(-750'000, 7200, true, false, false));
    EXPECT_EQ(PaddedField("2000-01-01 00:00:00 -0330").timestamp(),
              Timestamp(0, -12'600, true, false, false));
    EXPECT_EQ(PaddedField("2000-01-01 00:00+15:59:59").timestamp(), Timestamp(0, 57'599, true, false, false));
    EXPECT_EQ(PaddedField("2000-01-01 00:00:00.123456789").timestamp(),
              Timestamp(123'457, 0, false, false, false));
}

TEST(DecodeTimestamp, LeavesOtherFormsToTheServer) {
    for (const std::string time : {"", "24:00:00", "23:59:60", "10:30.5", "10:00:00.", "01:59:59.9999999",
                                   "10:00+16", "10:00:00+2", "10:00:00 UTC", "10:00:00 BC", "10:00:00 "})
        EXPECT_FALSE(PaddedField("2000-01-01 " + time).timestamp()) << time;
}

TEST(RoundTimestamp, RoundsHalvesAwayFromTheEpoch) {
    EXPECT_EQ(round_timestamp(1'500'000, 0), 2 * second);
    EXPECT_EQ(round_timestamp(-1'500'000, 0), -2 * second);
    EXPECT_EQ(round_timestamp(-1'499'999, 0), -second);
    EXPECT_EQ(round_timestamp(15, 5), 20);
    EXPECT_EQ(round_timestamp(15, 6), 15);
    EXPECT_EQ(round_timestamp(15, -1), 15);
}

TEST(BinaryDatetime, HasTheServersRange) {
    EXPECT_TRUE(valid_date(-2'451'545) && valid_date(2'145'031'948));
    EXPECT_FALSE(valid_date(-2'451'546) || valid_date(2'145'031'949));
    EXPECT_TRUE(valid_timestamp(-211'813'488'000'000'000) && valid_timestamp(9'223'371'331'199'999'999));
    EXPECT_FALSE(valid_timestamp(-211'813'488'000'000'001) || valid_timestamp(9'223'371'331'200'000'000));
}

TEST(DecodeUuid, ReadsBothForms) {
    const std::string bytes = "\x01\x23\x45\x67\x89\xab\xcd\xef\xfe\xdc\xba\x98\x76\x54\x32\x10";
    EXPECT_EQ(PaddedField("01234567-89ab-cdef-FEDC-BA9876543210").uuid(), bytes);
    EXPECT_EQ(PaddedField("0123456789abcdefFEDCBA9876543210").uuid(), bytes);
    EXPECT_FALSE(PaddedField("{0123456789abcdefFEDCBA9876543210}").uuid());
}

TEST(LoadBigEndian, ReadsEveryWidth) {
    EXPECT_EQ(load_big_endian<std::int16_t>("\xff\xfe"), -2);
    EXPECT_EQ(load_big_endian<std::uint32_t>("\1\2\3\4"), 0x01020304U);
    EXPECT_EQ(load_big_endian<std::int64_t>("\1\2\3\4\5\6\7\x08"), 0x0102030405060708);
    EXPECT_EQ(load_big_endian<float>("\x3f\xc0\0\0"), 1.5F);
}

} // namespace
} // namespace parallel_copy
