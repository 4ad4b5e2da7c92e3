#include "pure/sniff/footer.hpp"

#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy::sniff {
namespace {

using testing::HasSubstr;

constexpr Dialect csv{.format = FormatId::csv, .delimiter = ','};

// All rows are the file's last ones.
std::string footer_of(std::string_view table, std::string_view rows) {
    const std::vector<TargetColumn> fields = columns_of(table);
    const std::vector<std::optional<double>> sums(fields.size(), 0.0);
    return describe(check_footer({{rows, true, csv}, {rows, true, csv}, fields, '.', sums}));
}

TEST(Footer, KnowsATotalByItsSum) {
    for (const char* rows :
         {"a,3\nb,4\nc,5\nGrand Total,12\n", "a,10.33\nb,20.33\nc,5.33\nAll,36.00\n", "a,2\nb,9\nTOTAL,\n",
          "a,20\nSubtotal,20\nb,9\nc,4\nSubtotal,13\nTotal:,33\n", "nut,120\nbolt,35\nZusammen,155\n",
          "nut,2\nbolt,3\n,5\n", "nut,2\nbolt,3\nTotal,5\n",
          "rent,-900.50\npay,1200\nfee,-4.25\nSaldo,295.25\n", "a,$1.50\nb,(0.25)\nAll,$1.25\n"})
        EXPECT_THAT(footer_of("item:t qty:n", rows), HasSubstr("a total, not a row")) << rows;
}

TEST(Footer, CountsWhatFollowsATotal) {
    EXPECT_THAT(footer_of("item:t qty:n", "nut,120\nbolt,35\nAll,155\n\nPrinted on Monday,\n"),
                HasSubstr("skip_footer 2."));
    EXPECT_THAT(footer_of("item:t qty:n", "nut,1203\nbolt,355\nAll,1558\nMean,779\n"),
                HasSubstr("skip_footer 2."));
}

TEST(Footer, KnowsANoteByBeingUnlikeTheRows) {
    for (const char* last : {"END\n", "Source: the ministry,,\n", ",,\nProvisional,,\n",
                             "All figures are rounded,,\n", "(2 rows)\n", "TRL,2\n", ",,\nPrinted,2024,\n"})
        EXPECT_THAT(footer_of("region:t year:i people:i", std::string("North,2020,5\nEast,2020,7\n") + last),
                    HasSubstr("give skip_footer 1."))
            << last;
}

TEST(Footer, LeavesOrdinaryLastRows) {
    for (const char* rows :
         {"1,a,10\n2,b,20\n3,c,30\n", "1,a,2\n2,b,3\n3,c,5\n", "1,a,70\n2,b,70\n", "1,a,0\n2,b,0\n3,c,0\n",
          "1,Shell,20\n2,Eni,31\n3,Total,40\n", "1,a,2\n2,b,3\n3,,\n", "1,a,2\n2,b,3\n3,c\n",
          "1,a,2\nx,b,3\n", "1,a,120\n2,b,0\n3,c,120\n", "1,a,20\n2,b,35\n3,c,55\n4,d,9\n"})
        EXPECT_EQ(footer_of("id:i item:t qty:i", rows), "") << rows;
    for (const char* last :
         {"Far West,,\n", "Isle of the Blessed,,\n", "West\n", "West,2020\n", "Summer,2020,12\n"})
        EXPECT_EQ(footer_of("region:t year:i people:i", std::string("North,2020,5\nEast,2020,7\n") + last),
                  "")
            << last;
    EXPECT_EQ(footer_of("day:d amount:i", "2024-01-01,100\n2024-01-02,50\n2024-01-03,150\n"), "");
}

TEST(Footer, FindsRowsThatAreNotBlank) {
    constexpr std::string_view rows = "a,\"b\nc\"\n,\nd,e\n\n";
    EXPECT_EQ(count_filled_rows({rows, true, csv}, 9), 2U);
    const RowPlace second = find_filled_row({rows, true, csv}, 1);
    EXPECT_EQ(std::tuple(rows.substr(second.offset), second.rows_before, second.lines_before),
              std::tuple("d,e\n\n", 2U, 3U));
}

} // namespace
} // namespace parallel_copy::sniff
