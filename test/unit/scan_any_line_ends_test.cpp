// The property tests of the splitter and the field scanner also cover this mode.
#include "scan_checks.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace scan_checks;

constexpr Dialect text{.delimiter = ',', .any_line_ends = true};
constexpr Dialect csv{.format = FormatId::csv, .delimiter = ',', .any_line_ends = true};
constexpr Dialect old_csv{
    .format = FormatId::csv, .delimiter = ',', .marker_rules = MarkerRules::before_18, .any_line_ends = true};

// Each row is written as its line number, ":" and its end. Also holds the scanners to the model with the
// input at every place in a block.
void expect_rows(const Dialect& dialect, const std::string& input, std::string_view expected) {
    SCOPED_TRACE(testing::PrintToString(input));
    RowSplitter splitter(dialect, Kernel::automatic);
    Padded data(input);
    std::string rows;
    std::size_t start = 0;
    Cut cut;
    do {
        cut = splitter.cut(data.data() + start, input.size() - start, true, 1);
        if (cut.rows > 0)
            rows +=
                std::to_string(splitter.completed_line()) + ":" + std::to_string(start + cut.rows_end) + " ";
        start += cut.scanned;
    } while (cut.status == CutStatus::row_limit);
    if (cut.status == CutStatus::end_marker)
        rows += "marker:" + std::to_string(start);
    EXPECT_EQ(rows, expected);

    EXPECT_EQ(check_rows(dialect, Kernel::automatic, input, {.bytes = 1}), "");
    for (const Kernel kernel : supported_kernels()) {
        for (std::size_t shift = 110; shift < 200; ++shift) {
            // The commas fill a batch of field ends, so that the scanner also has to resume.
            const std::string shifted = std::string(shift, ',').append("\n").append(input).append(70, 'a');
            ASSERT_EQ(check_rows(dialect, kernel, shifted, {}), "") << shift;
            ASSERT_EQ(check_fields(dialect, kernel, shifted), "") << shift;
        }
    }
}

TEST(AnyLineEnds, EachKindEndsARow) {
    for (const Dialect& dialect : {text, csv}) {
        expect_rows(dialect, "a\nb\r\nc\rd", "1:2 2:5 3:7 4:8 ");
        expect_rows(dialect, "\n\r\r\n\n\r", "1:1 2:2 3:4 4:5 5:6 ");
    }
}

TEST(AnyLineEnds, EscapedOnesAreData) {
    expect_rows(text, "a\\\r\nb\\\n\r\n", "1:4 2:9 ");
    expect_rows(text, "a\\\\\r\nb\\\rc\r", "1:5 2:10 ");
}

TEST(AnyLineEnds, QuotedOnesAreDataButCount) {
    expect_rows(csv, "\"\n\r\n\r\"\nb\r", "4:7 5:9 ");
    expect_rows(csv, "\"\r\"\"\n\"\r\n", "3:8 ");
}

TEST(AnyLineEnds, MarkerTakesAnyOfThem) {
    for (const Dialect& dialect : {text, old_csv}) {
        expect_rows(dialect, "a\r\\.\nb", "1:2 marker:5");
        expect_rows(dialect, "a\n\\.\r\nb", "1:2 marker:6");
        expect_rows(dialect, "a\r\n\\.\r\r", "1:3 marker:6");
    }
}

TEST(AnyLineEnds, LastCrWaitsForTheNextByte) {
    for (const Dialect& dialect : {text, csv}) {
        RowSplitter splitter(dialect, Kernel::automatic);
        EXPECT_EQ(splitter.line_end(), LineEnd::any);
        const Cut cut = splitter.cut(Padded("a\rb\r").data(), 4, false, no_row_limit);
        EXPECT_EQ(cut.rows, 1U);
        EXPECT_EQ(cut.scanned, 3U);
    }
}

TEST(AnyLineEnds, CountTakesACrlfOnceWhereverItLies) {
    EXPECT_EQ(count_line_ends({}), 0U);
    for (std::string field = "\n\r\r\n\n" + std::string(40, 'a'); field.size() < 120; field.insert(0, "a"))
        EXPECT_EQ(count_line_ends(field), 4U);
}

} // namespace
} // namespace parallel_copy
