#include "model/input_plan.hpp"

namespace parallel_copy {
namespace {

bool gives(std::span<const FieldPlan> fields, AttrNumber attribute) {
    return std::ranges::find(fields, attribute, &FieldPlan::attribute) != fields.end();
}

} // namespace

bool Assignments::assigns(AttrNumber attribute) const {
    return gives(columns, attribute);
}

const Operand* Assignments::operand_named(std::string_view name) const {
    const auto found = std::ranges::find_if(
        operands, [&](const Operand& operand) { return operand.is_first && NameStr(operand.name) == name; });
    return found != operands.end() ? &*found : nullptr;
}

FieldPlan Assignments::field_for(AttrNumber column, const Operand* first) const {
    if (first == nullptr)
        return {.attribute = column};
    if (column == InvalidAttrNumber || assigns(column))
        return {.attribute = attribute_of(*first), .echo = first->next};
    return {.attribute = column, .echo = attribute_of(*first)};
}

bool InputPlan::is_strict() const {
    return !tolerance.ignore_extra_fields && !tolerance.pad_missing_fields && !tolerance.trailing_delimiter &&
           !may_skip_lines() && !dialect.trims && dialect.long_delimiter.empty() &&
           !spelling.has_separators && !spelling.formatted_numbers && spelling.date_format.empty() &&
           spelling.timestamp_format.empty() && spelling.null_words.empty() && !needs_verifying() &&
           !gives(fields, InvalidAttrNumber);
}

bool InputPlan::needs_verifying() const {
    return checks.dialect_is_guessed || checks.looks_for_footer ||
           std::ranges::any_of(fields,
                               [](const FieldPlan& field) { return field.may_hold != Unnamed::anything; });
}

void InputPlan::give_all_files(std::span<const FieldPlan> given, std::size_t file_count) {
    const std::span<PlanRange> ranges = make_span<PlanRange>(file_count);
    std::ranges::fill(ranges, PlanRange{0, static_cast<uint32>(given.size())});
    fields = given;
    file_fields = ranges;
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
    bool is_given = assignments.assigns(attribute);
    for (std::size_t i = 0; i < fields.size() && !is_given; i++)
        assignments.each_use_of(fields[i], [&](AttrNumber use) { is_given |= use == attribute; });
    return is_given;
}

std::span<const FieldPlan> InputPlan::loaded_columns(std::span<const FieldPlan> given,
                                                     Array<FieldPlan>& room) const {
    if (assignments.empty())
        return given;
    room.clear();
    for (const FieldPlan& field : given) {
        if (!assignments.is_operand(field.attribute))
            room.push(field);
    }
    room.append(assignments.columns);
    return room.span();
}

// A file without fields is empty, unless no file has any.
bool InputPlan::always_reads(AttrNumber attribute) const {
    if (assignments.assigns(attribute))
        return true;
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
