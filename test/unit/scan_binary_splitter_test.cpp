#include "scan_checks.hpp"
#include "scan_inputs.hpp"

#include <gtest/gtest.h>

#include <tuple>

namespace parallel_copy {
namespace {

using namespace scan_checks;
using enum CutStatus;

static_assert(std::is_trivially_copyable_v<BinarySplitter> &&
              std::is_trivially_destructible_v<BinarySplitter>);

std::string count(int value) {
    return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string length(int value) {
    return count(value >> 16) + count(value);
}

// 13 bytes.
std::string good_row() {
    return count(2) + length(3) + "abc" + length(-1);
}

void expect_cut(const std::string& input, bool at_eof, const Cut& expected) {
    const Cut cut = BinarySplitter(2).cut(Padded(input).data(), input.size(), at_eof, no_row_limit);
    EXPECT_EQ(std::tie(cut.scanned, cut.rows_end, cut.rows, cut.status),
              std::tie(expected.scanned, expected.rows_end, expected.rows, expected.status))
        << testing::PrintToString(input);
    EXPECT_EQ(check_binary_rows(2, input, {.bytes = 1}), "");
}

TEST(BinarySplitter, EndsAtTheMarkerOrInPlaceOfACount) {
    expect_cut(good_row() + count(-1) + "x", false, {15, 13, 1, end_marker});
    expect_cut(good_row(), true, {13, 13, 1, more});
    expect_cut(good_row() + "x", true, {14, 13, 1, more});
    expect_cut(good_row() + "x", false, {13, 13, 1, more});
}

TEST(BinarySplitter, CountsAMalformedRow) {
    expect_cut(good_row() + count(3) + "x", false, {15, 15, 2, malformed_row});
    expect_cut(count(-2), false, {2, 2, 1, malformed_row});
    expect_cut(count(2) + length(-2) + "x", false, {6, 6, 1, malformed_row});
    expect_cut(count(2) + length(0x3fffffff) + "x", false, {6, 6, 1, malformed_row});
    expect_cut(count(2) + length(0x3ffffffe) + "x", false, {7, 0, 0, more});
    for (std::size_t size = 2; size < good_row().size(); ++size)
        expect_cut(good_row().substr(0, size), true, {size, size, 1, malformed_row});
}

TEST(BinarySplitter, CanFollowEachRowsOwnCount) {
    const std::string input = count(1) + length(1) + "a" + count(0) + good_row() + count(-2);
    const Cut cut =
        BinarySplitter(BinarySplitter::any_count).cut(Padded(input).data(), input.size(), true, no_row_limit);
    EXPECT_EQ(std::tie(cut.rows_end, cut.rows, cut.status), std::tuple(24U, 4U, malformed_row));
}

TEST(BinarySplitter, AgreesWithTheModelForEveryFeed) {
    for (unsigned seed = 0; seed < 5000; ++seed) {
        ScanInputs inputs(seed);
        const int fields = static_cast<int>(inputs.below(5));
        std::string input;
        for (std::size_t rows = inputs.below(12); rows > 0; --rows) {
            input += count(inputs.one_in(40) ? inputs.pick({-1, -2, 7}) : fields);
            for (int field = 0; field < fields; ++field) {
                const int size = inputs.one_in(100) ? -2 : inputs.pick({-1, 0, 1, 4, 300});
                input += length(size);
                input.append(std::max(size, 0), '\xff');
            }
        }
        if (inputs.one_in(2))
            input.resize(inputs.below(input.size() + 1));
        const Feed feed{1 + inputs.below(inputs.pick({2, 20, 1000})),
                        inputs.pick<std::uint32_t>({1, 3, no_row_limit}), inputs.one_in(2)};
        ASSERT_EQ(check_binary_rows(fields, input, feed), "") << "seed " << seed;
        ASSERT_EQ(check_binary_rows(BinarySplitter::any_count, input, feed), "") << "seed " << seed;
    }
}

} // namespace
} // namespace parallel_copy
