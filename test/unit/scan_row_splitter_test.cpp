#include "scan_checks.hpp"
#include "scan_inputs.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace scan_checks;
using enum CutStatus;

constexpr Dialect text{};
constexpr Dialect old_text{.marker_rules = MarkerRules::before_18};
constexpr Dialect csv{.format = FormatId::csv, .delimiter = ','};
constexpr Dialect old_csv{.format = FormatId::csv, .delimiter = ',', .marker_rules = MarkerRules::before_18};
constexpr Dialect escaped_csv{.format = FormatId::csv, .delimiter = ',', .escape = '\\'};

static_assert(std::is_trivially_copyable_v<RowSplitter> && std::is_trivially_destructible_v<RowSplitter>);

struct Outcome {
    std::vector<std::string> rows;
    CutStatus status = more;
    std::uint64_t line = 0; // Of the error if there is one, else of the last row.
};

// Also holds the scanners to the model with the input at every place in a block.
void expect_split(const Dialect& dialect, const std::string& input, const Outcome& expected) {
    SCOPED_TRACE(testing::PrintToString(input));
    RowSplitter splitter(dialect, Kernel::automatic);
    Padded data(input);
    std::vector<std::string> rows;
    Cut cut;
    std::size_t start = 0;
    do {
        cut = splitter.cut(data.data() + start, input.size() - start, true, 1);
        if (cut.rows > 0)
            rows.push_back(input.substr(start, cut.rows_end));
        start += cut.scanned;
    } while (cut.status == row_limit);
    EXPECT_EQ(rows, expected.rows);
    EXPECT_EQ(cut.status, expected.status);
    const bool failed = cut.status != more && cut.status != end_marker;
    EXPECT_EQ(failed ? splitter.current_line() : splitter.completed_line(), expected.line);

    EXPECT_EQ(check_rows(dialect, Kernel::automatic, input, {.bytes = 1}), "");
    for (const Kernel kernel : supported_kernels()) {
        for (const std::string first_row : {"", "\n", "\r", "\r\n"}) {
            for (std::size_t shift = 115; shift < 195; ++shift) {
                std::string shifted = first_row;
                shifted.append(shift, 'a').append(first_row).append(input).append(70, 'a');
                ASSERT_EQ(check_rows(dialect, kernel, shifted, {}), "") << testing::PrintToString(shifted);
            }
        }
    }
}

TEST(RowSplitter, FirstTerminatorFixesTheStyle) {
    for (const Dialect& dialect : {text, csv}) {
        expect_split(dialect, "a\nb\n", {{"a\n", "b\n"}, more, 2});
        expect_split(dialect, "a\r\nb\r\n", {{"a\r\n", "b\r\n"}, more, 2});
        expect_split(dialect, "a\rb\r", {{"a\r", "b\r"}, more, 2});
        expect_split(dialect, "a\nb\r\n", {{"a\n"}, stray_cr, 2});
        expect_split(dialect, "a\r\nb\n", {{"a\r\n"}, stray_lf, 2});
        expect_split(dialect, "a\r\nb\rc", {{"a\r\n"}, stray_cr, 2});
        expect_split(dialect, "a\r\nb\r", {{"a\r\n"}, stray_cr, 2});
        expect_split(dialect, "a\rb\r\n", {{"a\r", "b\r"}, stray_lf, 3});
    }
}

TEST(RowSplitter, LastLineIsARowUnlessEmpty) {
    expect_split(text, "", {{}, more, 0});
    expect_split(text, "\n\n", {{"\n", "\n"}, more, 2});
    expect_split(text, "a\nb", {{"a\n", "b"}, more, 2});
    expect_split(text, "a\n\\", {{"a\n", "\\"}, more, 2});
    expect_split(csv, "a\n\"b\nc\n", {{"a\n", "\"b\nc\n"}, more, 4});
}

TEST(RowSplitter, BackslashHidesOneByteOfText) {
    expect_split(text, "a\\\nb\nc\n", {{"a\\\nb\n", "c\n"}, more, 2});
    expect_split(text, "a\\\\\nb\n", {{"a\\\\\n", "b\n"}, more, 2});
    expect_split(text, "a\\\r\nb\n", {{"a\\\r\n", "b\n"}, more, 2});
    expect_split(text, "a\r\nb\\\r\n", {{"a\r\n"}, stray_lf, 2});
    expect_split(text, "\\\\.\n", {{"\\\\.\n"}, more, 1});
}

TEST(RowSplitter, EscapeActsOnlyInsideQuotes) {
    expect_split(csv, "\"a\"\"\r\"\nb\n", {{"\"a\"\"\r\"\n", "b\n"}, more, 3});
    expect_split(escaped_csv, "\"a\\\"\n\"\nb\n", {{"\"a\\\"\n\"\n", "b\n"}, more, 2});
    expect_split(escaped_csv, "\"a\\\\\"\nb\n", {{"\"a\\\\\"\n", "b\n"}, more, 2});
    expect_split(escaped_csv, "\\\"\n\"\nb\n", {{"\\\"\n\"\n", "b\n"}, more, 2});
}

TEST(RowSplitter, CountsQuotedLfOnlyOnceTheStyleIsLf) {
    expect_split(csv, "\"\n\n\"\n", {{"\"\n\n\"\n"}, more, 1});
    expect_split(csv, "\"\r\r\"\n", {{"\"\r\r\"\n"}, more, 3});
    expect_split(csv, "\n\"\n\n\r\"\n", {{"\n", "\"\n\n\r\"\n"}, more, 4});
    expect_split(csv, "\r\n\"\n\n\r\"\r\n", {{"\r\n", "\"\n\n\r\"\r\n"}, more, 3});
    expect_split(csv, "\n\"\n\"\r", {{"\n"}, stray_cr, 3});
}

