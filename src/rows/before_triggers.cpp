#include "rows/before_triggers.hpp"

#include "model/proof.hpp"
#include "model/stages.hpp"
#include "rows/trigger_interpreter.hpp"
#include "server/triggers.hpp"

extern "C" {
#include "nodes/makefuncs.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

struct BeforeTriggers::Member {
    const Trigger* trigger;
    TriggerInterpreter* interpreter = nullptr;
    ExprState* condition = nullptr;
    ResultRelInfo* alone = nullptr; // If it is not proved: the table, with all other triggers disabled.
};

struct BeforeTriggers::Chain {
    TupleTableSlot* row;
    Array<Member> members;
    bool is_all_proved = true;
};

namespace {

// Reading the clock for each row would take about as long as a short program. A prime keeps out of step with
// the data.
constexpr uint32 rows_between_samples = 61;
constexpr uint64 short_program_nanoseconds = 2000;

ResultRelInfo* with_only(const ResultRelInfo* table, std::size_t place) {
    auto* copy = make<ResultRelInfo>(*table);
    copy->ri_TrigDesc = CopyTriggerDesc(table->ri_TrigDesc);
    for (Trigger& trigger : triggers_in(copy->ri_TrigDesc)) {
        if (&trigger != &copy->ri_TrigDesc->triggers[place])
            trigger.tgenabled = TRIGGER_DISABLED;
    }
    return copy;
}

ExprState* prepare_condition(const Trigger& trigger, EState* estate) {
    MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
    auto* condition = static_cast<Node*>(stringToNode(trigger.tgqual));
    ChangeVarNodes(condition, PRS2_NEW_VARNO, OUTER_VAR, 0);
    ExprState* state = ExecPrepareQual(make_ands_implicit(reinterpret_cast<Expr*>(condition)), estate);
    MemoryContextSwitchTo(outer);
    return state;
}

// The values are not copied, unless they lie in a tuple that the next trigger replaces.
TupleTableSlot* as_values(TupleTableSlot* place, TupleTableSlot* row, bool is_tuple) {
    if (is_tuple) {
        ExecCopySlot(place, row);
    } else {
        ExecClearTuple(place);
        int count = place->tts_tupleDescriptor->natts;
        std::copy_n(row->tts_values, count, place->tts_values);
        std::copy_n(row->tts_isnull, count, place->tts_isnull);
        ExecStoreVirtualTuple(place);
    }
    place->tts_tableOid = row->tts_tableOid;
    return place;
}

[[noreturn]] void raise_moved_row(const Trigger& trigger, Relation partition) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported"),
            errdetail("Before executing trigger \"%s\", the row was to be in partition \"%s.%s\".",
                      trigger.tgname, get_namespace_name(RelationGetNamespace(partition)),
                      RelationGetRelationName(partition)));
    pg_unreachable();
}

} // namespace

TupleTableSlot* as_trigger_tuple(ResultRelInfo* table, TupleTableSlot* row) {
    if (row != table->ri_TrigNewSlot)
        row = ExecCopySlot(table->ri_TrigNewSlot, row);
    row->tts_tableOid = RelationGetRelid(table->ri_RelationDesc);
    return row;
}

BeforeTriggers::BeforeTriggers(const LoadPlan& plan, EState* estate)
    : plan_(plan), estate_(estate), chains_(make_span<Chain*>(plan.route.leaves.size())) {}

void BeforeTriggers::switch_to(ResultRelInfo* table) {
    const LeafPlan* leaf = plan_.route.find_leaf(RelationGetRelid(table->ri_RelationDesc));
    Chain* chain = nullptr;
    if (leaf != nullptr && leaf->proved_triggers.any()) {
        Chain*& known = chains_[leaf - plan_.route.leaves.data()];
        if (known == nullptr)
            known = make_chain(table, *leaf);
        chain = known;
    }
    table_ = table;
    chain_ = chain;
}

