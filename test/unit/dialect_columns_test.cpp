#include "dialect/columns.hpp"
#include "dialect/wording.hpp"

#include "dialect_describe.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

TEST(SameName, IgnoresCaseAndSurroundingSpaces) {
    const std::pair<const char*, const char*> pairs[] = {{" Order ID\t", "order id"},
                                                         {"GRÖẞE\u00A0", "gröẞe"},
                                                         {"ЁЛКА", "ёлка"},
                                                         {"ŁÓDŹ", "łódź"},
                                                         {"ΟΔΟΣ", "οδος"},
                                                         {"  ", ""}};
    for (const auto& [field, column] : pairs) {
        EXPECT_TRUE(same_name(field, column)) << field;
        EXPECT_EQ(folded_name(field), folded_name(column));
    }
}

TEST(SameName, IgnoresNothingElse) {
    EXPECT_FALSE(same_name("order id", "order_id"));
    EXPECT_FALSE(same_name("ids", "id"));
    EXPECT_FALSE(same_name("×", "÷"));
    EXPECT_FALSE(same_name("[", "{"));
}

TEST(Wording, CutsBetweenCharacters) {
    EXPECT_EQ(sniff::shown("a" + repeated("é", 50), true), "\"a" + repeated("é", 29) + "...\"");
    EXPECT_EQ(sniff::shown("ab" + repeated("\xB0\xA1", 50), false), "\"ab...\"");
    EXPECT_EQ(sniff::shown("one\ntwo", true), "\"one...\"");
    EXPECT_EQ(sniff::sentence(repeated("é", 400), true).c_str(), repeated("é", 255));
}

TEST(Wording, WritesLiteralsThatCanBePasted) {
    EXPECT_EQ(sniff::literal(';'), "';'");
    EXPECT_EQ(sniff::literal('\''), "''''");
    EXPECT_EQ(sniff::literal("\\N"), R"('\N')");
    EXPECT_EQ(sniff::literal("\t\\\x01"), R"(E'\t\\\x01')");
}

} // namespace
} // namespace parallel_copy
