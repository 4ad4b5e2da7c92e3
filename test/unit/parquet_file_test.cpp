// What pyarrow and DuckDB do not write: old layouts, and files that lie.
#include "unit/parquet_files.hpp"

#include "pure/parquet/codecs.hpp"

#include <gtest/gtest.h>

namespace parallel_copy::parquet::files {
namespace {

using namespace std::string_literals;

// Each digit is a level.
std::string levels(const std::string& digits) {
    std::string runs;
    for (char digit : digits)
        runs += {'\2', static_cast<char>(digit - '0')};
    return digits.empty() ? "" : with_length(runs);
}

std::string integers(const std::vector<std::int32_t>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(std::int32_t)};
}

Column column(const std::string& repetitions, const std::string& definitions,
              const std::vector<std::int32_t>& values) {
    const std::string content = levels(repetitions) + levels(definitions) + integers(values);
    return {page(PageKind::data, data_details(definitions.size()), content, content.size()),
            definitions.size()};
}

Rows rows_of(const std::string& content) {
    MemoryHost host(content);
    Rows rows = read_rows(host);
    MemoryHost again(content);
    EXPECT_TRUE(host.has_failed() || read_rows(again, 1, true) == rows);
    EXPECT_LT(host.largest_allocation, 100'000U);
    return rows;
}

TEST(ParquetFile, OldLayoutsOfLists) {
    const std::string outer = group("a", optional, 1, list);
    const Column values = column("0100", "2201", {1, 2});
    EXPECT_EQ(rows_of(file({outer, leaf("e", repeated)}, {values}, 3)), (Rows{"[1 2]", "null", "[]"}));
    EXPECT_EQ(rows_of(file({outer, group("bag", repeated, 1), leaf("e", required)}, {values}, 3))[0],
              "[1 2]");
    for (const char* name : {"array", "a_tuple"})
        EXPECT_EQ(rows_of(file({outer, group(name, repeated, 1), leaf("e", required)}, {values}, 3))[0],
                  "[{1} {2}]");
    EXPECT_EQ(rows_of(file({outer, group("array", repeated, 1, list), leaf("array", repeated)},
                           {column("021", "333", {1, 2, 3})}, 1)),
              Rows{"[[1 2] [3]]"});
    EXPECT_EQ(rows_of(file({leaf("a", repeated)}, {column("010", "110", {1, 2})}, 2)), (Rows{"[1 2]", "[]"}));
}

TEST(ParquetFile, RowsSpanPages) {
    const Column values{column("001", "111", {1, 2, 3}).pages + column("1", "1", {4}).pages +
                            column("10", "11", {5, 6}).pages,
                        6};
    EXPECT_EQ(rows_of(file({leaf("a", repeated)}, {values}, 3)), (Rows{"[1]", "[2 3 4 5]", "[6]"}));
}

TEST(ParquetFile, BitPackedLevels) {
    const std::string content = "\xa0" + integers({7, 8});
    const Column values{
        page(PageKind::data, data_details(3, Encoding::plain, Encoding::bit_packed), content, content.size()),
        3};
    EXPECT_EQ(rows_of(file({leaf("a", optional)}, {values}, 3)), (Rows{"7", "null", "8"}));
}

TEST(ParquetFile, NoEntryIsLost) {
    auto last = [](const Column& values, std::size_t rows) {
        return rows_of(file({leaf("a", repeated)}, {values}, rows)).back();
    };
    EXPECT_EQ(last(column("00", "11", {1, 2}), 1), "A column has more rows than its row group.");
    EXPECT_EQ(last(column("01", "11", {1, 2}), 2), "A column has fewer rows than its row group.");
    EXPECT_EQ(last(column("10", "11", {1, 2}), 1), "A column begins within a row.");
    EXPECT_EQ(last(column("01", "11", {1}), 1), "The values of a page cannot be decoded.");
    EXPECT_EQ(rows_of(file({leaf("a", optional)}, {column("", "11", {1, 2})}, 1)).back(),
              "A column does not have the rows of its row group.");
}

TEST(ParquetFile, LeavesMustAgree) {
    const std::vector schema{group("m", required, 1, map), group("kv", repeated, 2), leaf("k", required),
                             leaf("v", optional)};
    const Column keys = column("01", "11", {1, 2});
    EXPECT_EQ(rows_of(file(schema, {keys, column("01", "12", {3})}, 1)), Rows{"{1 null 2 3}"});
    for (const Column& values : {column("0", "2", {3}), column("011", "111", {}), column("01", "01", {})})
        EXPECT_NE(rows_of(file(schema, {keys, values}, 1))[0][0], '{');
}

TEST(ParquetFile, Lz4WithAndWithoutHadoopFrames) {
    const std::string block = "\x40\x09\0\0\0"s;
    for (const std::string& content : {block, "\0\0\0\4\0\0\0\5"s + block})
        EXPECT_EQ(
            rows_of(file({leaf("a", required)},
                         {{page(PageKind::data, data_details(1), content, 4), 1, Codec::hadoop_lz4}}, 1)),
            Rows{"9"});
}

TEST(ParquetFile, ClaimedSizesTakeNoMemory) {
    for (Codec codec : {Codec::snappy, Codec::gzip, Codec::brotli, Codec::zstd, Codec::lz4})
        EXPECT_EQ(rows_of(file({leaf("a", required)},
                               {{page(PageKind::data, data_details(1), "abc", 1 << 29), 1, codec}}, 1)),
                  Rows{"A page cannot be decompressed."});
    const std::string pages = page(PageKind::dictionary, data_details(INT32_MAX), "abcd", 4) +
                              page(PageKind::data, data_details(1, Encoding::dictionary), "\0\2"s, 2);
    EXPECT_EQ(rows_of(file({leaf("a", required, Physical::bytes)}, {{pages, 1}}, 1)),
              Rows{"A dictionary has fewer values than it claims."});
}

// The claim is just the room that a page of this size gets at first.
TEST(ParquetFile, PageLargerThanItClaims) {
    const std::string run_of_4096 = "\x28\xb5\x2f\xfd\0\x38\x03\x80\0\7"s;
    auto read_as = [&](std::size_t size) {
        const std::string pages = page(PageKind::data, data_details(1), run_of_4096, size);
        return rows_of(file({leaf("a", required)}, {{pages, 1, Codec::zstd}}, 1));
    };
    EXPECT_EQ(read_as(4096), Rows{std::to_string(0x07070707)});
    EXPECT_EQ(read_as(usual_max_expansion * run_of_4096.size()), Rows{"A page cannot be decompressed."});
}

TEST(ParquetFile, BadSchemas) {
    EXPECT_EQ(rows_of(file(std::vector(200, group("g", optional, 1)), {}, 0)),
              Rows{"Its schema has more than 128 levels."});
    EXPECT_EQ(rows_of(file({group("g", optional, INT32_MAX)}, {}, 0)), Rows{"Its schema is no tree."});
    EXPECT_EQ(rows_of(file({group("g", optional, 2), leaf("a", required), leaf("a", required)},
                           {{"", 0}, {"", 0}}, 0)),
              Rows{"It has a group in which two fields have the same name."});
}

} // namespace
} // namespace parallel_copy::parquet::files
