#include "command/statement.hpp"

#include "model/given_rows.hpp"
#include "model/settings.hpp"
#include "server/versions/common.hpp"
#include "settle/conflict_clause.hpp"

namespace parallel_copy {
namespace {

std::span<const char> characters_of(const char* text) {
    return {text, std::strlen(text)};
}

Policy policy_for(Oid target, const CopyFormatOptions& options, const Request& request) {
    // Neither manager freezes rows, or refuses the option.
    return {.freeze = options.freeze && request.manager == Manager::none,
            .skip_bad_rows = versions::newer_options(options).skip_bad_rows,
            .rejects_rows = request.rejects.enabled,
            .on_conflict = request.on_conflict,
            .update_columns = find_update_columns(target, request.update_columns),
            .skips_unchanged = request.skips_unchanged};
}

void describe_format(InputPlan& plan, const CopyFormatOptions& options, const Format& format) {
    versions::NewerOptions newer = versions::newer_options(options);
    plan.traits = format.traits;
    plan.header = options.header_line == COPY_HEADER_FALSE   ? Header::none
                  : options.header_line == COPY_HEADER_MATCH ? Header::match
                                                             : Header::skip;
    plan.dialect.marker_rules = versions::marker_rules;
    plan.dialect.format = format.id;
    plan.dialect.delimiter = options.delim[0];
    if (options.csv_mode) {
        plan.dialect.quote = options.quote[0];
        plan.dialect.escape = options.escape[0];
    }
    plan.null_marker = characters_of(options.null_print);
    plan.has_default_marker = newer.default_marker != nullptr;
    if (plan.has_default_marker)
        plan.default_marker = characters_of(newer.default_marker);
}

void describe_tolerance(InputPlan& plan, const Request& request) {
    const ReadingOptions& reading = request.reading;
    plan.gives_hints = request.named_by_statement && plan.traits.has_text_rows && !request.format().is_own();
    plan.whole_documents = request.whole_documents;
    plan.matches_by_position = request.matches_by_position;
    plan.skip_lines = reading.skip_lines.value_or(0);
    plan.skip_footer = reading.skip_footer.value_or(0);
    plan.dialect.any_line_ends = reading.any_line_ends.value_or(request.detects_dialect);
    plan.dialect.keeps_stray_quotes =
        plan.dialect.format == FormatId::csv && reading.keep_stray_quotes == true;
    plan.dialect.trims = reading.trim.value_or(false);
    plan.dialect.comment = reading.comment.value_or(Token());
    if (reading.delimiter)
        plan.dialect.set_delimiter(reading.delimiter->view());
    if (request.replaces_invalid_bytes)
        plan.invalid_bytes = InvalidBytes::replace;
    else if (request.rejects.enabled && plan.traits.has_text_rows)
        plan.invalid_bytes = InvalidBytes::mark;
    plan.tolerance = {.ignore_extra_fields = reading.ignore_extra_fields,
                      .pad_missing_fields = reading.pad_missing_fields,
                      .skip_blank_lines = reading.skip_blank_lines.value_or(false),
                      .trailing_delimiter = reading.trailing_delimiter.value_or(false)};
    // Padding would make a row of any note at the end.
    plan.checks.looks_for_footer =
        !reading.skip_footer && (request.detects_dialect || reading.pad_missing_fields);
}

void describe_spelling(InputPlan& plan, const Request& request) {
    const ReadingOptions& reading = request.reading;
    plan.spelling = {.has_separators =
                         reading.decimal_separator || !reading.thousands_separator.value_or("").empty(),
                     .formatted_numbers = reading.formatted_numbers.value_or(request.detects_dialect),
                     .date_format = reading.date_format,
                     .timestamp_format = reading.timestamp_format,
                     .null_words = reading.null_words};
    plan.checks.guesses.groups_digits = !reading.thousands_separator;
    Separators& separators = plan.spelling.separators;
    separators.decimal = reading.decimal_separator.value_or('.');
    separators.thousands_size = reading.thousands_separator.value_or("").copy(
        separators.thousands_bytes.data(), separators.thousands_bytes.size());
}

// The rows are read by what their own load found, and show nothing about each other.
void describe_retry(InputPlan& plan, const GivenRows& rows) {
    plan.dialect.any_line_ends = true;
    plan.gives_hints = false;
    plan.checks = {.dialect_is_guessed = rows.guesses.has_value(),
                   .is_closed = true,
                   .guesses = rows.guesses.value_or(plan.checks.guesses)};
    if (plan.checks.guesses.findings.shown(Question::has_decimal_comma) == true) {
        plan.spelling.separators.decimal = ',';
        plan.spelling.has_separators = true;
    }
}

} // namespace

void name_files(InputPlan& plan, const Input& input) {
    plan.late_file_names = &input.shown_names();
    // A format may have named a single file, which the input does not list.
    if (plan.file_name_starts.size() >= input.shown_names().size())
        return;
    Array<char> names;
    Array<uint32> starts;
    for (const char* name : input.shown_names()) {
        starts.push(names.size());
        append_string(names, name);
    }
    plan.file_names = names.span();
    plan.file_name_starts = starts.span();
    plan.packed_paths = input.packed_paths();
    plan.give_all_files(plan.fields, starts.size());
}

std::span<const FieldPlan> fields_for(List* columns) {
    std::span<FieldPlan> fields = make_span<FieldPlan>(list_length(columns));
    for (std::size_t i = 0; i < fields.size(); i++)
        fields[i].attribute = static_cast<AttrNumber>(list_nth_int(columns, static_cast<int>(i)));
    return fields;
}

Statement read_statement(ParseState* parse, Oid target, List* columns, const Request& request) {
    CopyFormatOptions options{};
    ProcessCopyOptions(parse, &options, true, request.server_options);
    if (const DefElem* option = request.unknown_server_option())
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("parallel_copy does not support COPY option \"%s\" as it is given", option->defname),
                parser_errposition(parse, option->location));

    InputPlan input;
    input.kernel = settings->kernel();
    describe_format(input, options, request.format());
    describe_tolerance(input, request);
    describe_spelling(input, request);
    if (request.rejects.retried != nullptr)
        describe_retry(input, *request.rejects.retried);
    input.give_all_files(fields_for(columns), 1);
    return {target, input, policy_for(target, options, request), request.manager};
}

void mark_forced_fields(InputPlan& plan, CopyFromState copy) {
    Array<FieldPlan> fields;
    fields.append(plan.fields);
    for (FieldPlan& field : fields) {
        if (field.attribute == InvalidAttrNumber || plan.assignments.is_operand(field.attribute))
            continue;
        field.force_null |= copy->opts.force_null_flags[field.attribute - 1];
        field.force_not_null |= copy->opts.force_notnull_flags[field.attribute - 1];
    }
    plan.fields = fields.span();
}

std::span<const char> pack_nodes(CopyFromState copy, Node* where) {
    List* nodes = lappend(lappend(NIL, copy->range_table), versions::permission_infos(copy));
    const char* text = nodeToString(lappend(nodes, where));
    return {text, std::strlen(text) + 1};
}

} // namespace parallel_copy
