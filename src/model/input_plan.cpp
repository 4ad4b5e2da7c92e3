#include "model/input_plan.hpp"

namespace parallel_copy {
namespace {

bool gives(std::span<const FieldPlan> fields, AttrNumber attribute) {
    return std::any_of(fields.begin(), fields.end(),
                       [&](const FieldPlan& field) { return field.attribute == attribute; });
}

} // namespace

bool InputPlan::is_strict() const {
    return !tolerance.ignore_extra_fields && !tolerance.pad_missing_fields && !tolerance.trailing_delimiter &&
           !may_skip_lines() && !dialect.trims && dialect.long_delimiter.empty() &&
           !spelling.has_separators && !spelling.formatted_numbers && spelling.date_format.empty() &&
           spelling.timestamp_format.empty() && spelling.null_words.empty() && !needs_verifying();
}

bool InputPlan::needs_verifying() const {
    return checks.dialect_is_guessed || checks.looks_for_footer ||
           std::ranges::any_of(fields,
                               [](const FieldPlan& field) { return field.may_hold != Unnamed::anything; });
}

std::span<const FieldPlan> InputPlan::fields_at(uint64 line) const {
    PlanRange range = file_fields[file_fields.size() > 1 ? file_of_line(line) : 0];
    return fields.subspan(range.first, range.end - range.first);
}

const char* InputPlan::file_name_at(uint64 line) const {
    if (!file_name_starts.empty())
        return &file_names[file_name_starts[file_of_line(line)]];
    const bool has_names = late_file_names != nullptr && !late_file_names->empty();
    return has_names ? (*late_file_names)[file_of_line(line)] : nullptr;
}

bool InputPlan::reads(AttrNumber attribute) const {
    return gives(fields, attribute);
}

// A file without fields is empty, unless no file has any.
bool InputPlan::always_reads(AttrNumber attribute) const {
    for (std::size_t file = 0; file < file_fields.size(); file++) {
        std::span<const FieldPlan> given = fields_at(line_before_file(file));
        bool is_known = file > 0 && given.data() == fields_at(line_before_file(file - 1)).data() &&
                        given.size() == fields_at(line_before_file(file - 1)).size();
        if (!is_known && !given.empty() && !gives(given, attribute))
            return false;
    }
    return !fields.empty() && !rows_choose_fields();
}

} // namespace parallel_copy
