#include "unpack_checks.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace unpack_checks;

std::string bytes_of(std::u16string_view units, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : units) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    }
    return bytes;
}

// Tries the units at every place in a block of ASCII, and at the end of the input.
void expect_utf8(const std::u16string& units, const std::string& expected, std::string_view odd_byte = "") {
    for (const bool big_endian : {false, true}) {
        for (std::size_t before = 0; before < 34; ++before) {
            for (const std::size_t after : {0, 20}) {
                const std::u16string line = std::u16string(before, u'a').append(units).append(after, u'z');
                const std::string text = std::string(before, 'a')
                                             .append(expected)
                                             .append(after, 'z')
                                             .append(odd_byte.size(), '\xFF');
                const std::string input = bytes_of(line, big_endian).append(odd_byte);
                ASSERT_EQ(transcode(input, big_endian, {1000, 1000}), text);
                ASSERT_EQ(transcode(input, big_endian, {1, 4}), text);
            }
        }
    }
}

TEST(Utf16, ConvertsTheEdgesOfEachLength) {
    expect_utf8({}, "");
    expect_utf8({0x0000, 0x007F}, {'\0', '\x7F'});
    expect_utf8({0x0080}, "\xC2\x80");
    expect_utf8({0x0100}, "\xC4\x80");
    expect_utf8({0x07FF, 0x0800}, "\xDF\xBF\xE0\xA0\x80");
    expect_utf8({0xD7FF, 0xE000, 0xFFFF}, "\xED\x9F\xBF\xEE\x80\x80\xEF\xBF\xBF");
    expect_utf8({0xD800, 0xDC00, 0xDBFF, 0xDFFF}, "\xF0\x90\x80\x80\xF4\x8F\xBF\xBF");
}

TEST(Utf16, LoneSurrogateIsOneInvalidByte) {
    expect_utf8({0xD800}, "\xFF");
    expect_utf8({0xDFFF}, "\xFF");
    expect_utf8({0xDC00, 0xD800}, "\xFF\xFF");
    expect_utf8({0xD800, 0xD800, 0xDC00}, "\xFF\xF0\x90\x80\x80");
}

TEST(Utf16, OddLastByteIsOneInvalidByte) {
    expect_utf8({}, "", "a");
    expect_utf8({0xD800}, "\xFF", "\xDC");
}

TEST(Utf16, StopsBeforeACharacterThatDoesNotFit) {
    std::vector<char> output(3);
    const Utf16Step step = utf16_to_utf8(bytes_of(u"a\u20AC", false), false, true, output);
    EXPECT_EQ(step.consumed, 2U);
    EXPECT_EQ(step.produced, 1U);
    EXPECT_EQ(utf16_to_utf8(std::string_view("a"), false, true, {}).consumed, 0U);
}

TEST(Utf16, AgreesWithTheModelForEveryUnit) {
    std::u16string units;
    for (std::uint32_t unit = 0; unit <= 0xFFFF; ++unit)
        units += static_cast<char16_t>(unit);
    for (const bool big_endian : {false, true}) {
        const std::string input = bytes_of(units, big_endian);
        EXPECT_TRUE(transcode(input, big_endian, {}) == model_transcode(input, big_endian));
    }
}

TEST(Utf16, GoesBackToTheSameBytes) {
    for (const bool big_endian : {false, true}) {
        const std::string input =
            bytes_of(u"a\u007F\u0080\u07FF\u0800\uFFFF\U00010000\U0010FFFF", big_endian);
        const std::string text = model_transcode(input, big_endian);
        std::string back(2 * text.size(), ' ');
        back.resize(utf8_to_utf16(text, big_endian, back.data()));
        EXPECT_EQ(back, input);
    }
}

TEST(Utf16, GivesTheSameForEverySplit) {
    const std::string input =
        bytes_of(u"1,a long enough run of ASCII,\u00E9\u20AC\U0001F600,and another after it\r\n", false);
    const std::string text = model_transcode(input, false);
    for (std::size_t input_piece = 1; input_piece <= input.size(); ++input_piece) {
        for (std::size_t output_piece = 4; output_piece <= text.size(); ++output_piece)
            ASSERT_EQ(transcode(input, false, {input_piece, output_piece}), text);
    }
}

} // namespace
} // namespace parallel_copy
