// Takes in the messages about each chunk, in the order of the input, and keeps what the leader needs.
#pragma once

#include "settle/leader_pass.hpp"
#include "settle/skipped_rows.hpp"
#include "settle/written_tables.hpp"

namespace parallel_copy {

class Collector final : public Outbox {
public:
    Collector(Exchange& exchange, const Executor& executor, const CopyFormatOptions& options,
              RejectLog* rejects);

    // For a leader that loads chunks itself.
    void send(Message kind, std::span<const char> head = {}, std::span<const char> tail = {}) override;

    // Handles what the workers have sent about the oldest chunks. Never waits.
    void collect_chunks();
    // Handles a worker's messages up to one of kind "last". Returns false if that has not come yet.
    bool collect_until(int worker, Message last);

    uint64 chunks_done() const { return chunks_done_; }
    // Whether a bad row was found. Its chunk may not be done yet.
    bool has_failure() const { return failed_line_ != RowAddress::none; }
    uint64 failed_line() const { return failed_line_; }
    [[noreturn]] void raise_failure(ErrorData* sequence_error);

    // Runs the leader's pass over the rows of the round that come before "end_line".
    void finish_round(uint64 end_line);
    LeaderPass& pass() { return pass_; }
    // Checks foreign keys, queues the AFTER ROW triggers, and returns the number of rows stored.
    uint64 finish_load();
    List* written_tables() const { return written_.list(); }

private:
    // Only the text of a rejected row may be apart from the rest of its payload.
    void handle(Message kind, std::span<const char> payload, std::span<const char> row_text = {});
    void note_stored_rows(std::span<const StoredRows> runs);
    void note_skipped_row(std::span<const char> payload);
    void note_rejected_row(const Reject& reject);
    void note_failure(std::span<const char> payload);
    void note_chunk_done(const ChunkDone& counts);
    void report_progress() const;
    void look_up_parents();

    Exchange& exchange_;
    const Executor& executor_;
    MemoryContext context_ = CurrentMemoryContext;
    MemoryContext message_memory_;
    ChannelReceiver receiver_;
    Array<char> own_message_;

    ErrorPosition position_;
    StoredRowReader reader_;
    TriggerQueue triggers_;
    ForeignKeyCheck keys_;
    RejectLog* rejects_;
    TrialRows* trials_;
    LeaderPass pass_;
    WrittenTables written_;
    SkippedRows skipped_;

    uint64 chunks_done_ = 0;
    uint64 read_ = 0;
    uint64 stored_ = 0;
    uint64 excluded_ = 0;

    uint64 failed_line_ = RowAddress::none;
    bool failed_chunk_is_done_ = false;
    ErrorData* error_ = nullptr; // Null if too many rows were skipped.
    bool error_is_leaders_ = false;
    bool error_stands_for_sequence_ = false;
};

} // namespace parallel_copy
