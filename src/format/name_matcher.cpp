#include "format/name_matcher.hpp"

#include "format/text/column_kinds.hpp"
#include "model/assignments.hpp"
#include "model/error_position.hpp"
#include "pure/sniff/names.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

// The files of a pattern mostly say the same.
void mention(Array<char>& list, std::string_view item) {
    constexpr std::size_t longest_list = std::size_t{128} * 1024;
    for (std::span<const char> rest = list.span(); !rest.empty();) {
        if (take_string(rest) == item || list.size() > longest_list)
            return;
    }
    append_string(list, item);
}

const char* listed(const Array<char>& list) {
    StringInfoData text;
    initStringInfo(&text);
    for (std::span<const char> rest = list.span(); !rest.empty();)
        appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "", take_string(rest).data());
    return text.data;
}

bool is_serial(const TargetColumn& column) {
    return column.has_default && column.kind == ColumnKind::integer;
}

Columns columns_of(Relation target, const InputPlan& plan) {
    Array<FieldPlan> fields;
    fields.append(plan.fields);
    fields.append(plan.assignments.columns);
    return describe_columns(reading_columns(plan, target), fields.span());
}

} // namespace

NameMatcher::NameMatcher(Relation target, const InputPlan& plan, const NameWording& wording)
    : target_(target), plan_(plan), wording_(wording), columns_(columns_of(target, plan)),
      layouts_(make_span<PlanRange>(plan.file_fields.size())) {}

// Apart from the columns, since a field may go to both.
std::span<const Operand*> NameMatcher::match_operands(std::span<const std::string_view> names) const {
    const std::span<const Operand> operands = plan_.assignments.operands;
    const std::span<int> found = make_span<int>(names.size());
    sniff::match_names(names, describe_operands(plan_.assignments), found);

    const std::span<const Operand*> matched = make_span<const Operand*>(names.size());
    const std::span<bool> is_named = make_span<bool>(operands.size());
    for (std::size_t i = 0; i < names.size(); i++) {
        if (found[i] == sniff::several_columns)
            ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                    errmsg("%s \"%s\" matches more than one name in COPY option \"set\"", wording_.name,
                           shorten_for_display(names[i])));
        if (found[i] >= 0 && std::exchange(is_named[found[i]], true))
            ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                    errmsg("%s names field \"%s\" more than once", wording_.whole,
                           NameStr(operands[found[i]].name)));
        matched[i] = found[i] >= 0 ? &operands[found[i]] : nullptr;
    }
    return matched;
}

Array<FieldPlan> NameMatcher::fields_for(std::span<const std::string_view> names) {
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
                    errmsg("%s names column \"%s\" more than once", wording_.whole,
                           columns_[column].name.data()));
    }

    const Assignments& assignments = plan_.assignments;
    const std::span<const Operand*> operands = match_operands(names);
    const Operand* absent = nullptr;
    for (const Operand& operand : assignments.operands) {
        if (operand.is_first && !names.empty() && std::ranges::find(operands, &operand) == operands.end()) {
            absent = absent != nullptr ? absent : &operand;
            mention(absent_operands_, psprintf("\"%s\"", NameStr(operand.name)));
        }
    }

    // Rows of nothing but defaults are never what was meant.
    const bool names_any = std::ranges::count(is_named.first(plan_.fields.size()), true) > 0 ||
                           std::ranges::any_of(operands, std::identity());
    std::ranges::fill(is_named.last(assignments.columns.size()), true); // They need no field.
    const bool may_ignore = plan_.tolerance.ignore_extra_fields && names_any;
    // The numbers may be meant for a column that the header leaves out. Detection has looked at them.
    const bool may_have_index =
        plan_.checks.dialect_is_guessed || std::ranges::all_of(unnamed_columns(is_named), is_serial);
    Array<FieldPlan> fields;
    for (std::size_t i = 0; i < names.size(); i++) {
        const bool is_unnamed = sniff::is_unnamed(names[i]) && names_any;
        CHECK_FOR_INTERRUPTS();
        if (found[i] == sniff::several_columns)
            ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                    errmsg("%s \"%s\" matches more than one column", wording_.name,
                           shorten_for_display(names[i])));
        const AttrNumber column = found[i] >= 0 ? columns_[found[i]].attribute : AttrNumber{};
        const bool is_overridden = found[i] >= std::ssize(plan_.fields);
        if (operands[i] != nullptr || (found[i] >= 0 && !is_overridden)) {
            fields.push(assignments.field_for(column, operands[i]));
            continue;
        }
        if (!is_overridden && !may_ignore && !is_unnamed) {
            if (absent != nullptr)
                raise_missing_field(
                    *absent, psprintf("It has \"%s\", which nothing reads.", shorten_for_display(names[i])));
            raise_unknown(names[i], names.size(), is_named);
        }
        const Unnamed may_hold = may_ignore || is_overridden ? Unnamed::anything
                                 : i == 0 && may_have_index  ? Unnamed::row_number
                                                             : Unnamed::nothing;
        fields.push({.may_hold = may_hold});
        mention(dropped_, is_unnamed ? psprintf("unnamed field %zu", i + 1)
                                     : psprintf("\"%s\"", shorten_for_display(names[i])));
    }
    for (std::size_t i = 0; i < columns_.size() && !names.empty(); i++) {
        if (!is_named[i])
            mention(left_out_, psprintf("\"%s\"", columns_[i].name.data()));
    }
    return fields;
}