TEST(RowSplitter, MarkerNeedsTheEstablishedLineEnd) {
    for (const Dialect& dialect : {text, old_text, old_csv}) {
        expect_split(dialect, "\\.\nb\n", {{}, end_marker, 0});
        expect_split(dialect, "\\.\rb\n", {{}, end_marker, 0});
        expect_split(dialect, "a\n\\.\nb\r", {{"a\n"}, end_marker, 1});
        expect_split(dialect, "a\r\\.\rb\n", {{"a\r"}, end_marker, 1});
        expect_split(dialect, "a\r\n\\.\r\nb\n", {{"a\r\n"}, end_marker, 1});
        expect_split(dialect, "a\n\\.\r\n", {{"a\n"}, marker_wrong_line_end, 2});
        expect_split(dialect, "a\r\\.\n", {{"a\r"}, marker_wrong_line_end, 2});
        expect_split(dialect, "a\r\n\\.\r\r", {{"a\r\n"}, marker_wrong_line_end, 2});
    }
}

TEST(RowSplitter, NearMissOfAMarkerFailsInText) {
    for (const auto& [dialect, status] :
         {std::pair(text, marker_not_alone), std::pair(old_text, marker_corrupt)}) {
        expect_split(dialect, "a\n\\.b\n", {{"a\n"}, status, 2});
        expect_split(dialect, "a\n\\.", {{"a\n"}, status, 2});
        expect_split(dialect, "a\r\n\\.\rb", {{"a\r\n"}, status, 2});
        expect_split(dialect, "a\r\n\\.\n", {{"a\r\n"}, marker_wrong_line_end, 2});
    }
}

TEST(RowSplitter, NearMissOfAMarkerIsDataInCsv) {
    expect_split(old_csv, "\\.b\n", {{"\\.b\n"}, more, 1});
    expect_split(old_csv, "a\\.\n\\.", {{"a\\.\n", "\\."}, more, 2});
    expect_split(old_csv, "\"\n\\.\n\"\n", {{"\"\n\\.\n\"\n"}, more, 1});
    expect_split(old_csv, "a\r\n\\.\n", {{"a\r\n"}, stray_lf, 2});
    expect_split(old_csv, "a\r\n\\.\rb", {{"a\r\n"}, stray_cr, 2});
    expect_split(csv, "a\n\\.\nb\n", {{"a\n", "\\.\n", "b\n"}, more, 3});
}

TEST(RowSplitter, DataMayPrecedeAMarkerOnlyBefore18) {
    expect_split(old_text, "a\nbc\\.\nd\n", {{"a\n", "bc"}, end_marker, 2});
    expect_split(text, "a\nbc\\.\nd\n", {{"a\n"}, marker_not_alone, 2});
    expect_split(text, "a\nbc\\.\r", {{"a\n"}, marker_wrong_line_end, 2});
}

TEST(RowSplitter, ReadsOnAfterAMarkerThatEndedARow) {
    Padded data("ab\\.\ncd\n");
    RowSplitter splitter(old_text, Kernel::automatic);
    ASSERT_EQ(splitter.cut(data.data(), 8, true, no_row_limit).scanned, 5U);
    EXPECT_TRUE(splitter.marker_ended_row());
    EXPECT_EQ(splitter.cut(data.data() + 5, 3, true, no_row_limit).rows_end, 3U);
    EXPECT_EQ(splitter.completed_line(), 2U);
}

TEST(RowSplitter, HoldsBackALastCrOfCsvEvenInQuotes) {
    RowSplitter splitter(csv, Kernel::automatic);
    EXPECT_EQ(splitter.cut(Padded("\"a\r").data(), 3, false, no_row_limit).scanned, 2U);
    EXPECT_EQ(splitter.current_line(), 1U);
}

TEST(RowSplitter, NumbersLinesAfterThoseSkipped) {
    RowSplitter splitter(text, Kernel::automatic);
    splitter.skip_lines(5);
    EXPECT_EQ(splitter.completed_line(), 5U);
    EXPECT_EQ(splitter.current_line(), 6U);
    EXPECT_EQ(splitter.cut(Padded(std::string(200, '\n')).data(), 200, false, no_row_limit).rows, 200U);
    EXPECT_EQ(splitter.completed_line(), 205U);
}

TEST(RowSplitter, LimitOfZeroScansNothing) {
    const Cut cut = RowSplitter(text, Kernel::automatic).cut(Padded("a\n").data(), 2, true, 0);
    EXPECT_EQ(cut.status, row_limit);
    EXPECT_EQ(cut.scanned, 0U);
}

TEST(RowSplitter, AgreesWithTheModelForEveryKernelAndFeed) {
    for (unsigned seed = 0; seed < 8000; ++seed) {
        ScanInputs inputs(seed);
        const Dialect dialect = inputs.dialect();
        const std::string input = inputs.rows(dialect);
        const Feed feed{1 + inputs.below(inputs.pick({2, 200, 1000})),
                        inputs.pick<std::uint32_t>({1, 2, 17, no_row_limit}), inputs.one_in(2)};
        for (const Kernel kernel : supported_kernels()) {
            ASSERT_EQ(check_rows(dialect, kernel, input, {}), "") << "seed " << seed;
            ASSERT_EQ(check_rows(dialect, kernel, input, feed), "") << "seed " << seed;
        }
    }
}

} // namespace
} // namespace parallel_copy
