#include "pure/unpack/signature.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace parallel_copy {
namespace {

using namespace std::string_literals;
using enum Packing;

// A shorter start may only be undecided or give the same answer.
void expect_signature(const std::string& file, Packing packing, const std::string& words,
                      std::size_t first_size = 0) {
    SCOPED_TRACE(testing::PrintToString(file.substr(0, 60)));
    const Signature whole = recognise(file, true);
    ASSERT_EQ(whole.packing, packing);
    EXPECT_THAT(whole.description, testing::HasSubstr(words));
    EXPECT_EQ(whole.remedy != nullptr, packing == unreadable);
    for (std::size_t size = first_size; size <= file.size(); ++size) {
        const Signature part = recognise(std::string_view(file).substr(0, size), false);
        if (part.packing != undecided || size >= signature_limit) {
            ASSERT_STREQ(part.description, whole.description) << size;
        }
    }
}

TEST(Signature, KnowsWhatCanBeRead) {
    expect_signature("\x1F\x8B\x08", gzip, "gzip");
    expect_signature("\x28\xB5\x2F\xFD", zstd, "zstd");
    expect_signature("\x04\x22\x4D\x18", lz4, "lz4");
}

TEST(Signature, LooksPastSkippableFrames) {
    const std::string skippable = "\x50\x2A\x4D\x18\x04\0\0\0size"s;
    expect_signature(skippable + "\x28\xB5\x2F\xFD", zstd, "zstd");
    expect_signature(skippable + skippable + "\x04\x22\x4D\x18", lz4, "lz4");
    expect_signature("\x5F\x2A\x4D\x18\xFF\xFF\xFF\xFF" + std::string(signature_limit, 'a'), zstd, "zstd");
}

TEST(Signature, NamesWhatCannotBeRead) {
    expect_signature("7z\xBC\xAF\x27\x1C", unreadable, "7z");
    expect_signature("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", unreadable, "(xls)");
    expect_signature("PAR1\x15\x04", unreadable, "Parquet");
    expect_signature("\x02\x21\x4C\x18", unreadable, "legacy");
    expect_signature("PGDMP\x01\x0E", unreadable, "pg_dump");
}

TEST(Signature, LeavesWhatIsNoTextToLibarchive) {
    for (const std::string& start : {"PK\x03\x04\n\0"s, "\xFD\x37zXZ\0"s, "BZh91AY&SY\n\r\t\n\x01"s,
                                     "rows.csv\0"s, std::string(100, 'n') + "0000644\0"s})
        expect_signature(start + std::string(600, '\n'), binary, "binary");
    for (const std::string& start : {"1\x01"s, "PGCOPY\n\xFF\r\n\0"s, "\xFE\xFF\0a"s, std::string(512, 'm')})
        EXPECT_EQ(recognise(start + '\0', false).packing, plain) << start;
}

TEST(Signature, KnowsWhatPsqlLeaves) {
    EXPECT_STREQ(format_without_nuls("\xFD\x37zXZ\x12"), "xz");
    EXPECT_STREQ(format_without_nuls("BZh91AY&SYa\xF0"), "bzip2");
    EXPECT_EQ(format_without_nuls("BZh91AY&SY\tb\n"), nullptr);
    EXPECT_EQ(format_without_nuls("1\tabcdefgh\xC3\xA9"), nullptr);
}

TEST(Signature, NeitherMistakesNorDelaysARowOfText) {
    for (const std::string& start : {""s, "PAR1"s, "PAR1,2"s, "BZh9"s, "BZh91AY"s, "PK"s, "PGDMP"s, "7z"s,
                                     "("s, "P*M"s, "\xFF\xFE\x61\0"s}) {
        EXPECT_EQ(recognise(start, true).packing, plain) << start;
        EXPECT_EQ(recognise(start + "\n", false).packing, plain) << start;
        EXPECT_EQ(recognise(start + "\r", false).packing, plain) << start;
    }
}

TEST(ByteOrderMark, IsKnownAsSoonAsItCanBe) {
    struct Case {
        std::string start;
        ByteOrderMark mark;
    };
    for (const Case& known :
         {Case{"\xEF\xBB\xBF", ByteOrderMark::utf8}, Case{"\xFE\xFF", ByteOrderMark::utf16_big},
          Case{"\xFF\xFE\x61", ByteOrderMark::utf16_little},
          Case{"\xFF\xFE\0\x4E"s, ByteOrderMark::utf16_little}, Case{"\xFF\xFE\0\0"s, ByteOrderMark::utf32},
          Case{"\0\0\xFE\xFF"s, ByteOrderMark::utf32}, Case{"\xEF\xBB\xBE", ByteOrderMark::none},
          Case{"a", ByteOrderMark::none}}) {
        EXPECT_EQ(recognise_mark(known.start, false), known.mark);
        for (std::size_t size = 0; size < known.start.size(); ++size)
            EXPECT_EQ(recognise_mark(known.start.substr(0, size), false), ByteOrderMark::undecided);
    }
}

TEST(ByteOrderMark, IsDecidedAtTheEnd) {
    EXPECT_EQ(recognise_mark("", true), ByteOrderMark::none);
    EXPECT_EQ(recognise_mark("\xEF\xBB", true), ByteOrderMark::none);
    EXPECT_EQ(recognise_mark("\xFF\xFE", true), ByteOrderMark::utf16_little);
}

} // namespace
} // namespace parallel_copy