void NameMatcher::assign(std::size_t file, std::span<const FieldPlan> fields) {
    const PlanRange* known = std::ranges::find_if(distinct_layouts_, [&](PlanRange range) {
        return std::equal(fields.begin(), fields.end(), fields_.begin() + range.first,
                          fields_.begin() + range.end);
    });
    if (known == distinct_layouts_.end()) {
        auto first = static_cast<uint32>(fields_.size());
        fields_.append(fields);
        known = &distinct_layouts_.push({first, static_cast<uint32>(fields_.size())});
    }
    layouts_[file] = *known;
}

void NameMatcher::complete(InputPlan& plan) const {
    plan.fields = fields_.span();
    for (const Operand& operand : plan.assignments.operands) {
        if (!fields_.empty() && !operand.may_be_absent && !plan.reads(plan.assignments.attribute_of(operand)))
            raise_missing_field(operand, nullptr);
    }
    if (!absent_operands_.empty())
        ereport(NOTICE,
                errmsg("fields that are null where a file does not have them: %s", listed(absent_operands_)));
    if (!dropped_.empty())
        ereport(NOTICE, errmsg("fields that are not loaded: %s", listed(dropped_)));
    if (!left_out_.empty())
        ereport(NOTICE, plan_.file_fields.size() > 1
                            ? errmsg("columns that some file does not give: %s", listed(left_out_))
                            : errmsg("columns that the input does not give: %s", listed(left_out_)));
    plan.tolerance.trailing_delimiter |= has_trailing_fields_;
    plan.file_fields = layouts_;
}

Columns NameMatcher::unnamed_columns(std::span<const bool> is_named) const {
    Array<TargetColumn> unnamed;
    for (std::size_t i = 0; i < columns_.size(); i++) {
        if (!is_named[i])
            unnamed.push(columns_[i]);
    }
    return unnamed.span();
}

// While a column goes without a field, the name may be meant for it, and dropping the field would lose
// that.
void NameMatcher::raise_unknown(std::string_view name, std::size_t name_count,
                                std::span<const bool> is_named) const {
    const Columns unnamed = unnamed_columns(is_named);
    const int likely_column = sniff::column_pointed_to(name, SIZE_MAX, unnamed);
    const char* hint = "Add a column for it. If its values are not wanted, give extra_fields ignore.";
    if (name_count == 1 && columns_.size() > 1 && wording_.if_only_name != nullptr)
        hint = wording_.if_only_name;
    else if (!plan_.assignments.empty())
        hint = "Assign it to a column in option \"set\". If its values are not wanted, give extra_fields "
               "ignore.";
    else if (likely_column >= 0 || !std::ranges::all_of(unnamed, is_serial))
        hint = wording_.if_misnamed;
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
            errmsg("%s \"%s\" is not a column to load into \"%s\"", wording_.name, shorten_for_display(name),
                   RelationGetRelationName(target_)),
            likely_column >= 0 ? errdetail("It may mean column \"%s\".", unnamed[likely_column].name.data())
                               : 0,
            errhint("%s", hint));
    pg_unreachable();
}

} // namespace parallel_copy
