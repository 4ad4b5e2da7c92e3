#include "pure/infer/delimited.hpp"

#include "padded.hpp"

#include <gmock/gmock.h>

namespace parallel_copy::infer {
namespace {

using enum Type;
using testing::ElementsAre;

Type type_of_all(std::initializer_list<std::string_view> values, const Conventions& conventions = {}) {
    Type type = nothing;
    for (const std::string_view value : values) {
        const Padded field(value, "99");
        type = widen(type, type_of_text({field.data(), field.size()}, conventions));
    }
    return type;
}

TEST(InferType, TakesWhatATypeKeepsWhole) {
    EXPECT_EQ(type_of_all({"0", "-12", "9223372036854775807", "-9223372036854775808"}), integer);
    EXPECT_EQ(type_of_all({"1", "9223372036854775808"}), number);
    EXPECT_EQ(type_of_all({"1", "0.50", ".5", "-1.5e300", "1e-05", "NaN", "-inf"}), number);
    EXPECT_EQ(type_of_all({"t", "False", "TRUE"}), boolean);
    EXPECT_EQ(type_of_all({"2024-02-29"}), date);
    EXPECT_EQ(type_of_all({"2024-02-29", "2024-03-01 10:00", "2024-03-01T10:00:00.123456000"}), timestamp);
    EXPECT_EQ(type_of_all({"2024-03-01T10:00:00Z", "2024-03-01 10:00:00+05:30"}), zoned_timestamp);
    EXPECT_EQ(type_of_all({"10:00:00", "23:59:59.5"}), time);
    EXPECT_EQ(type_of_all({"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}), uuid);
}

TEST(InferType, LeavesAsTextWhatATypeWouldChange) {
    for (const char* value : {"007",
                              "-01",
                              "00.5",
                              "+44",
                              "12E3",
                              "1.",
                              "-",
                              ".",
                              "1e",
                              "1.0e9999",
                              "0x1F",
                              "1_000",
                              "1,5",
                              "$5",
                              "5%",
                              "T",
                              "yes",
                              "2023-02-29",
                              "03/04/2024",
                              "2024-03-01 10:00:00.1234567",
                              "2024-03-01 24:00:00",
                              "10:30",
                              "10:00:00.0000001",
                              "a0eebc999c0b4ef8bb6d6bb9bd380a11",
                              "now",
                              ""})
        EXPECT_EQ(type_of_all({value}), text) << value;
    EXPECT_EQ(type_of_all({"2024-03-01 10:00:00Z", "2024-03-01 10:00:00"}), text);
    EXPECT_EQ(type_of_all({"2024-03-01 10:00:00Z", "2024-03-01"}), text);
    EXPECT_EQ(type_of_all({"1", "true"}), text);
}

TEST(InferType, DoesNotDependOnTheOrderOfValues) {
    const auto type = [](int value) { return static_cast<Type>(value); };
    const int count = static_cast<int>(document) + 1;
    for (int i = 0; i < count * count * count; ++i) {
        const Type a = type(i % count);
        const Type b = type(i / count % count);
        const Type c = type(i / count / count);
        ASSERT_EQ(widen(widen(a, b), c), widen(a, widen(c, b))) << i;
    }
}

TEST(InferType, FollowsTheReadingOptions) {
    const Conventions german{.separators = {',', 1, {'.'}}, .date_format = DateTemplate("DD.MM.YYYY")};
    EXPECT_EQ(type_of_all({"1.234", "5"}, german), integer);
    EXPECT_EQ(type_of_all({"1.234,5"}, german), number);
    EXPECT_EQ(type_of_all({"1.5"}, german), text);
    EXPECT_EQ(type_of_all({"24.12.2024"}, german), date);
    EXPECT_EQ(type_of_all({"31.02.2024"}, german), text);
}

TEST(InferType, GuessesOnlyWhatTheLoadVerifies) {
    const Conventions guessed{.is_guessed = true, .may_have_decimal_comma = true};
    EXPECT_EQ(type_of_all({"1,5", "1.234,56", "1,234", "7"}, guessed), comma_number);
    EXPECT_EQ(type_of_all({"1,5", "1.5"}, guessed), text);
    EXPECT_EQ(type_of_all({"24/12/2024", "1/2/2024"}, guessed), date);
    for (const char* value :
         {"192.168.100.200", "555 123", "100,200,300", "01,5", "1/2/24", "31/31/2024", "€5"})
        EXPECT_EQ(type_of_all({value}, guessed), text) << value;
    EXPECT_EQ(type_of_all({"1,5"}, {.is_guessed = true}), text);
    EXPECT_EQ(type_of_all({"1,234.5"}, {.is_guessed = true}), number);
}

TEST(SurveyRows, GivesTheSameTypesAtEveryCut) {
    const std::string_view rows = "a,b,c,d\r\n1,\"x\r\ny\",,1\r\n\r\n2,z,2024-01-01,007\r\nTotal,,,\r\n\r\n";
    const RowRules rules{.dialect = {FormatId::csv, ','}, .footer_rows = 1, .skips_blank_lines = true};
    for (std::size_t cut = 0; cut < rows.size(); ++cut) {
        std::array<Type, 4> types{};
        const Padded start(rows.substr(0, cut), "99");
        const std::size_t done = survey_rows({start.data(), start.size()}, false, true, rules, types);
        const Padded rest(rows.substr(done), "99");
        survey_rows({rest.data(), rest.size()}, true, done == 0, rules, types);
        EXPECT_THAT(types, ElementsAre(integer, text, date, text)) << cut;
    }
}

std::string detected(std::string_view sample) {
    const Detection found = detect_with_header({sample, true}, {});
    return found.problem ? found.problem.message.c_str()
                         : std::string(found.options.delimiter.value_or(Token()).view()) + " " +
                               std::string(found.heading[0]);
}

TEST(DetectWithHeader, FindsTheDelimiterAndTheHeader) {
    EXPECT_EQ(detected("a;b\n1,5;2,5\n3,5;4,5\n"), "; a;b");
    EXPECT_EQ(detected("Sales, by week\n\nweek\tsum\n1\t2\n3\t4\n"), "\t week\tsum");
    EXPECT_EQ(detected("Report,,\nx,y,z\n1,2,3\n"), ", x,y,z");
    EXPECT_EQ(detected("a~|~b\n1~|~2\n"), "~|~ a~|~b");
    EXPECT_EQ(detected(",v\n0,5\n1,6\n"), ", ,v");
    EXPECT_EQ(detected("name,city\nAda,Oslo\n"), ", name,city");
    EXPECT_EQ(detected("size\n1\n2\n"), ", size");
}

TEST(DetectWithHeader, AsksAboutARowThatMayBeData) {
    for (const char* sample : {"1,2\n3,4\n", "Ada,Oslo\nBob,Bergen\n", "Ada,5\nBob,6\n", "x,NA\ny,1\nz,2\n"})
        EXPECT_EQ(detected(sample), "cannot tell whether line 1 is a header") << sample;
}

} // namespace
} // namespace parallel_copy::infer
