#include "pure/json/survey.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::json {
namespace {

std::string_view after_spaces(std::string_view text) {
    const char* const end = text.data() + text.size();
    return {skip_spaces(text.data(), end), end};
}

bool spans_lines(std::string_view text) {
    return text.find('\n') != std::string_view::npos;
}

// That is no JSON, but it is JSON's reader that can say so.
bool begins_with_pythons_number(std::string_view text) {
    return text.starts_with("NaN") || text.starts_with("Infinity") || text.starts_with("-Infinity");
}

struct Tally {
    std::size_t rows = 0;
    std::size_t valid = 0;
    std::size_t objects = 0;
    std::size_t spanning = 0; // Valid, and over several lines.
};

Tally tally(std::string_view sample, bool is_all, Layout layout) {
    Tally counts;
    for_each_row(sample, is_all, layout, [&](const Row& row) {
        const Checked checked = check_document(row.text);
        const bool is_valid = checked.problem == Problem::none;
        const bool is_meant = is_valid || begins_with_pythons_number(row.text.substr(checked.offset));
        counts.rows++;
        counts.valid += is_valid ? 1 : 0;
        counts.objects += is_meant && row.text[0] == '{' ? 1 : 0;
        counts.spanning += is_valid && spans_lines(row.text) ? 1 : 0;
    });
    return counts;
}

// Lines contain their faults, so they are left only for valid documents that do not keep to them.
Layout layout_of_documents(std::string_view sample, bool is_all) {
    const Tally lines = tally(sample, is_all, Layout::lines);
    if (lines.valid == lines.rows && lines.rows > 0)
        return Layout::lines;
    const Tally stream = tally(sample, is_all, Layout::stream);
    const bool is_sound = stream.valid == stream.rows;
    const bool spans_freely = stream.spanning > lines.spanning + (is_sound ? 0 : lines.valid / 2);
    const char first = after_spaces(sample)[0];
    // A lost line end leaves two documents on a line too, and "1 2" is rather a mistake than a stream.
    const bool shares_lines = is_sound && stream.rows > lines.rows && 2 * lines.valid <= lines.rows &&
                              (first == '{' || first == '[');
    return spans_freely || shares_lines ? Layout::stream : Layout::lines;
}

// The text begins with an array that is valid, and has more after it.
bool is_outer_array(std::string_view array, std::string_view rest, bool has_records) {
    if (has_records)
        return rest[0] == '[' || spans_lines(array) || after_spaces(array.substr(1))[0] == '{';
    const Problem next = check_value(rest).problem;
    return next != Problem::none && next != Problem::ends_early && spans_lines(array);
}

} // namespace

Survey survey(std::string_view sample, bool is_all, bool has_records) {
    const std::string_view text = after_spaces(sample);
    if (text.empty())
        return {Layout::lines, !is_all};
    const Checked first = check_value(text);
    const std::string_view rest = after_spaces(text.substr(first.offset));
    const bool is_valid = first.problem == Problem::none;
    const bool fills_sample = !is_all && rest.empty() && (is_valid || first.problem == Problem::ends_early);

    if (text[0] != '[' && fills_sample)
        return {tally(sample, true, Layout::lines).rows == 1 ? Layout::lines : Layout::stream, true};
    if (text[0] != '[')
        return {layout_of_documents(sample, is_all)};

    const Layout as_array = has_records ? Layout::arrays : Layout::array;
    if (fills_sample || first.problem == Problem::ends_early)
        return {as_array, fills_sample && !has_records};
    if (is_valid && (rest.empty() || is_outer_array(text.substr(0, first.offset), rest, has_records)))
        return {as_array};
    if (is_valid)
        return {layout_of_documents(sample, is_all)};
    // A broken array, or a broken first line.
    const Tally lines = tally(sample, is_all, Layout::lines);
    return {lines.valid > 0 && 2 * lines.valid >= lines.rows ? Layout::lines : as_array};
}

bool looks_like_records(std::string_view sample, bool is_all) {
    std::string_view text = after_spaces(sample);
    if (!text.starts_with('{') && !text.starts_with('['))
        return false;
    const Tally counts = tally(sample, is_all, survey(sample, is_all, true).layout);
    if (counts.rows > 0 || is_all)
        return counts.objects > 0 && 2 * counts.objects >= counts.rows &&
               10 * counts.objects >= 9 * counts.valid;
    text = text[0] == '[' ? after_spaces(text.substr(1)) : text;
    return text.starts_with('{') && check_value(text).problem == Problem::ends_early;
}

} // namespace parallel_copy::json
