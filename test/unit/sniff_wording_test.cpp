#include "pure/sniff/wording.hpp"

#include "sniff_describe.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

TEST(Wording, CutsBetweenCharacters) {
    EXPECT_EQ(sniff::shown("a" + repeated("é", 50)), "\"a" + repeated("é", 29) + "...\"");
    EXPECT_EQ(sniff::shown("ab" + repeated("\xB0\xA1", 50)), "\"ab...\"");
    EXPECT_EQ(sniff::shown("one\ntwo"), "\"one...\"");
    EXPECT_EQ(Sentence(repeated("é", 400)).c_str(), repeated("é", 255));
}

TEST(Wording, WritesLiteralsThatCanBePasted) {
    EXPECT_EQ(sniff::literal(';'), "';'");
    EXPECT_EQ(sniff::literal('\''), "''''");
    EXPECT_EQ(sniff::literal("\\N"), R"('\N')");
    EXPECT_EQ(sniff::literal("\t\\\x01"), R"(E'\t\\\x01')");
}

} // namespace
} // namespace parallel_copy