// No lock keeps a function from being replaced after the leader's proof, so each process makes its own.
BeforeTriggers::Chain* BeforeTriggers::make_chain(ResultRelInfo* table, const LeafPlan& leaf) const {
    MemoryContext outer = MemoryContextSwitchTo(estate_->es_query_cxt);
    Relation relation = table->ri_RelationDesc;
    auto* chain = make<Chain>();
    chain->row = ExecInitExtraTupleSlot(estate_, RelationGetDescr(relation), &TTSOpsVirtual);
    std::span<Trigger> triggers = triggers_in(table->ri_TrigDesc);
    for (std::size_t place = 0; place < triggers.size(); place++) {
        const Trigger& trigger = triggers[place];
        if (!fires_for_each_row(trigger, TRIGGER_TYPE_BEFORE))
            continue;
        Member& member = chain->members.push({&trigger});
        if (place >= leaf.proved_triggers.size() || !leaf.proved_triggers[place]) {
            member.alone = with_only(table, place);
            chain->is_all_proved = false;
            continue;
        }
        const TriggerProgram* program =
            prove_trigger(relation, trigger, CMD_INSERT, plan_.policy.rejects_rows);
        if (program == nullptr)
            give_up_proof("It was changed during the load.");
        member.interpreter = make<TriggerInterpreter>(*program, trigger.tgfoid, estate_);
    }
    MemoryContextSwitchTo(outer);
    return chain;
}

bool BeforeTriggers::fire(TupleTableSlot*& row) {
    auto fire_all = [&] { return chain_ != nullptr ? fire_chain(row) : fire_in_server(table_, row); };
    bool is_sampled = chain_ != nullptr ? chain_->is_all_proved : plan_.route.sink == SinkKind::rows;
    if (is_sampled && ++untimed_rows_ < sample_interval_)
        return fire_all();

    uint64 start = stage_clock();
    bool goes_on = fire_all();
    uint64 time = stage_clock() - start;
    shift_time_to(Stage::before_triggers, time * std::max(std::exchange(untimed_rows_, 0), 1U));
    sample_interval_ = time < short_program_nanoseconds ? rows_between_samples : 1;
    return goes_on;
}

bool BeforeTriggers::fire_chain(TupleTableSlot*& row) const {
    for (Member& member : chain_->members) {
        if (member.interpreter != nullptr && row != chain_->row)
            row = as_values(chain_->row, row, row == table_->ri_TrigNewSlot);
        if (!(member.interpreter != nullptr ? fire_proved(member, row) : fire_in_server(member.alone, row)))
            return false;
    }
    return true;
}

bool BeforeTriggers::fire_in_server(ResultRelInfo* table, TupleTableSlot*& row) const {
    row = as_trigger_tuple(table_, row);
    // A trigger's function keeps its state in the context of its first call.
    MemoryContext outer = MemoryContextSwitchTo(estate_->es_query_cxt);
    bool goes_on = ExecBRInsertTriggers(estate_, table, row);
    MemoryContextSwitchTo(outer);
    return goes_on;
}

bool BeforeTriggers::fire_proved(Member& member, TupleTableSlot* row) const {
    ExprContext* context = GetPerTupleExprContext(estate_);
    if (member.trigger->tgqual != nullptr) {
        if (member.condition == nullptr)
            member.condition = prepare_condition(*member.trigger, estate_);
        context->ecxt_outertuple = row;
        if (!ExecQual(member.condition, context))
            return true;
    }

    MemoryContext outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
    TriggerInterpreter::Outcome outcome = member.interpreter->run(row);
    MemoryContextSwitchTo(outer);
    if (outcome == TriggerInterpreter::Outcome::changed && member.trigger->tgisclone &&
        !ExecPartitionCheck(table_, row, estate_, false))
        raise_moved_row(*member.trigger, table_->ri_RelationDesc);
    return outcome != TriggerInterpreter::Outcome::dropped;
}

} // namespace parallel_copy
