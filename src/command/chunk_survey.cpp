#include "command/chunk_survey.hpp"

#include "command/statement.hpp"
#include "run/survey_sink.hpp"

extern "C" {
#include "access/xact.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

class CellList final : public Outbox {
public:
    void send(Message /*kind*/, std::span<const char> point, std::span<const char> /*tail*/) override {
        if (point.empty() || corners.size() == SurveySink::max_cells)
            is_complete = false;
        else if (const Point& corner = values_in<Point>(point)[0]; known_.add({corner}).second)
            corners.push(corner);
    }

    Array<Point> corners;
    bool is_complete = true;

private:
    HashTable<Cell> known_;
};

// Other fields matter if they can keep a row out, or settle how a time is read. The formats that are left
// out cannot pass over a field.
bool needs_all_fields(const Statement& statement, Node* condition) {
    const InputPlan& input = statement.input;
    const FormatId format = input.dialect.format;
    return condition != nullptr || statement.policy.survives_bad_values() || !input.assignments.empty() ||
           input.needs_verifying() || format == FormatId::json || format == FormatId::binary;
}

void keep_to_dimensions(LoadPlan& plan) {
    Array<FieldPlan> fields;
    for (const FieldPlan& field : plan.input.fields)
        fields.push(plan.route.hyperspace.has_dimension(field.attribute) ? field : FieldPlan{});
    plan.input.fields = fields.span();
    plan.route.surveys_only_dimensions = true;
}

} // namespace

void prepare_for_survey(Hypertable& hypertable, Input& input, Planner* planner) {
    if (hypertable.obstacle)
        return;
    input.open();
    const bool is_stream = input.given_rows() == nullptr && !input.size();
    if (is_stream && temp_file_limit >= 0) {
        hypertable.obstacle = {"temp_file_limit may leave no room to keep the stream",
                               "Load it from a file."};
    } else if (is_stream && planner != nullptr) {
        hypertable.obstacle = planner->choose_route({.hypertable = &hypertable}).obstacle;
        planner->unlock_unused(NIL);
    }
    if (!hypertable.obstacle)
        input.make_rereadable();
}

void survey_chunks(Hypertable& hypertable, const Statement& statement, CopyFromState copy, Node* condition,
                   Input& input, int workers) {
    CellList cells;
    MemoryContext memory = make_context("parallel_copy survey");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    // The rows' notices come when they are loaded.
    const int nest_level = NewGUCNestLevel();
    set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);

    LoadPlan plan{statement,
                  {.sink = SinkKind::survey, .hyperspace = hypertable.space()},
                  GetCurrentCommandId(false),
                  pack_nodes(copy, condition)};
    if (!needs_all_fields(statement, condition))
        keep_to_dimensions(plan);
    plan.policy.on_conflict = OnConflict::none;
    plan.tally = make<FileTally>();
    const Executor executor(plan);
    auto* leader = make<Leader>(plan, executor, input, copy->opts, nullptr, Staffing{workers});
    leader->survey(cells);
    leader->close(*make<LoadRecord>(copy->rel));
    executor.close();

    AtEOXact_GUC(true, nest_level);
    MemoryContextSwitchTo(outer);
    input.start_over();
    MemoryContextDelete(memory);
    if (cells.is_complete)
        hypertable.provide_chunks(cells.corners.span());
    else
        hypertable.obstacle = {"a time is infinite or out of range, or the rows need too many chunks",
                               "Leave such rows out with WHERE."};
}

} // namespace parallel_copy
