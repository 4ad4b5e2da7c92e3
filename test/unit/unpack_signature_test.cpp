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

std::string zip_entry(const std::string& name, const std::string& content = std::string(300, '\xAB')) {
    return "PK\x03\x04" + std::string(22, '\0') + static_cast<char>(name.size()) + "\0\0\0"s + name + content;
}

std::string tar_header(std::string name, const std::string& magic) {
    name.resize(100);
    name += "0000644";
    name.resize(257);
    return name + magic;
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
    expect_signature("BZh91AY&SY", unreadable, "bzip2");
    expect_signature("BZh1\x17\x72\x45\x38\x50\x90", unreadable, "bzip2");
    expect_signature("\xFD\x37zXZ\0"s, unreadable, "xz");
    expect_signature("7z\xBC\xAF\x27\x1C", unreadable, "7z");
    expect_signature("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", unreadable, "(xls)");
    expect_signature("PAR1\x15\x04", unreadable, "Parquet");
    expect_signature("\x02\x21\x4C\x18", unreadable, "legacy");
    expect_signature("PGDMP\x01\x0E", unreadable, "pg_dump");
}

TEST(Signature, TellsWorkbooksFromOtherZipArchives) {
    const std::string office = zip_entry("[Content_Types].xml") + zip_entry("_rels/.rels");
    expect_signature(office + zip_entry("xl/workbook.xml"), unreadable, "an Excel workbook (xlsx)");
    expect_signature(office + std::string(signature_limit, 'a'), unreadable, "xlsx");
    expect_signature(zip_entry("docProps/app.xml") + zip_entry("xl/theme/theme1.xml"), unreadable, "xlsx");
    expect_signature(zip_entry("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), unreadable,
                     "ods");
    expect_signature(office + zip_entry("word/document.xml"), unreadable, "zip");
    expect_signature(zip_entry("rows.csv") + std::string(signature_limit, 'a'), unreadable, "zip");
    expect_signature("PK\x05\x06", unreadable, "zip");
}

TEST(Signature, WaitsForTarOnlyAfterAPaddedName) {
    expect_signature(tar_header("rows.csv", "ustar\0"s), unreadable, "tar", 9);
    expect_signature(tar_header("PAR1", "ustar  \0"s), unreadable, "tar");
    expect_signature(tar_header(std::string(100, 'n'), "ustar\0"s), unreadable, "tar", 263);
    EXPECT_EQ(recognise("rows.csv", false).packing, plain);
    EXPECT_EQ(recognise(tar_header("rows.csv", "other"), false).packing, plain);
    EXPECT_EQ(recognise(std::string(257, 'm') + "ustard", false).packing, plain);
    EXPECT_EQ(recognise(tar_header("PGCOPY\n\xFF\r\n", "ustar\0"s), false).packing, plain);
}

TEST(Signature, NeitherMistakesNorDelaysARowOfText) {
    for (const std::string& start : {""s, "PAR1"s, "PAR1,2"s, "BZh9"s, "BZh91AY"s, "PK"s, "PGDMP"s, "7z"s,
                                     "("s, "P*M"s, "a\0"s, "\xFF\xFE\x61\0"s}) {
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
