#include "format/text/headers.hpp"

#include "format/name_matcher.hpp"
#include "format/text/hints.hpp"
#include "format/text/sample.hpp"
#include "format/text/stray_quotes.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/unescape.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t max_header_size = std::size_t{4} * 1024 * 1024;

constexpr NameWording header_wording{
    .whole = "header",
    .name = "header name",
    .if_misnamed = "Write the column's name in the header, or list the columns in the input's order and give "
                   "HEADER true.",
    .if_only_name = "The delimiter may be another, or a title may come first. Give DELIMITER, skip_lines or "
                    "dialect auto."};

std::string_view name_in(std::string_view field, const Dialect& dialect) {
    char* name = make_span<char>(field.size() + input_padding).data();
    Unescaped value = dialect.format == FormatId::csv
                          ? unquote_csv(field.data(), field.size(), dialect.quote, dialect.escape, '\n', name)
                          : unescape_text(field.data(), field.size(), name);
    if (value.unterminated)
        raise_bad_format("unterminated CSV quoted field");
    pg_verifymbstr(name, static_cast<int>(value.size), false);
    return {name, value.size};
}

// "scanned" is the row without its stray quotes.
Array<std::string_view> split_names(const char* row, std::string_view scanned, LineEnd line_end,
                                    const Dialect& dialect) {
    Array<std::string_view> names;
    FieldScanner scanner(dialect, Kernel::automatic, line_end, scanned.data(), scanned.size());
    std::array<FieldEnd, FieldScanner::min_capacity> ends{};
    std::size_t start = 0;
    while (std::size_t count = scanner.next(ends.data(), ends.size())) {
        for (FieldEnd end : std::span(ends).first(count)) {
            const std::string_view field(row + start, end.offset() - start);
            names.push(end.escaped() ? name_in(field, dialect) : field);
            start = end.offset() + dialect.whole_delimiter().size();
        }
    }
    return names;
}

} // namespace

Array<std::string_view> read_header(InputFile& file, const InputPlan& plan) {
    InvalidBytes on_invalid =
        plan.invalid_bytes == InvalidBytes::mark ? InvalidBytes::stop : plan.invalid_bytes;
    for (std::size_t size = 16; size <= max_header_size; size *= 2) {
        FileSample sample(file, size, on_invalid);
        RowSplitter splitter(plan.dialect, Kernel::automatic);
        Array<char> copy;
        const std::string_view text = hide_stray_quotes(sample.text(), plan, copy);
        Cut cut = splitter.cut(text.data(), text.size(), sample.is_whole_file(), 1);
        // The load meets a marker or a fault again.
        if (cut.rows > 0 || cut.status != CutStatus::more || sample.is_whole_file())
            return split_names(sample.text().data(), text.substr(0, cut.rows_end), splitter.line_end(),
                               plan.dialect);
        sample.check_encoding();
    }
    raise_bad_format("header line is too long", "It may have an unclosed quote.");
}

void skip_to_first_row(InputFile& file, const InputPlan& plan) {
    file.skip_lines(plan.skip_lines);
    if (plan.header != Header::none)
        file.skip_comments(plan.dialect, plan.tolerance.skip_blank_lines);
}

void map_headers(Input& input, Relation target, InputPlan& plan) {
    NameMatcher matcher(target, plan, header_wording);
    MemoryContext file_memory = make_context("parallel_copy header");

    input.look_at_each_file([&](InputFile& file, std::size_t number) {
        MemoryContext outer = MemoryContextSwitchTo(file_memory);
        skip_to_first_row(file, plan);
        ErrorPosition position(plan, target);
        position.names_file = false;
        position.move_to(file.lines_skipped() + 1);
        position.show();
        Array<FieldPlan> named;
        with_hints(plan, target, position,
                   [&] { named = matcher.fields_for(read_header(file, plan).span()); });
        position.hide();

        matcher.assign(number, named.span());
        MemoryContextSwitchTo(outer);
        MemoryContextReset(file_memory);
    });
    MemoryContextDelete(file_memory);
    matcher.complete(plan);
}

} // namespace parallel_copy
