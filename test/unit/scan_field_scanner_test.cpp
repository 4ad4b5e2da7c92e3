#include "scan_checks.hpp"
#include "scan_inputs.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace scan_checks;

constexpr Dialect text{.delimiter = ','};
constexpr Dialect csv{.format = FormatId::csv, .delimiter = ','};
constexpr Dialect escaped_csv{.format = FormatId::csv, .delimiter = ',', .escape = '\\'};

static_assert(std::is_trivially_copyable_v<FieldScanner> && std::is_trivially_destructible_v<FieldScanner>);

// Each end is written as its offset, "e" if the field is escaped, and "," or, for a row's end, ";".
void expect_ends(const Dialect& dialect, LineEnd line_end, std::string_view rows, std::string_view expected) {
    for (const Kernel kernel : supported_kernels()) {
        std::string ends;
        for (const FieldEnd end : scan_fields(dialect, kernel, line_end, rows))
            ends += std::to_string(end.offset()) + (end.escaped() ? "e" : "") + (end.ends_row() ? ";" : ",");
        EXPECT_EQ(ends, expected) << testing::PrintToString(rows);
        EXPECT_EQ(check_fields(dialect, kernel, rows), "");
    }
}

TEST(FieldScanner, RowEndsAtTheFirstByteOfItsTerminator) {
    expect_ends(text, LineEnd::lf, "", "");
    expect_ends(text, LineEnd::lf, "a,b\n\n,\n", "1,3;4;5,6;");
    expect_ends(text, LineEnd::cr, "a,b\r\r", "1,3;4;");
    expect_ends(csv, LineEnd::crlf, "a,b\r\n\r\n", "1,3;5;");
}

TEST(FieldScanner, UnterminatedRowEndsAtTheSize) {
    expect_ends(text, LineEnd::unknown, "a,", "1,2;");
    expect_ends(text, LineEnd::lf, "a\nb\\\n", "1;5e;");
    expect_ends(text, LineEnd::lf, "a\n\\", "1;3e;");
    expect_ends(csv, LineEnd::crlf, "a\r\nb", "1;4;");
    expect_ends(csv, LineEnd::lf, "a\n\"b,\n", "1;6e;");
}

TEST(FieldScanner, SkipsEscapedAndQuotedSeparators) {
    expect_ends(text, LineEnd::lf, "\\,\\\n,\\\\,a\n", "4e,7e,9;");
    expect_ends(csv, LineEnd::lf, "a\",\n\"b,\\,\"\"\"\"\n", "6e,8,13e;");
    expect_ends(escaped_csv, LineEnd::lf, "\"\\\",\",\\,\\\",\"\n", "5e,7,12e;");
}

TEST(FieldScanner, HexEscapeTakesADelimiterThatIsADigit) {
    expect_ends({.delimiter = 'A'}, LineEnd::lf, "\\xAAA\\x4AA\\1A\n", "4e,9e,12e,13;");
}

TEST(FieldScanner, ClosingQuoteMayBeTheTerminator) {
    constexpr Dialect dialect{.format = FormatId::csv, .delimiter = ',', .quote = '\n', .escape = '\n'};
    expect_ends(dialect, LineEnd::lf, "a\n,\nb,\n\n", "3e;5,7e;");
    expect_ends(dialect, LineEnd::crlf, "a\r\nb,c\r\n", "1;4,6;");
}

TEST(FieldScanner, ResumesWhereverABatchFills) {
    for (const Kernel kernel : supported_kernels()) {
        for (std::size_t size = 120; size < 600; ++size) {
            ASSERT_EQ(check_fields(csv, kernel, std::string(size, ',')), "") << size;
            ASSERT_EQ(check_fields({.delimiter = 'A'}, kernel, std::string(size, '\n')), "") << size;
        }
    }
}

TEST(FieldScanner, AgreesWithTheModelForEveryKernel) {
    for (unsigned seed = 0; seed < 5000; ++seed) {
        ScanInputs inputs(seed);
        const Dialect dialect = inputs.dialect();
        const std::string input = inputs.rows(dialect);
        for (const Kernel kernel : supported_kernels())
            ASSERT_EQ(check_fields(dialect, kernel, input), "") << "seed " << seed;
    }
}

} // namespace
} // namespace parallel_copy
