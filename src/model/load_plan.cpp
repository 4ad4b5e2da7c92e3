#include "model/load_plan.hpp"

#include "server/triggers.hpp"
#include "server/versions/common.hpp"

namespace parallel_copy {
namespace {

template <class Plan, class Visitor>
void visit_lists(Plan& plan, Visitor visit) {
    visit(plan.null_marker);
    visit(plan.default_marker);
    visit(plan.nodes);
    visit(plan.fields);
    visit(plan.file_fields);
    visit(plan.file_names);
    visit(plan.file_name_starts);
    visit(plan.arbiters);
    visit(plan.draws);
    visit(plan.leaves);
    visit(plan.indexes);
    visit(plan.foreign_keys);
}

bool gives(std::span<const FieldPlan> fields, AttrNumber attribute) {
    return std::any_of(fields.begin(), fields.end(),
                       [&](const FieldPlan& field) { return field.attribute == attribute; });
}

} // namespace

std::span<const FieldPlan> LoadPlan::fields_at(uint64 line) const {
    PlanRange range = file_fields[file_of_line(line)];
    return fields.subspan(range.first, range.end - range.first);
}

const char* LoadPlan::file_name_at(uint64 line) const {
    return file_name_starts.empty() ? nullptr : &file_names[file_name_starts[file_of_line(line)]];
}

bool LoadPlan::reads(AttrNumber attribute) const {
    return gives(fields, attribute);
}

// A file without fields is empty, unless no file has any.
bool LoadPlan::always_reads(AttrNumber attribute) const {
    for (std::size_t file = 0; file < file_fields.size(); file++) {
        std::span<const FieldPlan> given = fields_at(line_before_file(file));
        bool is_known = file > 0 && given.data() == fields_at(line_before_file(file - 1)).data() &&
                        given.size() == fields_at(line_before_file(file - 1)).size();
        if (!is_known && !given.empty() && !gives(given, attribute))
            return false;
    }
    return !fields.empty();
}

bool LoadPlan::has_index(IndexStrategy strategy) const {
    return std::any_of(indexes.begin(), indexes.end(),
                       [&](const IndexPlan& index) { return index.strategy == strategy; });
}

bool LoadPlan::keeps_row_texts() const {
    // Any index may leave a row for the leader to reject.
    if (rejects_rows && !indexes.empty())
        return true;
    return std::any_of(leaves.begin(), leaves.end(),
                       [](const LeafPlan& leaf) { return leaf.keeps_row_texts; });
}

bool LoadPlan::reads_rows_back() const {
    return has_index(IndexStrategy::leader) || has_index(IndexStrategy::rebuild) ||
           std::any_of(leaves.begin(), leaves.end(), [](const LeafPlan& leaf) {
               return leaf.has_after_triggers && leaf.foreign_keys.first == leaf.foreign_keys.end;
           });
}

bool LoadPlan::demand_for_draws_varies() const {
    bool skips_take_none = tolerance.skip_blank_lines || rejects_rows ||
                           (skip_bad_rows && !versions::skipped_rows_evaluate_defaults);
    return std::any_of(draws.begin(), draws.end(), [&](const Draw& use) {
        // Nobody misses a time that is left over.
        bool is_counted = use.kind == DrawKind::sequence || use.kind == DrawKind::random;
        return (skips_take_none && is_counted) || reads(use.attribute);
    });
}

bool LoadPlan::stock_inserts_singly(Relation target, Relation leaf) const {
    return has_before_row_triggers(target->trigdesc) || has_before_row_triggers(leaf->trigdesc) ||
           (leaf != target && has_transition_table(target->trigdesc)) || has_volatile_code;
}

const LeafPlan* LoadPlan::find_leaf(Oid table) const {
    auto found = std::lower_bound(leaves.begin(), leaves.end(), table,
                                  [](const LeafPlan& leaf, Oid wanted) { return leaf.relation < wanted; });
    return found != leaves.end() && found->relation == table ? &*found : nullptr;
}

std::span<const char> LoadPlan::serialize() const {
    Array<char> bytes;
    bytes.append(bytes_of(*this));
    visit_lists(*this, [&](auto list) {
        bytes.resize(MAXALIGN(bytes.size()));
        bytes.append(bytes_of(list));
    });
    return bytes.span();
}

LoadPlan LoadPlan::restore(const char* bytes) {
    LoadPlan plan = *reinterpret_cast<const LoadPlan*>(bytes);
    std::size_t offset = sizeof(plan);
    visit_lists(plan, [&]<class T>(std::span<const T>& list) {
        offset = MAXALIGN(offset);
        list = values_in<T>({bytes + offset, list.size_bytes()});
        offset += list.size_bytes();
    });
    return plan;
}

} // namespace parallel_copy
