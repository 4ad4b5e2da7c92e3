#include "model/route.hpp"

#include "server/triggers.hpp"

extern "C" {
#include "optimizer/optimizer.h"
}

namespace parallel_copy {

bool Route::passes_over(AttrNumber attribute, Expr* value) const {
    return sink == SinkKind::survey && ((surveys_only_dimensions && !hyperspace.has_dimension(attribute)) ||
                                        contain_volatile_functions(reinterpret_cast<Node*>(value)));
}

bool Route::has_index(IndexStrategy strategy) const {
    return std::any_of(indexes.begin(), indexes.end(),
                       [&](const IndexPlan& index) { return index.strategy == strategy; });
}

bool Route::reads_rows_back() const {
    return has_index(IndexStrategy::leader) || has_index(IndexStrategy::rebuild) ||
           std::any_of(leaves.begin(), leaves.end(), [](const LeafPlan& leaf) {
               return leaf.has_after_triggers && leaf.foreign_keys.first == leaf.foreign_keys.end;
           });
}

bool Route::stock_inserts_singly(Relation target, Relation leaf) const {
    // A chunk has copies of all the triggers that count.
    return (has_before_row_triggers(target->trigdesc) && !hyperspace.exists()) ||
           has_before_row_triggers(leaf->trigdesc) ||
           (leaf != target && has_transition_table(target->trigdesc)) || has_volatile_code;
}

const LeafPlan* Route::find_leaf(Oid table) const {
    auto found = std::lower_bound(leaves.begin(), leaves.end(), table,
                                  [](const LeafPlan& leaf, Oid wanted) { return leaf.relation < wanted; });
    return found != leaves.end() && found->relation == table ? &*found : nullptr;
}

} // namespace parallel_copy
