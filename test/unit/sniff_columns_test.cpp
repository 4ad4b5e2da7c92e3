#include "pure/sniff/columns.hpp"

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

} // namespace
} // namespace parallel_copy
