#include "command/load_log.hpp"

#include "command/feed.hpp"
#include "model/settings.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

constexpr uint64 millisecond = 1'000'000;

double in_milliseconds(uint64 nanoseconds) {
    return static_cast<double>(nanoseconds) / millisecond;
}

void describe_times(StringInfo text, const char* who, const ProcessTimes& times) {
    appendStringInfo(text, "\n%s: %.1f ms of CPU", who, in_milliseconds(times.cpu));
    for (std::size_t i = 0; i < stage_count; i++) {
        if (times.stages[i] > 0)
            appendStringInfo(text, ", %.1f ms %s", in_milliseconds(times.stages[i]),
                             info_of(static_cast<Stage>(i)).name);
    }
    appendStringInfoChar(text, '.');
}

// Stock COPY tells no counts.
void describe_rows(StringInfo text, const FileTally& tally, bool is_complete) {
    RowCounts rows;
    for (const RowCounts& file : tally.files())
        rows.add(file);
    if (rows.read > 0 && is_complete)
        appendStringInfo(
            text, "\nRows: " INT64_FORMAT " loaded, " INT64_FORMAT " rejected, " INT64_FORMAT " skipped.",
            rows.stored, rows.rejected, rows.skipped());
    else if (rows.read > 0)
        appendStringInfo(text, "\nRows: " INT64_FORMAT " read until then.", rows.read);
}

} // namespace

LoadLog* LoadLog::for_statement(const CopyStmt& statement, const Feed* feed) {
    return settings->log_min_duration >= 0 ? make<LoadLog>(statement, feed) : nullptr;
}

LoadLog::LoadLog(const CopyStmt& statement, const Feed* feed)
    : statement_(statement), feed_(feed), least_duration_(settings->log_min_duration * millisecond),
      table_(quote_qualified_identifier(statement.relation->schemaname, statement.relation->relname)) {}

void LoadLog::follow(Action work, const std::optional<uint64>& rows) {
    PG_TRY();
    in_stage(Stage::setup, work);
    PG_CATCH();
    {
        // The error may have left locks held, so this uses no catalog and takes no interrupt.
        MemoryContext outer = MemoryContextSwitchTo(memory_);
        HOLD_INTERRUPTS();
        write(psprintf("failed with SQLSTATE %s", unpack_sql_state(geterrcode())));
        RESUME_INTERRUPTS();
        MemoryContextSwitchTo(outer);
        PG_RE_THROW();
    }
    PG_END_TRY();
    if (rows)
        write(psprintf("COPY " UINT64_FORMAT, *rows));
}

void LoadLog::note_input(Relation target, const Input& input, const FileTally& tally) {
    table_ = MemoryContextStrdup(
        memory_, quote_qualified_identifier(get_namespace_name_or_temp(RelationGetNamespace(target)),
                                            RelationGetRelationName(target)));
    input_ = &input;
    bytes_ = input.size();
    tally_ = &tally;
}

void LoadLog::note_obstacle(const Obstacle& obstacle) {
    obstacle_ = obstacle ? MemoryContextStrdup(memory_, obstacle.reason) : nullptr;
}

void LoadLog::note_end(const LoadRecord& record) {
    note_obstacle(record.obstacle);
    limit_ = MemoryContextStrdup(memory_, describe_limit(record));
    worker_count_ = record.workers.size();
    workers_ = record.all_workers();
}

// The command of a program may hold a password.
void LoadLog::describe_input(StringInfo text) const {
    if (statement_.filename == nullptr || statement_.is_program)
        appendStringInfo(text, "Input: %s", statement_.is_program ? "a program" : "the client");
    else
        appendStringInfo(text, "Input: \"%s\"", statement_.filename);
    if (bytes_)
        appendStringInfo(text, ", " UINT64_FORMAT " bytes", *bytes_);
    appendStringInfoChar(text, '.');

    if (input_ != nullptr && !input_->shown_names().empty()) {
        const Array<const char*>& names = input_->shown_names();
        appendStringInfo(text, "\nFiles: %zu, from \"%s\" to \"%s\".", names.size(), names[0], names.back());
    }
    if (feed_ != nullptr && feed_->skipped_files() > 0)
        appendStringInfo(text, "\nFiles skipped as loaded already: %zu.", feed_->skipped_files());
}

void LoadLog::write(const char* outcome) const {
    const ProcessTimes leader = times_so_far().since(start_);
    if (leader.total() < least_duration_)
        return;
    StringInfoData text;
    initStringInfo(&text);
    describe_input(&text);
    if (tally_ != nullptr)
        describe_rows(&text, *tally_, limit_ != nullptr);
    if (obstacle_ != nullptr)
        appendStringInfo(&text, "\nObstacle: %s.", obstacle_);
    if (limit_ != nullptr)
        appendStringInfo(&text, "\nLimit: %s", limit_);
    describe_times(&text, "Leader", leader);
    if (worker_count_ > 0)
        describe_times(&text, psprintf("Workers (%zu) together", worker_count_), workers_);
    // The statement and its context may quote values.
    ereport(LOG_SERVER_ONLY,
            errmsg("duration: %.3f ms  load into %s: %s", in_milliseconds(leader.total()), table_, outcome),
            errdetail_internal("%s", text.data), errhidestmt(true), errhidecontext(true));
}

} // namespace parallel_copy
