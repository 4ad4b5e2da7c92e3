#include "run/decoding_sink.hpp"

#include "format/format.hpp"
#include "model/assignments.hpp"
#include "server/bypass/data_errors.hpp"

namespace parallel_copy {

DecodingSink::DecodingSink(SharedLoad& load, Relation target, Outbox& leader, int worker)
    : chunks_(load.chunks), leader_(leader), packer_(load.parcels, worker, leader),
      defaults_(load.plan.input, target), position_(load.plan.input, target),
      context_{load.plan, CreateTupleDescCopyConstr(reading_columns(load.plan.input, target)),
               defaults_, position_,
               *this,     true},
      reader_(*format_of(load.plan.input).make_reader(context_)), steps_(context_, reader_),
      layout_(context_), converter_(load.plan.input.kernel),
      values_(make_span<Datum>(context_.columns->natts)), nulls_(make_span<bool>(context_.columns->natts)) {
    steps_.step_in();
}

void DecodingSink::send(Message kind, std::span<const char> head, std::span<const char> tail) {
    if (kind == Message::skipped_row) {
        steps_.note_skipped_row(head, tail);
    } else if (kind == Message::evidence) {
        char* payload = RelayRecord::append(packer_, RelayRecord::Kind::evidence, head.size() + tail.size());
        std::ranges::copy(tail, std::ranges::copy(head, payload).out);
    } else {
        elog(ERROR, "a reader's message of kind %u cannot be relayed", static_cast<uint32>(kind));
    }
}

// Only one process can take a chunk that is in a file, and the leader needs its text.
void DecodingSink::load(const Chunk& chunk) {
    packer_.begin(chunk.number);
    ending_ = RelayRecord::Kind::chunk_declined;
    in_stage(Stage::parse, [&] {
        if (chunk.is_header || chunk.in_file)
            return;
        if (ErrorData* error = catch_data_error([&] { decode_rows(chunk); }))
            FreeErrorData(error);
        if (ending_ == RelayRecord::Kind::all_read)
            reader_.end();
    });
    RelayRecord::append(packer_, ending_);
    packer_.flush();
    leader_.send(Message::chunk_done, bytes_of(ChunkDone{}));
}

void DecodingSink::decode_rows(Chunk chunk) {
    const char* data = converter_.convert(chunk, chunks_.ring().data() + chunk.offset);
    position_.move_to(chunk.line_before);
    saw_notice_ = false;
    reader_.begin(chunk, data);
    if (saw_notice_)
        return;
    layout_.begin(context_.statement.input.fields_at(chunk.line_before), {data, chunk.size});

    ending_ = RelayRecord::Kind::next_declined;
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    uint32 rows = 0;
    for (; rows < chunk.rows; rows++) {
        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(row_memory_);
        steps_.clear();
        const Decoded outcome = reader_.read_row(values_.data(), nulls_.data());
        steps_.hide_values(nulls_.data());
        if (saw_notice_ ||
            !layout_.pack(outcome, position_, values_.data(), nulls_.data(), steps_.list(), packer_))
            break;
    }
    MemoryContextSwitchTo(outer);
    if (rows == chunk.rows)
        ending_ = RelayRecord::Kind::all_read;
}

} // namespace parallel_copy
