// Numbers and dates as people write them.
#include "pure/decode/date_forms.hpp"
#include "pure/decode/number_forms.hpp"
#include "pure/decode/numeric.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

std::string iso(std::string_view pattern, std::string_view value) {
    std::string out(value.size() + iso_growth, '\0');
    return out.substr(0, DateTemplate(pattern).write_iso(value, out.data()));
}

std::string reordered(std::string_view value, DateOrder order) {
    std::string out(value.size() + iso_growth, '\0');
    const std::optional<DateShape> shape = date_shape(value);
    return shape ? out.substr(0, shape->write_iso(order, out.data())) : "";
}

TEST(NumberForms, TakeOneSignAndOneCurrency) {
    for (const char* text : {"-5.25", "(5.25)", "5.25-", "\u22125.25", "-$5.25", "$-5.25", "($ 5.25)",
                             "$(5.25)", "-5.25\u00A0€"})
        EXPECT_EQ(amount_of(text, '.').value_or(Amount{}).value, -5.25) << text;
    for (const char* text : {"(-5)", "-5-", "$5€", "5%", "5 kg", "(5", "$", "", "1,23,4", "1.2.3"})
        EXPECT_FALSE(is_number(text)) << text;
}

TEST(NumberForms, ApproximateWhatIsDecoded) {
    for (const char* text :
         {"0", "7", "-0.00001234", "12345678.875", "1e40", "-123456789012345678901234.5", "3e-50"}) {
        std::array<char, max_numeric_size + 16> stored{};
        const std::string padded = text + std::string(64, '\0');
        const std::size_t size = decode_numeric(padded.data(), std::strlen(text), -1, stored.data());
        ASSERT_GT(size, 0U) << text;
        EXPECT_NEAR(approximate_numeric(stored.data(), size), std::stod(text),
                    std::abs(std::stod(text)) * 1e-11)
            << text;
    }
}

TEST(DateForms, KeepWhatSurroundsTheDate) {
    EXPECT_EQ(reordered("3/4/24", DateOrder::dmy), "2024-04-03");
    EXPECT_EQ(reordered("03. 04. 1970 10:00 PM", DateOrder::mdy), "1970-03-04 10:00 PM");
    EXPECT_EQ(reordered("Wed, 03-04-2024", DateOrder::dmy), "Wed, 2024-04-03");
    EXPECT_EQ(reordered("10:00 03/04/99", DateOrder::dmy), "10:00 1999-04-03");
    for (const char* text :
         {"2024-03-04", "3 Apr 2024", "Mon Mar 4 10:00 2024", "3/4", "3/4/123", "3/4/12345"})
        EXPECT_EQ(reordered(text, DateOrder::dmy), "") << text;
}

TEST(DateForms, PutTheYearFirstQuickly) {
    const auto quick = [](std::string text, bool has_day_first) {
        const std::size_t size = text.size();
        std::array<char, 64> out{};
        return std::string(put_year_first({text.append(64, '1').data(), size}, has_day_first, out.data()));
    };
    EXPECT_EQ(quick("3/4/2024", true), "2024-04-03");
    EXPECT_EQ(quick("03.4.2024 10:00:00.123456+05:30", false), "2024-03-04 10:00:00.123456+05:30");
    EXPECT_EQ(quick("3-14-2024T10:00", false), "2024-03-14T10:00");
    for (const char* text : {"2024-04-03", "3/4/24", "3/4-2024", "3", ""})
        EXPECT_EQ(quick(text, true), text);
}

TEST(DateTemplate, ReadsCommonPatterns) {
    EXPECT_EQ(iso("DD/MM/YYYY", "3.4.2024"), "2024-04-03");
    EXPECT_EQ(iso("yyyymmddhh24miss", "20240403231559"), "2024-04-03 23:15:59");
    EXPECT_EQ(iso("DD-MON-YY HH12.MI.SS AM", "09-JUL-68 12.20.08 am"), "2068-07-09 00:20:08");
    EXPECT_EQ(iso("Mon DD YYYY HH:MI PM", "Dec 1 1999 1:05 PM"), "1999-12-01 13:05:00");
}

TEST(DateTemplate, DeclinesTheRest) {
    const std::pair<const char*, const char*> cases[] = {{"DD/MM/YYYY", "03/04/24"},
                                                         {"DD/MM/YYYY", "03/04/2024 10:00"},
                                                         {"DD/MM/YYYY", "03/13/2024"},
                                                         {"YYYYMMDD", "2024043"},
                                                         {"YYYY-DDD", "2024-010"},
                                                         {"DD Month YYYY", "03 May 2024"},
                                                         {"YYYY-MM", "2024-03"},
                                                         {"DD/MM/YYYY HH24 AM", "03/04/2024 10 PM"},
                                                         {"DD/MM/YYYY DD", "03/04/2024 04"},
                                                         {"epoch", "1e9"},
                                                         {"epoch", "999999999999"},
                                                         {"epoch_ms", ""}};
    for (const auto& [pattern, value] : cases)
        EXPECT_EQ(iso(pattern, value), "") << pattern << " " << value;
}

TEST(DateTemplate, CountsFrom1970) {
    EXPECT_EQ(iso("epoch", "1700000000.25"), "2023-11-14 22:13:20.250000+00");
    EXPECT_EQ(iso("EPOCH_MS", "-1"), "1969-12-31 23:59:59.999000+00");
}

TEST(DateTemplate, NeedsAYearAndKnownSeparators) {
    for (const char* pattern : {"epoch", "epoch_ms", "J", "YYYY\"_\"MM"})
        EXPECT_TRUE(DateTemplate(pattern).is_valid()) << pattern;
    for (const char* pattern : {"", "DD/MM", "%d/%m/%Y", "epoch_us", "YYYY\"MM"})
        EXPECT_FALSE(DateTemplate(pattern).is_valid()) << pattern;
}

} // namespace
} // namespace parallel_copy
