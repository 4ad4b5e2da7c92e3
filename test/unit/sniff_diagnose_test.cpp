#include "pure/sniff/diagnose.hpp"

#include "sniff_describe.hpp"

#include <gmock/gmock.h>

namespace parallel_copy {
namespace {

using testing::HasSubstr;
using enum RowFault;

constexpr Conventions csv{.dialect = {.format = FormatId::csv, .delimiter = ','}};

std::string hint(FailedRow row, const Conventions& conventions = csv) {
    const std::vector<TargetColumn> columns = columns_of("id:i item:t price:n day:d");
    row.columns = columns;
    return diagnose(row, conventions).c_str();
}

std::string first_row_hint(RowFault fault, std::string_view text, const Conventions& conventions = csv) {
    return hint({.fault = fault,
                 .text = text,
                 .last_line = 1,
                 .is_first_row = true,
                 .value = text.substr(0, text.find(','))},
                conventions);
}

std::string value_hint(std::size_t column, const std::string& value, const Conventions& conventions = csv) {
    std::array<std::string, 4> fields = {"1", "nut", "2", "2024-01-02"};
    fields[column] = '"' + value + '"';
    const std::string text = fields[0] + ',' + fields[1] + ',' + fields[2] + ',' + fields[3];
    return hint({.text = text, .last_line = 5, .column = column, .value = value}, conventions);
}

TEST(Diagnose, NamesTheSyntax) {
    EXPECT_THAT(first_row_hint(too_few_fields, "1;nut;2,5;"), HasSubstr("Use DELIMITER ';'"));
    EXPECT_THAT(first_row_hint(bad_value, "1\tnut\t2\t"), HasSubstr("Use DELIMITER E'\\t'"));
    EXPECT_THAT(first_row_hint(bad_value, "id;item;price;day"), HasSubstr("Use DELIMITER ';'"));
    EXPECT_THAT(first_row_hint(bad_value, "1,\"a,b\",2,", {}), HasSubstr("FORMAT csv with DELIMITER ','"));
    EXPECT_THAT(first_row_hint(bad_value, "\"1\",nut,2,", {.dialect = {.delimiter = ','}}),
                HasSubstr("Use FORMAT csv."));
    EXPECT_THAT(first_row_hint(too_many_fields, "1,'a,b',2,"), HasSubstr("QUOTE ''''"));
    EXPECT_THAT(first_row_hint(too_many_fields, R"(1,"a \"b,c\"",2,)"), HasSubstr("ESCAPE '\\'"));
    EXPECT_THAT(first_row_hint(bad_value, "sep=;"), HasSubstr("skip_lines 1 with DELIMITER ';'"));
}

TEST(Diagnose, NamesLinesThatAreNoData) {
    EXPECT_THAT(first_row_hint(bad_value, "ID,Item,Price,Day"), HasSubstr("HEADER true"));
    EXPECT_THAT(first_row_hint(bad_value, "Nummer,Ware,Preis,Tag"), HasSubstr("HEADER true"));
    EXPECT_THAT(first_row_hint(bad_value, "item,id"), HasSubstr("Use header by_name."));
    EXPECT_THAT(first_row_hint(bad_value, "Stock list,,,"), HasSubstr("skip_lines"));
    EXPECT_THAT(first_row_hint(bad_value, "Stock list, March"), HasSubstr("skip_lines"));
    EXPECT_THAT(hint({.text = "id,item,price,day", .last_line = 2, .is_first_row = true, .has_header = true}),
                HasSubstr("what was skipped is a title"));
    EXPECT_THAT(hint({.text = "id,item,price,day", .last_line = 9}), HasSubstr("repeats the header"));
    EXPECT_THAT(hint({.fault = too_few_fields}), HasSubstr("blank_lines skip"));
    EXPECT_THAT(hint({.fault = null_value, .text = ",,,"}), HasSubstr("blank_lines skip"));
    EXPECT_THAT(hint({.text = "Total,,5,", .value = "Total"}), HasSubstr("a total"));
    EXPECT_THAT(hint({.text = "\uFEFF1,nut,2,", .value = "\uFEFF1"}), HasSubstr("byte-order mark"));
}

TEST(Diagnose, NamesTheOptionForAFieldCount) {
    EXPECT_THAT(first_row_hint(too_few_fields, "1,nut"), HasSubstr("missing_fields pad"));
    EXPECT_THAT(first_row_hint(too_many_fields, "1,nut,2,,x"), testing::Not(HasSubstr("extra_fields")));
    EXPECT_THAT(first_row_hint(too_many_fields, "1,nut,2,2024-01-02,"), HasSubstr("trailing_delimiter true"));
    EXPECT_THAT(first_row_hint(too_many_fields, "1,nut,2,5,2024-01-02"), HasSubstr("decimal comma"));
}

TEST(Diagnose, NamesTheSeparatorsOfANumber) {
    EXPECT_THAT(value_hint(2, "2,5"), HasSubstr("Use decimal_separator ','."));
    EXPECT_THAT(value_hint(2, "1.234,5"), HasSubstr("thousands_separator '.' with decimal_separator ','"));
    EXPECT_THAT(value_hint(2, "1,234"), HasSubstr("thousands_separator ','. If it starts a fraction"));
    EXPECT_THAT(value_hint(0, "1\u00A0234"), HasSubstr("thousands_separator U&'\\00A0'"));
    EXPECT_THAT(value_hint(2, "2.5", {.dialect = csv.dialect, .decimal_separator = ','}),
                HasSubstr("decimal point"));
}

TEST(Diagnose, NamesFormatting) {
    for (const char* value : {"(2.5)", "2.5-", "\u22122.5", "$2.50"})
        EXPECT_THAT(value_hint(2, value), HasSubstr("formatted_numbers true")) << value;
    EXPECT_THAT(value_hint(2, "2.5 kg"), HasSubstr("has a unit"));
    EXPECT_THAT(value_hint(0, "12.0"), HasSubstr("formatted_numbers true"));
    EXPECT_THAT(value_hint(2, "#DIV/0!"), HasSubstr("spreadsheet's error"));
    EXPECT_THAT(value_hint(3, "45355"), HasSubstr("serial number"));
}

TEST(Diagnose, NamesTheDateOrder) {
    EXPECT_THAT(value_hint(3, "25.04.2024"), HasSubstr("date_format 'DD/MM/YYYY'"));
    EXPECT_THAT(value_hint(3, "4/25/2024", {csv.dialect, DateOrder::dmy}),
                HasSubstr("date_format 'MM/DD/YYYY'"));
}

TEST(Diagnose, NamesTheNullMarker) {
    for (const std::string value : {"n/a", "NA", "NULL", "#N/A", "-", "\\N"})
        EXPECT_THAT(value_hint(2, value), HasSubstr("use null_if ('" + value + "')"));
    EXPECT_THAT(value_hint(2, ""), HasSubstr("FORCE_NULL for column \"price\""));
    EXPECT_THAT(hint({.text = "1\tnut\t\t", .column = 2}, {}), HasSubstr("null_if ('')"));
}

TEST(Diagnose, SaysWhereAQuoteOpened) {
    EXPECT_THAT(hint({open_quote, "1,\"nut,2,\n2,bolt,3,\n", 9}),
                HasSubstr("opens on line 7, at \"\"nut,2,...\", is not closed."));
    EXPECT_THAT(hint({open_quote, "1,\"nut,2,\r\n2,\"bolt\",3,\r\n3,x,4,", 9}),
                HasSubstr("opens on line 7,"));
    EXPECT_THAT(hint({open_quote, "1,\"a\nb\",\"2,\n3", 9}), HasSubstr("opens on line 8,"));
    EXPECT_THAT(hint({open_quote, "1,\"nut,2,\n2,bolt,3,\n", 1}), HasSubstr("opens on line 1,"));
    EXPECT_THAT(hint({too_few_fields, "1,5\" nail,2,\n2,bolt,3,\n3,x,4\"", 9}),
                HasSubstr("not closed until line 9."));
    EXPECT_THAT(hint({too_few_fields, "1,\"two\nlines\"", 9}), HasSubstr("missing_fields pad"));
}

TEST(Diagnose, SaysNothingWithoutACause) {
    EXPECT_EQ(value_hint(0, "oops"), "");
    EXPECT_EQ(value_hint(0, "2.5"), "");
    EXPECT_EQ(value_hint(0, "99999999999"), "");
    EXPECT_EQ(value_hint(3, "2024-02-30"), "");
    EXPECT_EQ(value_hint(3, "02/30/2024"), "");
    EXPECT_EQ(first_row_hint(bad_value, "oops,nut,2,2024-01-02"), "");
    EXPECT_EQ(first_row_hint(null_value, "1,,2,2024-01-02"), "");
}

} // namespace
} // namespace parallel_copy
