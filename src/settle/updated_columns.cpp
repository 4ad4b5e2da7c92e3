#include "settle/updated_columns.hpp"

#include "format/json/key_index.hpp"
#include "model/assignments.hpp"
#include "settle/conflict_clause.hpp"

extern "C" {
#include "utils/datum.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

bool is_toasted(Datum value) {
    const char* bytes = DatumGetPointer(value);
    return VARATT_IS_EXTERNAL(bytes) || VARATT_IS_COMPRESSED(bytes);
}

std::string_view content_of(Datum value) {
    const char* bytes = DatumGetPointer(value);
    return {VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)};
}

} // namespace

std::span<AttrNumber> match_columns(Relation target, Relation leaf) {
    TupleDesc columns = RelationGetDescr(target);
    std::span<AttrNumber> attributes = make_span<AttrNumber>(columns->natts);
    for (int i = 0; i < columns->natts; i++)
        attributes[i] = get_attnum(RelationGetRelid(leaf), NameStr(TupleDescAttr(columns, i)->attname));
    return attributes;
}

bool is_same_value(TupleTableSlot* a, TupleTableSlot* b, int column) {
    if (a->tts_isnull[column] || b->tts_isnull[column])
        return a->tts_isnull[column] == b->tts_isnull[column];
    const Datum one = a->tts_values[column];
    const Datum other = b->tts_values[column];
    const FormData_pg_attribute& type = *TupleDescAttr(a->tts_tupleDescriptor, column);
    // The upper bytes of a narrow datum are not defined.
    if (type.attbyval)
        return (one ^ other) << (sizeof(Datum) - type.attlen) * BITS_PER_BYTE == 0;
    if (type.attlen == -1 && !is_toasted(one) && !is_toasted(other))
        return content_of(one) == content_of(other);
    return datum_image_eq(one, other, false, type.attlen);
}

bool UpdateList::change_nothing(TupleTableSlot* existing, TupleTableSlot* proposed) const {
    slot_getallattrs(existing);
    slot_getallattrs(proposed);
    for (std::size_t i = 0; i < is_set.size(); i++) {
        if (is_set[i] && !is_same_value(existing, proposed, attributes[i] - 1))
            return false;
    }
    return true;
}

// A generated column follows the others. A toasted value is better kept than read and written again.
bool UpdateList::spare_only_same_values(TupleTableSlot* existing, TupleTableSlot* proposed) const {
    for (std::size_t i = 0; i < is_set.size(); i++) {
        if (is_set[i] || attributes[i] == InvalidAttrNumber)
            continue;
        const int column = attributes[i] - 1;
        const FormData_pg_attribute& type = *TupleDescAttr(existing->tts_tupleDescriptor, column);
        if (type.attgenerated)
            continue;
        slot_getsomeattrs(existing, attributes[i]);
        slot_getsomeattrs(proposed, attributes[i]);
        if ((type.attlen == -1 && !existing->tts_isnull[column] &&
             is_toasted(existing->tts_values[column])) ||
            !is_same_value(existing, proposed, column))
            return false;
    }
    return true;
}

UpdatedColumns::UpdatedColumns(const LoadPlan& plan, Relation target)
    : input_(plan.input),
      json_keys_(plan.updates_by_row_text() ? make<KeyIndex>(plan.input, reading_columns(plan.input, target))
                                            : nullptr),
      may_be_set_(make_span<bool>(RelationGetDescr(target)->natts)),
      is_set_(make_span<bool>(may_be_set_.size())) {
    for (FieldPlan field{}; field.attribute < std::ssize(may_be_set_);) {
        field.attribute++;
        may_be_set_[field.attribute - 1] =
            is_set_by_update(target, field) && plan.policy.lets_update_set(field.attribute);
    }
}

std::span<const bool> UpdatedColumns::of_row(uint64 line, std::string_view text) {
    if (json_keys_ == nullptr && std::exchange(file_, file_of_line(line)) == file_of_line(line))
        return is_set_;
    std::ranges::fill(is_set_, false);
    const std::span<const FieldPlan> given = input_.loaded_columns(
        json_keys_ != nullptr ? json_keys_->fields_given_by(text) : input_.fields_at(line), loaded_);
    for (const FieldPlan& field : given) {
        if (field.attribute != InvalidAttrNumber)
            is_set_[field.attribute - 1] = may_be_set_[field.attribute - 1];
    }
    return is_set_;
}

} // namespace parallel_copy
