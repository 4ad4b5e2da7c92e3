// Detection of the delimiter, the format, quoting and line ends.
#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy {
namespace {

using testing::HasSubstr;

TEST(DetectDelimiter, FindsTheUsualOnes) {
    EXPECT_EQ(detected(stock, "1,nut,2.5\n2,bolt,3\n"), "','");
    EXPECT_EQ(detected(stock, "1;nut;2.5\n2;bolt;3\n"), "';'");
    EXPECT_EQ(detected(stock, "1\tnut\t2.5"), "E'\\t'");
    EXPECT_EQ(detected(stock, "1|nut|2.5|\n2|bolt|3|\n"), "'|' trailing");
    EXPECT_EQ(detected(stock, "id;item;price\n"), "';' by_name");
    EXPECT_EQ(detected(stock, ""), "','");
}

TEST(DetectDelimiter, FollowsASepLine) {
    EXPECT_EQ(detected(stock, "sep=^\r\nid^item^price\r\n1^nut^2\r\n"), "'^' skip 1 by_name");
    EXPECT_EQ(detected(people, "\"sep=;\"\nAnn;Oslo\n", no_header), "';' skip 1");
}

TEST(DetectDelimiter, IsNotMisledByText) {
    EXPECT_EQ(detected(people, "Lee, Ann;Oslo\nRoe, Bob;Rome\n", no_header), "';'");
    EXPECT_EQ(detected(people, repeated("Lee, Ann;Oslo\n", 9) + "Roe, Bob\n", no_header), "';'");
    EXPECT_EQ(detected(people, "Ann,Oslo; Norway\nBob,Rome; Italy\n", no_header), "','");
    EXPECT_EQ(detected(people, "Ann,Lee\tOslo\nBob,Roe\tRome\n", no_header), "E'\\t'");
    EXPECT_EQ(detected(people, "Ann,\"a;b\"\nBob,\"c;d\"\n", no_header), "','");
    EXPECT_EQ(detected("tags:o name:t", "{1,2}|Ann\n"), "'|'");
    EXPECT_EQ(detected("item:t price:n", "nut;1,5\nbolt;2,25\n"), "';' decimal ','");
}

TEST(DetectDelimiter, ObjectsIfTwoSuit) {
    EXPECT_THAT(detected(people, "a,b;c\nd,e;f\n", no_header),
                HasSubstr("Give DELIMITER ',' or DELIMITER ';'."));
    EXPECT_EQ(detected(people, "a,b;c\nd,e;f\n", {.delimiter = Token(";"), .header = HeaderUse::none}),
              "';'");
}

TEST(DetectDelimiter, ObjectsIfAnotherEscapeFindsRowsInAValue) {
    EXPECT_TRUE(detected("id:i note:t price:n", "7\t\"\\\"\"\r,a,\r\"\t2.5\n")
                    .starts_with("problem: cannot tell which"));
}

TEST(DetectDelimiter, FindsNoHeaderInTheLastLineOfAValue) {
    EXPECT_EQ(detected("id:i note:t price:n", "7\t\"a\nid,note,prices\"\t2.5\n"), "E'\\t'");
}

TEST(DetectDelimiter, IsNotMisledByLenientOptions) {
    EXPECT_EQ(
        detected(people, "Ann;Oslo\nBob\nCy;Rome\n", {.header = HeaderUse::none, .pad_missing_fields = true}),
        "';'");
    EXPECT_EQ(detected(people, "Ann\nBob\nCy\n", {.header = HeaderUse::none, .pad_missing_fields = true}),
              "','");
    EXPECT_EQ(detected(stock, "1;nut;2;x\n2;bolt;3;y\n", {.ignore_extra_fields = true}), "';'");
    EXPECT_EQ(detected("id:i", "1;nut\n2;bolt\n", {.ignore_extra_fields = true}), "';'");
}

TEST(DetectDelimiter, HandlesOneColumn) {
    EXPECT_EQ(detected("word:t", "one\ntwo; three\nword\n", no_header), "','");
    EXPECT_EQ(detected("word:t", "Word\none\n"), "',' by_name");
    EXPECT_EQ(detected("word:t", "\"word\"\n\"it's, well\"\n\"a, b\"\n"), "',' by_name");
    EXPECT_EQ(detected("price:n", "price\n1,5\n2\n3,25\n"), "';' by_name decimal ','");
    EXPECT_EQ(detected("price:n", "1,5\n3,25\n"), "','");
    EXPECT_EQ(detected(people, "city\nOslo\nRome\n"), "',' by_name");
    EXPECT_THAT(detected("word:t", "a;b\nc;d\n"), HasSubstr("one column or several"));
}

TEST(DetectDelimiter, IgnoresAFewBadRows) {
    EXPECT_EQ(detected(stock, "1;nut;2\n" + repeated("2,bolt,3\n", 8) + "3,x,4,\n4\n"), "','");
}

TEST(DetectDelimiter, IgnoresTheCutEndOfASample) {
    const std::string whole_rows = "id;item;price\r\n0;washer;0,5\r\n";
    const std::string text = whole_rows + "1;\"two\r\nlines, it has\";2,125\r\n2;\"nut\";1234,5\r\n";
    for (std::size_t size = whole_rows.size(); size <= text.size(); ++size) {
        const Sample sample{.text = std::string_view(text).substr(0, size)};
        EXPECT_EQ(describe(detect_dialect(sample, columns_of(stock), {}, {})), "';' by_name decimal ','")
            << size;
    }
}

TEST(DetectDelimiter, CopesWithHugeRows) {
    const std::string row = "1;\"" + repeated("long, text\n", 20000) + "\";2\n";
    EXPECT_EQ(detected(stock, row + row), "';'");
    EXPECT_EQ(detected(people, "\"" + repeated("long text\n", 20000) + "\";Oslo\nBob;Rome\n", no_header),
              "';'");
}

TEST(DetectDelimiter, FindsLongOnes) {
    EXPECT_EQ(detected(stock, "1~|~nut~|~2\n2~|~bolt~|~3\n"), "'~|~'");
    EXPECT_EQ(detected(people, "name||city\nAnn||Oslo\n"), "'||' by_name");
    EXPECT_EQ(detected(stock, "1||2\n2||3\n"), "'|'");
}

TEST(DetectFormat, KnowsTextByItsNulls) {
    EXPECT_EQ(detected(stock, "1\ttwo\\nlines\t2\n2\tnut\t\\N\n\\.\n"), "text E'\\t'");
    EXPECT_EQ(detected(stock, "1\t\"Big\" nut\t\\N\n"), "text E'\\t'");
    EXPECT_EQ(detected(stock, "1,nut,\\N\n"), "text ','");
    EXPECT_EQ(detected("id:i", "1\n\\N\n"), "text E'\\t'");
    EXPECT_EQ(detected(stock, "1,nut,\\N\n", {.null_marker = "\\N"}), "','");
}

TEST(DetectFormat, KeepsTheBackslashesOfPaths) {
    EXPECT_EQ(detected(stock, "1\tC:\\temp\\new\t2\n"), "E'\\t'");
    EXPECT_EQ(detected(stock, "1\tdocs\\new\t2\n2\tdocs\\old\t2\n"), "E'\\t'");
    EXPECT_EQ(detected(stock, "1,a\\nb,2\n"), "','");
}

TEST(DetectFormat, TakesNoPartOfAQuotedValueForANull) {
    EXPECT_EQ(detected("id:i note:t", "7,\"a\r\\N\rb\"\n"), "','");
    EXPECT_EQ(detected("id:i note:t", "7,\"a,\\N,b\"\n8,c\n"), "','");
}

TEST(DetectFormat, ObjectsIfNothingDecides) {
    for (const char* input : {"1\tdocs\\new\t2\n", "1\ta\\nb\t2\n2\t\"c\"\t3\n", "1\t\"a\"\t\\N\n",
                              "1\t\"a\nb\"\t2\n2\tc\t\\N\n3\t\"d\"\t1\n"})
        EXPECT_THAT(detected(stock, input), HasSubstr("Give FORMAT text, or FORMAT csv")) << input;
    EXPECT_EQ(detected(stock, "1\tdocs\\new\t2\n", {.format = FormatId::text}), "text E'\\t'");
}

TEST(DetectQuoting, LeavesOrdinaryQuotesAlone) {
    EXPECT_EQ(detected(stock, "\"id\",\"item\",\"price\"\n\"1\",\"a \"\"b\"\"\nc\",\"2\"\n"), "',' by_name");
    EXPECT_EQ(detected(stock, "1,\"C:\\dir\\\",2\n"), "','");
    EXPECT_EQ(detected(people, "O'Neil,'s-Hertogenbosch\nAnn,Oslo\n'Bob',Rome\n", no_header), "','");
}

TEST(DetectQuoting, FindsOtherQuotesAndEscapes) {
    EXPECT_EQ(detected(stock, "1;\"a \\\"b\\\"\";2\n2;\"5\\\" nail\";3\n"), "';' escape \\");
    EXPECT_EQ(detected(stock, "1,'nut, small',2\n2,'bolt',3\n"), "',' quote '");
    EXPECT_EQ(detected(people, "'name','city'\n'O\\'Neil','Cork'\n"), "',' quote ' escape \\ by_name");
    EXPECT_THAT(detected(stock, "1,'nut',2\n2,'bolt',3\n"), HasSubstr("Give QUOTE ''''"));
}

TEST(DetectQuoting, TakesStrayQuotesForData) {
    EXPECT_EQ(detected(stock, "1;5\" nail;2\n2;6\" nail, long;3\n"), "';'");
}

TEST(DetectTrimming, NeedsASpaceAfterEachDelimiter) {
    EXPECT_EQ(detected(stock, "1, nut, 2\n2, \"a, b\", 3\n"), "',' trim");
    EXPECT_EQ(detected(stock, "1, nut, 2\n2,\"a, b\", 3\n"), "',' trim");
    EXPECT_EQ(detected(people, "Ann, Oslo\nBob,Rome\n", no_header), "','");
    EXPECT_EQ(detected(people, "name,city\nAnn, Oslo\nBob, Rome\n"), "',' by_name");
    EXPECT_EQ(detected(people, "Ann, Oslo\nBob,\"Rome\"\nCy,\"Bern\"\n", no_header), "','");
}

TEST(DetectLineEnds, AreAnyOnlyIfMixed) {
    EXPECT_EQ(detected(people, "Ann,Oslo\r\nBob,Rome\n", no_header), "',' any_ends");
    EXPECT_EQ(detected(people, "Ann,Oslo\rBob,Rome\r", no_header), "','");
    EXPECT_EQ(detected(people, "Ann,\"Os\nlo\"\r\nBob,Rome\r\n", no_header), "','");
}

} // namespace
} // namespace parallel_copy
