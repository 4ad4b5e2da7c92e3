#include "pure/sniff/names.hpp"

#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy::sniff {
namespace {

using testing::ElementsAre;

std::vector<int> matched(std::vector<std::string_view> names, std::initializer_list<std::string_view> table) {
    std::vector<TargetColumn> columns;
    for (const std::string_view name : table)
        columns.push_back({name});
    std::vector<int> found(names.size());
    match_names(names, columns, found);
    return found;
}

TEST(MatchNames, CutsALongNameAsTheServerDoes) {
    const std::string start(62, 'q');
    EXPECT_THAT(matched({start + "rs", start + "és", start + "x"}, {start + "r", "b"}),
                ElementsAre(0, no_column, no_column));
    EXPECT_THAT(matched({start + "és"}, {"b", start}), ElementsAre(1));
}

TEST(MatchNames, IgnoresCaseSpacesAndPunctuation) {
    const std::pair<const char*, const char*> pairs[] = {{" Order ID\t", "order_id"},
                                                         {"orderId", "order_id"},
                                                         {"order_id", "OrderID"},
                                                         {"E-Mail", "email"},
                                                         {"# Weight (kg)", "weight_kg"},
                                                         {"Weight [kg]", "weight"},
                                                         {"GRÖẞE\u00A0", "gröẞe"},
                                                         {"ЁЛКА", "ёлка"},
                                                         {"ŁÓDŹ", "łódź"},
                                                         {"ΟΔΟΣ", "οδος"},
                                                         {"Unit\u00A0price", "unit_price"},
                                                         {"%", "%"}};
    for (const auto& [name, column] : pairs)
        EXPECT_THAT(matched({name}, {column}), ElementsAre(0)) << name;
}

TEST(MatchNames, IgnoresNothingElse) {
    EXPECT_THAT(matched({"ids", "×", "pm2.5", "$", ""}, {"id", "÷", "pm25", "%"}), testing::Each(no_column));
}

TEST(MatchNames, PrefersTheCloserSpelling) {
    EXPECT_THAT(matched({"a_b", "AB", "A B"}, {"ab", "a_b"}), ElementsAre(1, 0, several_columns));
    EXPECT_THAT(matched({"Price %", "Price", "Price (net)"}, {"price"}),
                ElementsAre(no_column, 0, no_column));
    EXPECT_THAT(matched({"Price (net)", "Price (gross)"}, {"price"}), ElementsAre(0, 0));
}

TEST(ColumnPointedTo, FollowsWordsAndAbbreviations) {
    const std::vector<TargetColumn> columns =
        columns_of("latitude:n longitude:n order_qty:i y2020:n y2021:n");
    EXPECT_EQ(column_pointed_to("lon", 0, columns), 1);
    EXPECT_EQ(column_pointed_to("LNG", 0, columns), 1);
    EXPECT_EQ(column_pointed_to("Quantity", 0, columns), 2);
    EXPECT_EQ(column_pointed_to("2021", 3, columns), 4);
    EXPECT_EQ(column_pointed_to("lat", 0, columns), no_column);
    EXPECT_EQ(column_pointed_to("Breite", 1, columns), no_column);
}

} // namespace
} // namespace parallel_copy::sniff
