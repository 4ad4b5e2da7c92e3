// The field scanner's property test also compares the value of every field with the model.
#include "scan_checks.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace scan_checks;

constexpr Dialect text{};
constexpr Dialect csv{.format = FormatId::csv};
constexpr Dialect escaped_csv{.format = FormatId::csv, .escape = '\\'};

enum class Flag { none, unterminated, needs_verification };

// Tries the field at every place in a block.
void expect_value(const Dialect& dialect, const std::string& raw, const std::string& value,
                  Flag flag = Flag::none, const std::string& quoted_breaks = "") {
    model::Field expected;
    expected.quoted_bytes = quoted_breaks;
    expected.unterminated = flag == Flag::unterminated;
    expected.needs_verification = flag == Flag::needs_verification;
    for (std::string shift; shift.size() < 130; shift += '_') {
        expected.value = shift + value;
        for (const Kernel kernel : supported_kernels())
            ASSERT_EQ(check_value(dialect, kernel, shift + raw, expected), "") << shift << raw;
    }
}

TEST(UnquoteCsv, QuotesMayStandAnywhere) {
    expect_value(csv, "", "");
    expect_value(csv, R"("")", "");
    expect_value(csv, R"(a"b"c""d)", "abcd");
    expect_value(csv, R"("a""b""""")", R"(a"b"")");
    expect_value(csv, R"("a"")", R"(a")", Flag::unterminated);
}

TEST(UnquoteCsv, EscapeActsOnlyInsideQuotesOnAQuoteOrItself) {
    expect_value(escaped_csv, R"("\"\\\a")", R"("\\a)");
    expect_value(escaped_csv, R"(\\\"a"\)", R"(\\\a\)");
    expect_value(escaped_csv, R"("a""b")", "ab");
    expect_value(escaped_csv, R"("a\")", R"(a")", Flag::unterminated);
    expect_value(escaped_csv, R"("a\)", R"(a\)", Flag::unterminated);
}

TEST(UnquoteCsv, CountsQuotedBreaks) {
    expect_value(csv, "\"\n\r\n\"\n", "\n\r\n\n", Flag::none, "\n\r\n");
}

TEST(UnescapeText, KnowsSixLettersAndKeepsOtherBytes) {
    expect_value(text, R"(\b\f\n\r\t\v)", "\b\f\n\r\t\v");
    expect_value(text, "\\N\\\\\\8\\\n\\\xc3\xa9", "N\\8\n\xc3\xa9");
    expect_value(text, "a\\", "a");
}

TEST(UnescapeText, ReadsUpToThreeOctalOrTwoHexDigits) {
    expect_value(text, R"(\1011\618\7)", "A118\7");
    expect_value(text, R"(\x4a1\x4B\x9g\xg\x)", "J1K\tgxgx");
    expect_value(text, R"(\501)", "A");
}

TEST(UnescapeText, AsksToVerifyNulAndHighBytes) {
    expect_value(text, R"(\0)", std::string(1, '\0'), Flag::needs_verification);
    expect_value(text, R"(\400)", std::string(1, '\0'), Flag::needs_verification);
    expect_value(text, R"(\x80)", "\x80", Flag::needs_verification);
    expect_value(text, R"(\177)", "\x7f");
}

} // namespace
} // namespace parallel_copy
