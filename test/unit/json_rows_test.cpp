#include "unit/json_checks.hpp"

#include <gmock/gmock.h>
#include <random>

namespace parallel_copy::json {
namespace {

using testing::ElementsAre;

std::vector<std::string> rows_of(std::string_view text, Layout layout) {
    EXPECT_TRUE(json_checks::splits_alike_in_any_pieces(text, layout)) << text;
    return json_checks::split(text, layout, text.size(), UINT32_MAX);
}

template <class Function>
auto with_padding(std::string_view text, Function function) {
    const Padded padded(text, "1e\"}");
    return function(std::string_view(padded.data(), padded.size()));
}

Problem problem_of(std::string_view text) {
    return with_padding(text, check_document).problem;
}

Layout layout_of(std::string_view text, bool has_records = true, bool is_all = true) {
    return with_padding(text, [&](std::string_view sample) { return survey(sample, is_all, has_records); })
        .layout;
}

std::string whole_number(std::string_view number) {
    std::array<char, max_whole_number_size> digits{};
    return {digits.data(), write_whole_number(number, digits.data())};
}

TEST(JsonSplitter, KeepsABrokenLineFromItsNeighbours) {
    EXPECT_THAT(rows_of("{\"a\":\n{}\r\n\n \"b\n{\n{\"c\":[\n  {}\n}", Layout::lines),
                ElementsAre("1:{\"a\":", "2:{}", "4:\"b", "5:{", "6:{\"c\":[", "7:{}", "8:}"));
}

TEST(JsonSplitter, TakesAnIndentedBlockAsOneRow) {
    EXPECT_THAT(rows_of("{\n  \"a\": 1\n\n}\n{\r\n\t\"b\n{}\n", Layout::lines),
                ElementsAre("1:{\n  \"a\": 1\n\n}", "5:{\r\n\t\"b", "7:{}"));
}

TEST(JsonSplitter, CutsAStream) {
    EXPECT_THAT(rows_of("{\"}\\\"\":\n1}[[]] \"\\\"\"\n\n\n\n12 x", Layout::stream),
                ElementsAre("1:{\"}\\\"\":\n1}", "2:[[]]", "3:\"\\\"\"", "6:12", "7:x"));
    EXPECT_THAT(rows_of("{}\n{\n{}\n", Layout::stream), ElementsAre("1:{}", "!2@2"));
}

TEST(JsonSplitter, CutsArrays) {
    EXPECT_THAT(rows_of("[\n {\"a\":\",]\"},\n\n\"]\" ,1 2,,[3]\n]", Layout::array),
                ElementsAre("2:{\"a\":\",]\"}", "4:\"]\"", "5:1 2", "6:", "7:[3]"));
    EXPECT_THAT(rows_of("[][1]\n[ ][2]", Layout::arrays), ElementsAre("1:1", "2:2"));
    EXPECT_THAT(rows_of("[1]\n[2]", Layout::array), ElementsAre("1:1", "!5@2"));
    EXPECT_THAT(rows_of("[1,2", Layout::array), ElementsAre("1:1", "!3@2"));
    EXPECT_THAT(rows_of("[{\n\"a\n}]", Layout::array), ElementsAre("!1@2"));
    EXPECT_THAT(rows_of("[{}}]", Layout::array), ElementsAre("!4@1"));
}

TEST(JsonSplitter, DoesNotDependOnPieces) {
    constexpr std::array parts{"{",  "}",  "[",         "]", ",", "\n", " ", "\"a\"", "\"\\\\\\\"}\"",
                               "\"", "\\", "1234567890"};
    std::mt19937 random(1);
    for (int round = 0; round < 1000; round++) {
        std::string text = "[[";
        for (std::size_t count = random() % 80; count > 0; count--)
            text += parts[random() % parts.size()];
        for (const Layout layout : {Layout::lines, Layout::stream, Layout::arrays})
            ASSERT_TRUE(json_checks::splits_alike_in_any_pieces(text, layout)) << text;
    }
}

TEST(JsonSyntax, NamesTheProblem) {
    for (const char* text : {"0", "-0.5E+10", "null", R"( {"a":[true,false,{}],"\u00e9\/":"\ud800"} )"})
        EXPECT_EQ(problem_of(text), Problem::none) << text;
    for (const char* text :
         {"", "-", "1.", "1e+", "tru", "\"a", "\"\\", "\"\\u00", "[1,", "{\"a\"", "{\"a\":"})
        EXPECT_EQ(problem_of(text), Problem::ends_early) << text;
    for (const char* text : {"[01]", "[1.]", "[.5]", "[+1]", "[1.e1]", "[1,]", "[NaN]", "[True]", "{\"a\":}"})
        EXPECT_EQ(problem_of(text), Problem::expected_value) << text;
    EXPECT_EQ(problem_of(R"("\x")"), Problem::bad_escape);
    EXPECT_EQ(problem_of(R"("\u12g4")"), Problem::bad_escape);
    EXPECT_EQ(problem_of("\"\t\""), Problem::control_character);
    EXPECT_EQ(problem_of("{\"a\":1,}"), Problem::expected_key);
    EXPECT_EQ(problem_of("{\"a\" 1}"), Problem::expected_colon);
    EXPECT_EQ(problem_of("{\"a\":1]"), Problem::expected_object_end);
    EXPECT_EQ(problem_of("[1}"), Problem::expected_array_end);
    EXPECT_EQ(problem_of("{} {}"), Problem::expected_nothing);
    EXPECT_EQ(problem_of(std::string(max_depth, '[') + std::string(max_depth, ']')), Problem::none);
    EXPECT_EQ(problem_of(std::string(max_depth + 1, '[')), Problem::too_deep);
}

TEST(JsonSyntax, TakesValuesApart) {
    EXPECT_EQ(with_padding(R"({ "a" : [ 1 , "]" , { } ] , "b\"" : -2.5 })",
                           [](std::string_view text) { return json_checks::rebuild(value_of(text)); }),
              R"({"a":[1,"]",{}],"b\"":-2.5})");
}

