#include "format/text/headers.hpp"

#include "format/text/hints.hpp"
#include "format/text/sample.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/sniff/columns.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t max_header_size = std::size_t{4} * 1024 * 1024;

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

Array<std::string_view> split_names(std::string_view row, LineEnd line_end, const Dialect& dialect) {
    Array<std::string_view> names;
    FieldScanner scanner(dialect, Kernel::automatic, line_end, row.data(), row.size());
    std::array<FieldEnd, FieldScanner::min_capacity> ends{};
    std::size_t start = 0;
    while (std::size_t count = scanner.next(ends.data(), ends.size())) {
        for (FieldEnd end : std::span(ends).first(count)) {
            names.push(name_in(row.substr(start, end.offset() - start), dialect));
            start = end.offset() + 1;
        }
    }
    return names;
}

// An empty file has none.
Array<std::string_view> read_names(InputFile& file, const InputPlan& plan) {
    InvalidBytes on_invalid =
        plan.invalid_bytes == InvalidBytes::mark ? InvalidBytes::stop : plan.invalid_bytes;
    for (std::size_t size = 16; size <= max_header_size; size *= 2) {
        FileSample sample(file, size, on_invalid);
        RowSplitter splitter(plan.dialect, Kernel::automatic);
        Cut cut = splitter.cut(sample.text().data(), sample.text().size(), sample.is_whole_file(), 1);
        // The load meets a marker or a fault again.
        if (cut.rows > 0 || cut.status != CutStatus::more || sample.is_whole_file())
            return split_names(sample.text().substr(0, cut.rows_end), splitter.line_end(), plan.dialect);
        sample.check_encoding();
    }
    raise_bad_format("header line is too long", "It may have an unclosed quote.");
}

class NameMatcher {
public:
    NameMatcher(Relation target, const InputPlan& plan) : target_(target), plan_(plan) {}

    Array<FieldPlan> fields_for(std::span<const std::string_view> names) const {
        if (plan_.tolerance.trailing_delimiter && names.size() > 1 && trim_name(names.back()).empty())
            names = names.first(names.size() - 1);

        Array<FieldPlan> fields;
        for (std::string_view name : names) {
            CHECK_FOR_INTERRUPTS();
            FieldPlan field = find(name);
            if (field.attribute == InvalidAttrNumber && !plan_.tolerance.ignore_extra_fields)
                raise_unknown(name, names.size());
            if (field.attribute != InvalidAttrNumber &&
                std::find(fields.begin(), fields.end(), field) != fields.end())
                ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                        errmsg("header names column \"%s\" more than once", name_of(field)));
            fields.push(field);
        }
        // Rows of nothing but defaults are never what was meant.
        if (!names.empty() && std::count(fields.begin(), fields.end(), FieldPlan{}) == std::ssize(fields))
            raise_unknown(names[0], 1);
        return fields;
    }

private:
    const char* name_of(const FieldPlan& field) const {
        return NameStr(TupleDescAttr(RelationGetDescr(target_), field.attribute - 1)->attname);
    }

    // Among columns that differ only in case, the spelling decides.
    FieldPlan find(std::string_view name) const {
        FieldPlan found{};
        int count = 0;
        for (const FieldPlan& field : plan_.fields) {
            if (name == name_of(field) || trim_name(name) == name_of(field))
                return field;
            if (same_name(name, name_of(field))) {
                found = field;
                count++;
            }
        }
        if (count > 1)
            ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                    errmsg("header name \"%s\" matches more than one column", shorten_for_display(name)));
        return found;
    }

    [[noreturn]] void raise_unknown(std::string_view name, std::size_t name_count) const {
        const char* hint = "To pass over such fields, give extra_fields ignore.";
        if (name_count == 1)
            hint = "The delimiter may be another, or a title may come first. Give DELIMITER, skip_lines or "
                   "dialect auto.";
        else if (trim_name(name).empty())
            hint =
                "If each line ends with a delimiter, give trailing_delimiter. To pass over a field without a "
                "name, give extra_fields ignore.";
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("header name \"%s\" is not a column to load into \"%s\"", shorten_for_display(name),
                       RelationGetRelationName(target_)),
                errhint("%s", hint));
        pg_unreachable();
    }

    Relation target_;
    const InputPlan& plan_;
};

} // namespace

void skip_to_first_row(InputFile& file, const InputPlan& plan) {
    file.skip_lines(plan.skip_lines);
    if (plan.tolerance.skip_blank_lines && plan.header != Header::none)
        file.skip_blank_lines(plan.dialect);
}

void map_headers(Input& input, Relation target, InputPlan& plan) {
    NameMatcher matcher(target, plan);
    Array<FieldPlan> fields;
    std::span<PlanRange> layouts = make_span<PlanRange>(plan.file_fields.size());
    Array<PlanRange> distinct;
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
                   [&] { named = matcher.fields_for(read_names(file, plan).span()); });
        position.hide();

        const PlanRange* known = std::find_if(distinct.begin(), distinct.end(), [&](PlanRange range) {
            return std::equal(named.begin(), named.end(), fields.begin() + range.first,
                              fields.begin() + range.end);
        });
        if (known == distinct.end()) {
            auto first = static_cast<uint32>(fields.size());
            fields.append(named.span());
            known = &distinct.push({first, static_cast<uint32>(fields.size())});
        }
        layouts[number] = *known;
        MemoryContextSwitchTo(outer);
        MemoryContextReset(file_memory);
    });
    MemoryContextDelete(file_memory);
    plan.fields = fields.span();
    plan.file_fields = layouts;
}

} // namespace parallel_copy
