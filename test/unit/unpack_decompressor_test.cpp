#include "unpack_decompressor_checks.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

using namespace unpack_checks;
using namespace std::string_literals;

std::string rows(std::size_t count) {
    std::string text;
    for (std::size_t row = 0; row < count; ++row)
        text += std::to_string(row * 7919) + ",some words\n";
    return text;
}

std::string skippable_frame(const std::string& content) {
    return "\x5A\x2A\x4D\x18"s + static_cast<char>(content.size()) + "\0\0\0"s + content;
}

void expect_text_for_every_split(Packing packing, const std::string& packed, const std::string& text) {
    for (std::size_t input = 1; input <= packed.size(); ++input) {
        for (std::size_t output = 1; output <= text.size() + 1; ++output) {
            const Unpacked result = unpack(packing, packed, {input, output});
            ASSERT_EQ(result.ending, Ending::whole) << input << " " << output << " " << result.problem;
            ASSERT_EQ(result.text, text) << input << " " << output;
        }
    }
}

void expect_ending(Packing packing, const std::string& packed, Ending ending) {
    for (const Pieces pieces : {Pieces{}, Pieces{1, 100}, Pieces{100, 1}})
        EXPECT_EQ(unpack(packing, packed, pieces).ending, ending) << testing::PrintToString(packed);
}

using EachPacking = testing::TestWithParam<Packing>;

TEST_P(EachPacking, IsRecognised) {
    EXPECT_EQ(recognise(pack(GetParam(), ""), false).packing, GetParam());
}

TEST_P(EachPacking, ReadsEveryMemberInPiecesOfAnySize) {
    const Packing packing = GetParam();
    expect_text_for_every_split(packing, pack(packing, rows(4)) + pack(packing, "") + pack(packing, "last"),
                                rows(4) + "last");
}

