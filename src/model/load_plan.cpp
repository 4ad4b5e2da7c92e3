#include "model/load_plan.hpp"

#include "server/versions/common.hpp"

namespace parallel_copy {
namespace {

template <class Plan, class Visitor>
void visit_lists(Plan& plan, Visitor visit) {
    visit(plan.input.null_marker);
    visit(plan.input.default_marker);
    visit(plan.nodes);
    visit(plan.input.fields);
    visit(plan.input.forbidden_fields);
    visit(plan.input.file_fields);
    visit(plan.input.assignments.columns);
    visit(plan.input.assignments.operands);
    visit(plan.input.assignments.expressions);
    visit(plan.input.source_name);
    visit(plan.input.file_names);
    visit(plan.input.file_name_starts);
    visit(plan.input.packed_paths);
    visit(plan.input.stored_files);
    visit(plan.input.stored_paths);
    visit(plan.input.spelling.date_format);
    visit(plan.input.spelling.timestamp_format);
    visit(plan.input.spelling.null_words);
    visit(plan.input.checks.summed);
    visit(plan.input.checks.headings);
    visit(plan.input.checks.paths);
    visit(plan.policy.arbiters);
    visit(plan.policy.update_columns);
    visit(plan.route.draws);
    visit(plan.watched_columns);
    visit(plan.route.leaves);
    visit(plan.route.indexes);
    visit(plan.route.foreign_keys);
    visit(plan.route.hyperspace.dimensions);
    visit(plan.route.hyperspace.cuts);
    visit(plan.route.hyperspace.cells);
}

} // namespace

bool LoadPlan::keeps_row_texts() const {
    // Any index may leave a row for the leader to reject.
    if (policy.rejects_rows && !route.indexes.empty())
        return true;
    return std::any_of(route.leaves.begin(), route.leaves.end(),
                       [](const LeafPlan& leaf) { return leaf.keeps_row_texts; });
}

bool LoadPlan::demand_for_draws_varies() const {
    bool skips_take_none = input.may_skip_lines() || policy.rejects_rows ||
                           (policy.skip_bad_rows && !versions::skipped_rows_evaluate_defaults);
    return std::any_of(route.draws.begin(), route.draws.end(), [&](const Draw& use) {
        // Nobody misses a time that is left over.
        bool is_counted = use.kind == DrawKind::sequence || use.kind == DrawKind::random;
        return (skips_take_none && is_counted) ||
               (input.reads(use.attribute) && !input.assignments.assigns(use.attribute));
    });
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
    plan.input.late_file_names = nullptr;
    plan.tally = nullptr;
    plan.watch = nullptr;
    std::size_t offset = sizeof(plan);
    visit_lists(plan, [&]<class T>(std::span<const T>& list) {
        offset = MAXALIGN(offset);
        list = values_in<T>({bytes + offset, list.size_bytes()});
        offset += list.size_bytes();
    });
    return plan;
}

} // namespace parallel_copy
