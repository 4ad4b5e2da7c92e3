// What text or CSV shows about the table that could hold it.
#pragma once

#include "pure/infer/value_type.hpp"
#include "pure/sniff/detect.hpp"

namespace parallel_copy::infer {

// "dialect auto" without a table. Takes the header for the columns, and returns the options that detection
// then chooses. It has a problem if the first row may as well be data.
Detection detect_with_header(const Sample& sample, const ReadingOptions& given);

// Which rows and fields the load will take for values.
struct RowRules {
    Dialect dialect;
    Conventions conventions;
    std::string_view null_marker;
    std::optional<std::string_view> default_marker;
    std::span<const Marker> null_words;
    std::array<std::string_view, 2> headings; // Lines that are no data wherever they stand.
    std::uint32_t footer_rows = 0;
    bool skips_blank_lines = false;
    bool takes_short_rows = false;
    bool takes_long_rows = false;
};

// Widens the type of each field by the whole rows of the text, but for those that may be the footer. Returns
// the size of the rows that it is done with. The text is followed by input_padding readable bytes.
std::size_t survey_rows(std::string_view text, bool is_last, bool has_header, const RowRules& rules,
                        std::span<Type> types);

} // namespace parallel_copy::infer