TEST_P(EachPacking, ReadsManyBlocks) {
    const std::string text = rows(50'000);
    const std::string packed = pack(GetParam(), text);
    for (const Pieces pieces : {Pieces{}, Pieces{1 << 20, 1 << 20}, Pieces{8191, 65'537}, Pieces{7, 1000}}) {
        const Unpacked result = unpack(GetParam(), packed + packed, pieces);
        EXPECT_EQ(result.ending, Ending::whole);
        EXPECT_TRUE(result.text == text + text);
    }
}

TEST_P(EachPacking, NoticesTruncationAtEveryLength) {
    const std::string member = pack(GetParam(), rows(20));
    const std::string packed = member + member;
    for (std::size_t size = 1; size < packed.size(); ++size)
        expect_ending(GetParam(), packed.substr(0, size),
                      size == member.size() ? Ending::whole : Ending::truncated);
}

// Some bits, such as those of gzip's time stamp, have no bearing on the text.
TEST_P(EachPacking, NoFlippedBitChangesTheTextUnnoticed) {
    const std::string text = rows(20);
    const std::string packed = pack(GetParam(), text);
    for (std::size_t bit = 0; bit < packed.size() * 8; ++bit) {
        std::string damaged = packed;
        damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
        for (const Pieces pieces : {Pieces{}, Pieces{3, 50}}) {
            const Unpacked result = unpack(GetParam(), damaged, pieces);
            ASSERT_NE(result.ending, Ending::stalled) << bit;
            ASSERT_TRUE(result.ending != Ending::whole || result.text == text) << bit;
            ASSERT_TRUE(result.ending != Ending::corrupt || !result.problem.empty()) << bit;
        }
    }
}

TEST_P(EachPacking, VerifiesTheLastByte) {
    std::string packed = pack(GetParam(), rows(20));
    packed.back() ^= 1;
    expect_ending(GetParam(), packed, Ending::corrupt);
}

TEST_P(EachPacking, RefusesOtherBytesAtTheEnd) {
    const std::string packed = pack(GetParam(), "a\n");
    const std::string other_packing = pack(GetParam() == Packing::zstd ? Packing::lz4 : Packing::zstd, "b\n");
    for (const std::string& rest :
         {"\n"s, "1,a row of text\n"s, "\0\0\0\0x"s, "\0"s + packed, other_packing}) {
        expect_ending(GetParam(), packed + rest, Ending::corrupt);
        EXPECT_EQ(unpack(GetParam(), packed + rest).problem, "other bytes follow the compressed data");
    }
}

TEST_P(EachPacking, AcceptsZerosOnlyAfterGzip) {
    const Ending ending = GetParam() == Packing::gzip ? Ending::whole : Ending::corrupt;
    for (const std::size_t count : {1, 4, 512})
        expect_ending(GetParam(), pack(GetParam(), "a\n") + std::string(count, '\0'), ending);
    expect_ending(GetParam(), "\0\0"s, Ending::corrupt);
}

TEST_P(EachPacking, BearsAnyNumberOfIdleCalls) {
    const std::string packed = pack(GetParam(), "a\n");
    std::array<char, 10> output{};
    Decompressor decompressor(GetParam());
    std::size_t produced = 0;
    for (const char& byte : packed) {
        produced += decompressor.decompress({&byte, 1}, output).produced;
        for (int call = 0; call < 50; ++call) {
            ASSERT_EQ(decompressor.decompress({}, output).status, Decompressor::Status::good);
            ASSERT_EQ(decompressor.decompress(packed, {}).consumed, 0U);
        }
    }
    EXPECT_EQ(produced, 2U);
    EXPECT_TRUE(decompressor.is_between_members());
    decompressor.close();
}

TEST_P(EachPacking, StaysFailedAndMayAlwaysBeClosed) {
    const std::string packed = pack(GetParam(), "a\n");
    std::array<char, 10> output{};
    Decompressor decompressor(GetParam());
    decompressor.close();
    EXPECT_EQ(decompressor.decompress(packed + "x", output).produced, 2U);
    EXPECT_EQ(decompressor.decompress(packed, output).status, Decompressor::Status::corrupt);
    EXPECT_FALSE(decompressor.is_between_members());
    decompressor.close();
    decompressor.close();
}

INSTANTIATE_TEST_SUITE_P(Decompressor, EachPacking,
                         testing::Values(Packing::gzip, Packing::zstd, Packing::lz4));

// The bits of "fields" choose an extra field, a name, a comment and the header's own checksum.
std::string gzip_with_fields(const std::string& text, unsigned fields, unsigned extra_size) {
    std::vector<Bytef> extra(extra_size + 1);
    std::array<Bytef, 4> name{"a.b"};
    std::array<Bytef, 1> comment{};
    gz_header header{};
    header.extra = (fields & 1) != 0 ? extra.data() : nullptr;
    header.extra_len = extra_size;
    header.name = (fields & 2) != 0 ? name.data() : nullptr;
    header.comment = (fields & 4) != 0 ? comment.data() : nullptr;
    header.hcrc = (fields & 8) != 0 ? 1 : 0;
    return compressors::gzip_member(text, Z_BEST_SPEED, Z_DEFAULT_STRATEGY, &header);
}

TEST(Gzip, PassesOverEveryFieldOfTheHeader) {
    for (unsigned fields = 0; fields < 16; ++fields) {
        for (const unsigned extra_size : {0, 6, 260}) {
            expect_text_for_every_split(
                Packing::gzip,
                gzip_with_fields("a", fields, extra_size) + gzip_with_fields("b", 15 - fields, 1), "ab");
        }
    }
}

TEST(Gzip, SaysWhatIsWrong) {
    const std::string packed = gzip_with_fields("a\n", 8, 0);
    const auto problem = [&](std::size_t place, char bits) {
        std::string damaged = packed;
        damaged[place] = static_cast<char>(damaged[place] ^ bits);
        expect_ending(Packing::gzip, damaged, Ending::corrupt);
        return unpack(Packing::gzip, damaged).problem;
    };
    EXPECT_EQ(problem(3, 0x20), "unknown header flags set");
    EXPECT_EQ(problem(4, 1), "header crc mismatch");
    EXPECT_EQ(problem(12, 4), "invalid block");
    EXPECT_EQ(problem(packed.size() - 5, 1), "incorrect data check");
    EXPECT_EQ(problem(packed.size() - 4, 1), "incorrect length check");
}

// ISA-L reads ahead into the trailer, by an amount that depends on the last block and on the pieces.
TEST(Gzip, FindsTheTrailerAfterEveryKindOfBlock) {
    for (const auto& [level, strategy] :
         {std::pair{0, Z_DEFAULT_STRATEGY}, {9, Z_DEFAULT_STRATEGY}, {6, Z_FIXED}, {6, Z_HUFFMAN_ONLY}}) {
        for (std::size_t size = 0; size < 300; size += 7) {
            const std::string text = rows(20).substr(0, size);
            const std::string member = compressors::gzip_member(text, level, strategy);
            for (std::size_t input = 1; input <= member.size(); ++input) {
                for (const std::size_t output : {3, 1000}) {
                    const Unpacked result = unpack(Packing::gzip, member + member, {input, output});
                    ASSERT_EQ(result.ending, Ending::whole) << size << " " << input << " " << result.problem;
                    ASSERT_EQ(result.text, text + text);
                }
            }
        }
    }
}

// ISA-L also bears a table of codes that is incomplete, if the text comes out right.
TEST(Gzip, AcceptsTheHarmlessDamageThatZlibDoes) {
    const std::string text = rows(40);
    const std::string packed = gzip_with_fields(text, 7, 6);
    for (std::size_t bit = 0; bit < packed.size() * 8; ++bit) {
        std::string damaged = packed;
        damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
        const Unpacked result = unpack(Packing::gzip, damaged);
        if (result.ending == Ending::whole)
            ASSERT_EQ(result.text, text) << bit;
        else
            ASSERT_FALSE(inflate_with_zlib(damaged, 1 << 16).has_value()) << bit;
    }
}

TEST(Decompressor, PassesOverSkippableFrames) {
    for (const Packing packing : {Packing::zstd, Packing::lz4}) {
        const std::string packed = skippable_frame("size") + pack(packing, "a\n") + skippable_frame("") +
                                   pack(packing, "b\n") + skippable_frame("an index");
        expect_text_for_every_split(packing, packed, "a\nb\n");
        expect_ending(packing, packed.substr(0, packed.size() - 1), Ending::truncated);
    }
}

TEST(Decompressor, RefusesAZstdWindowBeyond128Megabytes) {
    const auto empty_frame = [](int window_log) {
        return "\x28\xB5\x2F\xFD\0"s + static_cast<char>((window_log - 10) << 3) + "\x01\0\0"s;
    };
    expect_ending(Packing::zstd, empty_frame(27), Ending::whole);
    expect_ending(Packing::zstd, empty_frame(28), Ending::window_too_large);
    const std::string with_content_size = "\x28\xB5\x2F\xFD\x80\x90\0\0\0\0\x01\0\0"s;
    expect_ending(Packing::zstd, with_content_size, Ending::window_too_large);
}

} // namespace
} // namespace parallel_copy
