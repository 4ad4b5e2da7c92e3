#include "format/text/headers.hpp"

#include "format/text/column_kinds.hpp"
#include "format/text/hints.hpp"
#include "format/text/sample.hpp"
#include "format/text/stray_quotes.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/sniff/names.hpp"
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

// An empty file has none.
Array<std::string_view> read_names(InputFile& file, const InputPlan& plan) {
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

class NameMatcher {
public:
    NameMatcher(Relation target, const InputPlan& plan)
        : target_(target), plan_(plan), columns_(describe_columns(RelationGetDescr(target), plan.fields)) {}

    Array<FieldPlan> fields_for(std::span<const std::string_view> names) {
        while (names.size() > 1 && without_spaces(names.back()).empty()) {
            names = names.first(names.size() - 1);
            has_trailing_fields_ = true;
        }
        std::span<int> found = make_span<int>(names.size());
        sniff::match_names(names, columns_, found);
        std::span<bool> is_named = make_span<bool>(columns_.size());
        for (int column : found) {
            if (column >= 0 && std::exchange(is_named[column], true))
                ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                        errmsg("header names column \"%s\" more than once", columns_[column].name.data()));
        }

        // Rows of nothing but defaults are never what was meant.
        const bool names_any = std::ranges::count(is_named, true) > 0;
        const bool may_ignore = plan_.tolerance.ignore_extra_fields && names_any;
        // The numbers may be meant for a column that the header leaves out. Detection has looked at them.
        const bool may_have_index =
            plan_.checks.dialect_is_guessed || std::ranges::all_of(unnamed_columns(is_named), is_serial);
        Array<FieldPlan> fields;
        for (std::size_t i = 0; i < names.size(); i++) {
            const bool is_unnamed = sniff::is_unnamed(names[i]) && names_any;
            CHECK_FOR_INTERRUPTS();
            if (found[i] == sniff::several_columns)
                ereport(
                    ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                    errmsg("header name \"%s\" matches more than one column", shorten_for_display(names[i])));
            if (found[i] < 0 && !may_ignore && !is_unnamed)
                raise_unknown(names[i], names.size(), is_named);
            const Unnamed may_hold = may_ignore                 ? Unnamed::anything
                                     : i == 0 && may_have_index ? Unnamed::row_number
                                                                : Unnamed::nothing;
            fields.push(found[i] >= 0 ? plan_.fields[found[i]] : FieldPlan{.may_hold = may_hold});
            if (found[i] < 0)
                mention(dropped_, is_unnamed ? psprintf("unnamed field %zu", i + 1)
                                             : psprintf("\"%s\"", shorten_for_display(names[i])));
        }
        for (std::size_t i = 0; i < columns_.size() && !names.empty(); i++) {
            if (!is_named[i])
                mention(left_out_, psprintf("\"%s\"", columns_[i].name.data()));
        }
        return fields;
    }

    bool has_trailing_fields() const { return has_trailing_fields_; }

    void report() const {
        if (!dropped_.empty())
            ereport(NOTICE, errmsg("fields that are not loaded: %s", listed(dropped_)));
        if (!left_out_.empty())
            ereport(NOTICE, plan_.file_fields.size() > 1
                                ? errmsg("columns that some file does not give: %s", listed(left_out_))
                                : errmsg("columns that the input does not give: %s", listed(left_out_)));
    }

private:
    // The files of a pattern mostly say the same.
    static void mention(Array<char>& list, std::string_view item) {
        constexpr std::size_t longest_list = std::size_t{128} * 1024;
        for (std::span<const char> rest = list.span(); !rest.empty();) {
            if (take_string(rest) == item || list.size() > longest_list)
                return;
        }
        append_string(list, item);
    }

    static const char* listed(const Array<char>& list) {
        StringInfoData text;
        initStringInfo(&text);
        for (std::span<const char> rest = list.span(); !rest.empty();)
            appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "", take_string(rest).data());
        return text.data;
    }

    static bool is_serial(const TargetColumn& column) {
        return column.has_default && column.kind == ColumnKind::integer;
    }

    Columns unnamed_columns(std::span<const bool> is_named) const {
        Array<TargetColumn> unnamed;
        for (std::size_t i = 0; i < columns_.size(); i++) {
            if (!is_named[i])
                unnamed.push(columns_[i]);
        }
        return unnamed.span();
    }

    // While a column goes without a field, the name may be meant for it, and dropping the field would lose
    // that.
    [[noreturn]] void raise_unknown(std::string_view name, std::size_t name_count,
                                    std::span<const bool> is_named) const {
        const Columns unnamed = unnamed_columns(is_named);
        const int likely_column = sniff::column_pointed_to(name, SIZE_MAX, unnamed);
        const char* hint = "Add a column for it. If its values are not wanted, give extra_fields ignore.";
        if (name_count == 1 && columns_.size() > 1)
            hint = "The delimiter may be another, or a title may come first. Give DELIMITER, skip_lines or "
                   "dialect auto.";
        else if (likely_column >= 0 || !std::ranges::all_of(unnamed, is_serial))
            hint = "Write the column's name in the header, or list the columns in the input's order and give "
                   "HEADER true.";
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("header name \"%s\" is not a column to load into \"%s\"", shorten_for_display(name),
                       RelationGetRelationName(target_)),
                likely_column >= 0
                    ? errdetail("It may mean column \"%s\".", unnamed[likely_column].name.data())
                    : 0,
                errhint("%s", hint));
        pg_unreachable();
    }

    Relation target_;
    const InputPlan& plan_;
    Columns columns_;
    Array<char> dropped_;
    Array<char> left_out_;
    bool has_trailing_fields_ = false;
};

} // namespace

void skip_to_first_row(InputFile& file, const InputPlan& plan) {
    file.skip_lines(plan.skip_lines);
    if (plan.header != Header::none)
        file.skip_comments(plan.dialect, plan.tolerance.skip_blank_lines);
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
    matcher.report();
    plan.tolerance.trailing_delimiter |= matcher.has_trailing_fields();
    plan.fields = fields.span();
    plan.file_fields = layouts;
}

} // namespace parallel_copy
