#include "command/load.hpp"

#include "command/chunk_survey.hpp"
#include "command/feed.hpp"
#include "command/load_log.hpp"
#include "command/loaded_sequences.hpp"
#include "command/statement.hpp"
#include "format/text/hints.hpp"
#include "model/progress.hpp"
#include "plan/planner.hpp"
#include "run/leader.hpp"
#include "server/library.hpp"

extern "C" {
#include "access/xact.h"
#include "commands/trigger.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Frozen rows are visible at once, so no snapshot that should miss them may exist, and an abort must take
// the whole file with it.
bool may_freeze(Relation target) {
    InvalidateCatalogSnapshot();
    SubTransactionId current = GetCurrentSubTransactionId();
    return target->rd_rel->relkind == RELKIND_RELATION && ThereAreNoPriorRegisteredSnapshots() &&
           ThereAreNoReadyPortals() &&
           (target->rd_createSubid == current || versions::storage_subtransactions(target).second == current);
}

uint64 copy_with_stock(Input& input, CopyFromState copy, const Statement& statement) {
    ErrorPosition position(statement.input, copy->rel);
    auto find_position = [&] {
        position.line = copy->cur_lineno;
        if (copy->line_buf_valid)
            position.row = std::string_view(copy->line_buf.data, copy->line_buf.len);
        if (copy->cur_lineno == (statement.input.header == Header::none ? 1U : 2U))
            position.first_row = copy->line_buf.data;
        position.column = copy->cur_attname;
        if (copy->cur_attval != nullptr)
            position.value = copy->cur_attval;
    };
    uint64 rows = 0;
    with_hints(
        statement.input, copy->rel, position,
        [&] { in_stage(Stage::stock, [&] { rows = input.copy_with_stock(copy); }); }, find_position);
    return rows;
}

// For what stock COPY would accept, and we cannot hand to it.
void refuse_stock_options(CopyFromState copy) {
    if (copy->opts.freeze && !RELKIND_HAS_STORAGE(copy->rel->rd_rel->relkind) &&
        copy->rel->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot perform COPY FREEZE on a view or foreign table"));
    if (copy->opts.convert_selectively)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("COPY option \"convert_selectively\" cannot be used with this input or these options"));
}

// These run as for INSERT ... ON CONFLICT, once for the whole load. Returns whether any did.
bool begin_statement_triggers(const Executor& executor, bool updates) {
    AfterTriggerBeginQuery();
    TriggerDesc* triggers = executor.target->ri_TrigDesc;
    Oid table = RelationGetRelid(executor.relation());
    executor.modify->mt_transition_capture = MakeTransitionCaptureState(triggers, table, CMD_INSERT);
    if (updates)
        executor.modify->mt_oc_transition_capture = MakeTransitionCaptureState(triggers, table, CMD_UPDATE);

    ExecBSInsertTriggers(executor.estate, executor.target);
    if (updates)
        ExecBSUpdateTriggers(executor.estate, executor.update_target());
    return triggers != nullptr &&
           (triggers->trig_insert_before_statement || (updates && triggers->trig_update_before_statement));
}

void end_statement_triggers(const Executor& executor, bool updates) {
    if (updates)
        ExecASUpdateTriggers(executor.estate, executor.update_target(),
                             executor.modify->mt_oc_transition_capture);
    ExecASInsertTriggers(executor.estate, executor.target, executor.modify->mt_transition_capture);
    AfterTriggerEndQuery(executor.estate);
}

class LoadCommand {
public:
    LoadCommand(Input& input, CopyFromState copy, const Statement& statement, const Request& request,
                RejectLog* rejects)
        : input_(input), copy_(copy), statement_(statement), request_(request), rejects_(rejects),
          record_(copy->rel), sequences_(copy->rel, statement.input, request) {}

    uint64 run();

private:
    uint64 choose_and_run();
    Route plan_route(Circumstances circumstances);
    int count_workers();
    uint64 run_route(Route route);

    Input& input_;
    CopyFromState copy_;
    const Statement& statement_;
    Request request_;
    RejectLog* rejects_;
    LoadRecord record_;
    LoadedSequences sequences_;
    FileTally& tally_ = *make<FileTally>();
    Planner* planner_ = nullptr;
};

uint64 LoadCommand::run() {
    if (request_.log != nullptr)
        request_.log->note_input(copy_->rel, input_, tally_);
    MemoryContext memory = make_context("parallel_copy load");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    progress::begin();
    tally_.is_kept = request_.feed != nullptr || request_.log != nullptr;
    uint64 rows = 0;
    in_stage(Stage::setup, [&] { rows = choose_and_run(); });
    if (request_.feed != nullptr)
        request_.feed->record(input_, tally_);
    sequences_.finish();
    record_.keep(rows);
    if (request_.log != nullptr)
        request_.log->note_end(record_);
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return rows;
}

uint64 LoadCommand::choose_and_run() {
    // The server's own loop would put the rows into a heap that the manager keeps empty.
    Input* input_for_stock =
        request_.own_option == nullptr && request_.manager == Manager::none ? &input_ : nullptr;
    copy_->opts.freeze = statement_.policy.freeze;
    if ((copy_->opts.freeze || copy_->opts.convert_selectively) &&
        (input_for_stock == nullptr || !input_.stock_can_read()))
        refuse_stock_options(copy_);
    if (!sequences_.can_watch_stock(copy_) && !copy_->opts.freeze && !copy_->opts.convert_selectively)
        input_for_stock = nullptr;
    const std::optional<uint64> decoded_size = statement_.input.decoded_size;
    record_.is_small = decoded_size ? *decoded_size < request_.min_input_size
                                    : input_.is_shorter_than(request_.min_input_size);
    if (record_.is_small)
        request_.workers = 0;

    Route route = plan_route({.is_small = record_.is_small,
                              .is_refused = copy_->opts.freeze && !may_freeze(copy_->rel),
                              .input_for_stock = input_for_stock});
    if (request_.hypertable != nullptr && route.sink == SinkKind::pages) {
        const int workers = count_workers();
        planner_->unlock_unused(NIL);
        survey_chunks(*request_.hypertable, statement_, copy_, planner_->condition_for_survey(), input_,
                      workers);
        route = plan_route({});
    }
    if (route.sink == SinkKind::stock)
        sequences_.watch_stock(copy_);
    return route.sink == SinkKind::stock ? copy_with_stock(input_, copy_, statement_) : run_route(route);
}

// Reports why if workers cannot load the table.
Route LoadCommand::plan_route(Circumstances circumstances) {
    if (copy_->opts.convert_selectively)
        circumstances.obstacle = {"option \"convert_selectively\" is given", "Leave the option out."};
    planner_ = make<Planner>(statement_, copy_->rel, copy_->whereClause);
    circumstances.hypertable = request_.hypertable;
    circumstances.wants_workers = request_.workers != 0;
    Route route = planner_->choose_route(circumstances);
    bool is_reported = static_cast<bool>(std::exchange(record_.obstacle, route.obstacle));
    if (request_.log != nullptr)
        request_.log->note_obstacle(route.obstacle);
    if (route.obstacle && request_.workers != 0 && !(is_reported && route.workers_decode))
        (route.workers_decode ? report_parsing_only : report_fallback)(copy_->rel, route.obstacle,
                                                                       request_.named_by_statement);
    return route;
}

int LoadCommand::count_workers() {
    // The stored size of compressed files says little, unless they are large and workers share them.
    constexpr uint64 large = uint64{16} * 1024 * 1024;
    const bool is_shared = !statement_.input.packed_paths.empty() && input_.size() >= large;
    std::optional<uint64> size = input_.file().is_compressed() && !is_shared ? std::nullopt : input_.size();
    if (statement_.input.decoded_size)
        size = statement_.input.decoded_size;
    int workers = std::min(request_.workers_for(size), planner_->max_workers());
    if (workers == 0 || workers_would_load_same_library())
        return workers;
    record_.obstacle = {"the library of parallel_copy was replaced after this connection loaded it",
                        "Run the load in a new connection."};
    report_fallback(copy_->rel, record_.obstacle, request_.named_by_statement);
    return 0;
}

uint64 LoadCommand::run_route(Route route) {
    // Workers can get neither id for themselves. As in stock COPY, triggers do not change the command id.
    (void)GetCurrentTransactionId();
    LoadPlan plan{statement_, route, GetCurrentCommandId(true), pack_nodes(copy_, copy_->whereClause)};
    plan.tally = &tally_;
    sequences_.watch_load(plan);
    if (rejects_ != nullptr)
        rejects_->begin(tally_, input_.plain_size());

    Executor executor(plan);
    bool updates = statement_.policy.on_conflict == OnConflict::update;
    bool triggers_ran = false;
    in_stage(Stage::triggers, [&] { triggers_ran = begin_statement_triggers(executor, updates); });
    if (triggers_ran) {
        // They may have changed a partition or a function, and it is too late for stock COPY.
        Planner* outdated = planner_;
        if (record_.obstacle && !plan.route.workers_decode)
            request_.workers = 0;
        plan.route = plan_route({});
        outdated->unlock_unused(NIL);
    }

    if (plan.route.sink == SinkKind::pages || plan.route.workers_decode)
        record_.workers_wanted = count_workers();
    auto* leader = make<Leader>(plan, executor, input_, copy_->opts, rejects_,
                                Staffing{record_.workers_wanted, request_.named_by_statement});
    uint64 rows = leader->run();
    planner_->unlock_unused(leader->written_tables());
    leader->close(record_);
    record_.settles_rows = statement_.policy.settles_rows();

    in_stage(Stage::triggers, [&] { end_statement_triggers(executor, updates); });
    executor.close();
    record_.log_times();
    return rows;
}

} // namespace

uint64 load(Input& input, CopyFromState copy, const Statement& statement, const Request& request,
            RejectLog* rejects) {
    return LoadCommand(input, copy, statement, request, rejects).run();
}

} // namespace parallel_copy
