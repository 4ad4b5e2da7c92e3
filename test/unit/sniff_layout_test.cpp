// Detection of titles, headers and the other lines that are no data.
#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy {
namespace {

using testing::HasSubstr;

std::string above_stock(const std::string& lines, const ReadingOptions& given = {}) {
    return detected(stock, lines + "1,nut,2.5\n2,bolt,3\n", given);
}

TEST(DetectHeader, MapsKnownNames) {
    EXPECT_EQ(above_stock(" ID , Item,PRICE\n"), "',' by_name");
    EXPECT_EQ(detected(stock, "price,id\n2.5,1\n"), "',' by_name");
    EXPECT_EQ(detected(people, "city,name\nOslo,Ann\n"), "',' by_name");
    EXPECT_EQ(detected("2023:i 2024:i", "2024,2023\n5,6\n"), "',' by_name");
}

TEST(DetectHeader, GoesByPositionOnlyIfKnownNamesAreInPlace) {
    EXPECT_EQ(above_stock("id,item,cost\n"), "',' header");
    EXPECT_EQ(above_stock("id,article,cost\n"), "',' header");
    EXPECT_EQ(above_stock(",item,price\n"), "',' header");
    EXPECT_EQ(detected(stock, "item,id,cost\nnut,1,2\n"), "',' by_name");
    EXPECT_EQ(detected(stock, "id,item,price,note\n1,nut,2,x\n"), "',' by_name");
    EXPECT_EQ(detected("first_name:t last_name:t", "First Name,Last Name\nAnn,Lee\n"), "',' by_name");
    EXPECT_EQ(detected("first_name:t last_name:t", "Last Name,First Name\nLee,Ann\n"), "',' by_name");
    EXPECT_EQ(detected("latitude:n longitude:n", "lon,lat\n1,2\n"), "',' by_name");
    EXPECT_EQ(detected("latitude:n longitude:n", "lat,lon\n1,2\n"), "',' header");
    EXPECT_EQ(detected("id:i= item:t price:n", ",item,price\n0,nut,2\n"), "',' by_name");
    EXPECT_EQ(detected("id:i= item:t price:n", ",item,price\n512,nut,2\n"), "',' header");
}

TEST(DetectHeader, KnowsOneByWordsAboveValues) {
    EXPECT_EQ(above_stock("Nummer,Ware,Preis\n"), "',' header");
    EXPECT_EQ(above_stock("Nummer,2nd choice,Preis\n"), "',' header");
    EXPECT_EQ(detected("a:i b:t", "Customer ID,Surname\n1,Lee\n"), "',' header");
    EXPECT_THAT(detected(stock, "Ware,Nummer,Preis\nnut,1,2\n"), HasSubstr("cannot match the fields"));
}

TEST(DetectHeader, ObjectsIfInDoubt) {
    EXPECT_THAT(detected(people, "Vorname,Ort\nAnn,Oslo\n"), HasSubstr("whether line 1 is a header"));
    EXPECT_THAT(detected(people, "Staff\nVorname,Ort\nAnn,Oslo\n"),
                HasSubstr("give skip_lines 1, HEADER true"));
    EXPECT_THAT(detected("land:t a:n b:n", "Staat,2020,2021\nPeru,1.5,2\n"),
                HasSubstr("whether line 1 is a header"));
    EXPECT_THAT(detected("a:i b:t", "oops,Ann\n1,Bob\n"), HasSubstr("whether line 1 is a header"));
    EXPECT_THAT(detected(people, "name,town\nAnn,Oslo\n"), HasSubstr("whether line 1 is a header"));
    EXPECT_THAT(detected("a:t b:t", "item,price\nnut,2\nbolt,3\n"), HasSubstr("whether line 1 is a header"));
    EXPECT_EQ(detected(people, "name,town\nAnn,Oslo\n", {.header = HeaderUse::skip}), "',' header");
    EXPECT_EQ(detected(people, "name,city\nAnn,Oslo\n", {.header = HeaderUse::none}), "','");
}

TEST(DetectHeader, DropsNoRowThatMayBeData) {
    for (const char* row : {"Ann,#DIV/0!,#VALUE!\n", "Ann,ND,NR\n", "No name,TBD,\n", "Ann,pending,absent\n",
                            "Land,2010,2015\n", ",0,1\n", "0,1,2\n"})
        EXPECT_THAT(detected("name:t a:n b:n", std::string(row) + "Bo,7,2\nCy,5,9\n"),
                    HasSubstr("is a header"))
            << row;
    EXPECT_THAT(detected("a:t b:t c:t", "Firm,Address 1,Address 2\nAcme,Dock 7,Leith\n"),
                HasSubstr("is a header"));
}

TEST(DetectHeader, LeavesANameThatPointsElsewhereToBeRefused) {
    EXPECT_EQ(detected("id:i phone:t mail:t", "id,Email,Telephone\n1,a,b\n"), "',' by_name");
    EXPECT_EQ(detected("id:i annee:i eleves:i", "id,Élèves,Année\n1,2,3\n"), "',' by_name");
    EXPECT_EQ(detected("id:i tmin:n tmax:n", "id,Max Temp,Min Temp\n1,2,3\n"), "',' by_name");
    EXPECT_EQ(detected("id:i price:n cost:n", "id,price,price incl vat\n1,2,3\n"), "',' by_name");
    EXPECT_EQ(describe(detect_dialect({"id,phone\n1,2\n", true, 0, columns_of("phone:t")},
                                      columns_of("id:i email:t"), {}, {})),
              "',' by_name");
    EXPECT_THAT(detected("year:i a:i b:i note:t", ",a,b\n2019,4,5\n2020,6,9\n"), HasSubstr("does not name"));
}

TEST(DetectHeader, KeepsABadFirstRow) {
    for (const char* row : {"oops,washer,1.5\n", "7,washer,oops\n", "7,washer\n", "7\n", "garbage\n",
                            "n/a,washer,n/a\n", "7,price,1\n", "7,washer,1,2\n", ",washer,\n"})
        EXPECT_EQ(above_stock(row), "','") << row;
    EXPECT_EQ(detected(people, "Ann,Oslo\nBob,Oslo\n"), "','");
    EXPECT_EQ(detected(people, "A17,Oslo\nB4,Rome\n"), "','");
    EXPECT_EQ(detected("a:i b:t", "oops,Ann\n1,Ann\n"), "','");
    EXPECT_EQ(above_stock("oops,washer,oops\n"), "','");
    EXPECT_EQ(above_stock("abc,nut,xyz\n"), "','");
}

TEST(DetectTitles, SkipsWhatStandsAboveAHeader) {
    EXPECT_EQ(above_stock("Stock list,,\n,,\nid,item,price\n"), "',' skip 2 by_name");
    EXPECT_EQ(above_stock("# Made: 2024-05-06\n# By: Ann\nid,item,price\n"), "',' skip 2 by_name");
    EXPECT_EQ(above_stock("Nails of 5\" and up\nid,item,price\n"), "',' skip 1 by_name");
    EXPECT_EQ(above_stock("Key,Details,Details\nid,item,price\n"), "',' skip 1 by_name");
    EXPECT_EQ(above_stock("Price\nNummer,Ware,Preis\n"), "',' skip 1 header");

    EXPECT_EQ(above_stock("\n\nid,item,price\n"), "',' by_name");
    EXPECT_EQ(detected(people, "Staff, by city\n\nname;city\nAnn;Oslo\n"), "';' skip 2 by_name");
    EXPECT_EQ(detected(people, "Name\nname;city\nAnn;Oslo\n"), "';' skip 1 by_name");
}

TEST(DetectTitles, NeedsEvidenceIfThereIsNoHeader) {
    EXPECT_EQ(above_stock("Stock list\n\n"), "',' skip 2");
    EXPECT_EQ(above_stock("# Stock list\n"), "',' skip 1");
    EXPECT_THAT(detected(people, "Staff,\n,\nAnn,Oslo\n", no_header), HasSubstr("whether line 1 is a title"));
}

TEST(DetectTitles, NeverDropsRowsAboveAHeader) {
    EXPECT_THAT(detected(people, "Ann,Oslo\nname,city\nZoe,Rome\n"), HasSubstr("lines above the header"));
    EXPECT_THAT(above_stock("7,washer,1\nid,item,price\n"), HasSubstr("lines above the header"));
    EXPECT_EQ(detected(people, "Ann,Oslo\nname,city\nZoe,Rome\n", {.skip_lines = 1}), "',' skip 1 by_name");
}

TEST(DetectTitles, YieldsToGivenOptions) {
    EXPECT_EQ(above_stock("a\nb\nid,item,price\n", {.skip_lines = 1}), "',' skip 1");
    EXPECT_EQ(above_stock("Stock list\nid,item,price\n", {.header = HeaderUse::skip}), "',' skip 1 header");
    EXPECT_EQ(above_stock("\nid,item,price\n", {.skip_blank_lines = false}), "',' skip 1 by_name");
}

TEST(DetectTrailingDelimiter, InHeaderOrRows) {
    EXPECT_EQ(detected(stock, "id,item,price,\n1,nut,2,\n"), "',' by_name trailing");
    EXPECT_EQ(detected(stock, "id,item,price\n1,nut,2,\n"), "',' by_name trailing");
    EXPECT_EQ(detected(stock, "id,item,\n1,nut,\n"), "',' by_name trailing");
    EXPECT_EQ(detected(stock, "1,nut,\n2,bolt,\n"), "','");
    EXPECT_EQ(detected(stock, "1,nut,2,x\n2,bolt,3,y\n"), "','");
}

TEST(DetectBlankLines, AreSkippedUnlessTheyMayBeRows) {
    const auto skips = [](std::string_view table, std::string_view text) {
        return detect_dialect({text, true}, columns_of(table), {}, {}).options.skip_blank_lines;
    };
    EXPECT_EQ(skips(people, "Ann,Oslo\n"), true);
    EXPECT_EQ(skips("id:i", "1\n\n2\n"), std::nullopt);
    EXPECT_EQ(skips("id:i!", "1\n\n2\n"), true);
}

TEST(DetectUnits, ObjectsToWordsAboveFigures) {
    EXPECT_THAT(detected("item:t mass:t", "item,mass\n,kg\nnut,2\n"), HasSubstr("seems to give units"));
    EXPECT_EQ(detected("item:t mass:t", "item,mass\nbolt,light\nnut,2\n"), "',' by_name");
}

} // namespace
} // namespace parallel_copy