TEST(JsonTokens, ReadsEscapes) {
    EXPECT_EQ(read_escape("\\n").code, U'\n');
    EXPECT_EQ(read_escape("\\uD83D\\uDE00").code, U'\U0001F600');
    for (const char* text : {"\\u0000", "\\ud83d", "\\ud83d\\u0041", "\\ude00"})
        EXPECT_FALSE(read_escape(text).is_character()) << text;
}

TEST(JsonTokens, WritesWholeNumbers) {
    EXPECT_EQ(whole_number("1.0"), "1");
    EXPECT_EQ(whole_number("-1e3"), "-1000");
    EXPECT_EQ(whole_number("0.0125E+4"), "125");
    EXPECT_EQ(whole_number("1200e-2"), "12");
    EXPECT_EQ(whole_number("-0.0e99999999999999999999"), "0");
    EXPECT_EQ(whole_number("9223372036854775807.000"), "9223372036854775807");
    for (const char* text : {"1.5", "1e-1", "1201e-2", "1e40", "1e99999999999999999999"})
        EXPECT_EQ(whole_number(text), "") << text;
}

TEST(JsonSurvey, ChoosesTheLayout) {
    for (const char* text :
         {"", "{}\n{}", "{\"a\":\n{}\n{}", "{\n \"a\":1\n}\n", "[INFO]\n{}\n{}", "{}{}\n{}\n{}"})
        EXPECT_EQ(layout_of(text), Layout::lines) << text;
    for (const char* text : {"{}{}", " {\n }", "{}\r{}\r", "{}\n{}\n{\"a\":\n1}", "{\"a\":[\n{},\n{}\n]}"})
        EXPECT_EQ(layout_of(text), Layout::stream) << text;
    for (const char* text : {"[]", " [{}]\n[{}]", "[\n{},\n{x},\n{}\n]", "[{},{"})
        EXPECT_EQ(layout_of(text), Layout::arrays) << text;
    EXPECT_EQ(layout_of("[1,2]\n", false), Layout::array);
    EXPECT_EQ(layout_of("[1,2]\n[3]", false), Layout::lines);
    EXPECT_EQ(layout_of("[1,2\n[3]", false), Layout::lines);
    EXPECT_EQ(layout_of("{}\n{\"a\":\n{\"b", true, false), Layout::lines);
}

TEST(JsonSurvey, RecognisesRecords) {
    auto is_json = [](std::string_view text, bool is_all) {
        return with_padding(text,
                            [&](std::string_view sample) { return looks_like_records(sample, is_all); });
    };
    for (const char* text : {"{\"a\":1}", "[{\"a\":1}]", "{\"a\n{\"a\":1}\n"})
        EXPECT_TRUE(is_json(text, true)) << text;
    for (const char* text : {"", "a,b", "[1,2]", "{1,2}\t3\n", "{\"a\":1}\t2\n", "[{\"a"})
        EXPECT_FALSE(is_json(text, true)) << text;
    EXPECT_TRUE(is_json("[{\"a", false));
}

} // namespace
} // namespace parallel_copy::json
