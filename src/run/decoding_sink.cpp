#include "run/decoding_sink.hpp"

#include "format/format.hpp"
#include "server/bypass/data_errors.hpp"

namespace parallel_copy {
namespace {

// Whether the leader could take over at any of its rows. It reads the start of each file itself.
bool is_plain(const Chunk& chunk) {
    return !chunk.starts_file && !chunk.has_first_row && !chunk.is_header && !chunk.has_stray_quotes &&
           !chunk.in_file && !OidIsValid(chunk.conversion) && chunk.line_end != LineEnd::unknown &&
           chunk.line_end != LineEnd::any;
}

} // namespace

DecodingSink::DecodingSink(SharedLoad& load, Relation target, Outbox& leader, int worker)
    : input_(load.plan.input), chunks_(load.chunks), leader_(leader), packer_(load.parcels, worker, leader),
      layout_(RelationGetDescr(target)), no_defaults_(layout_.columns()), position_(input_, target),
      reader_(
          *format_of(input_).make_reader({load.plan, layout_.columns(), no_defaults_, position_, leader})),
      values_(make_span<Datum>(layout_.columns()->natts)), nulls_(make_span<bool>(layout_.columns()->natts)) {
}

void DecodingSink::load(const Chunk& chunk) {
    packer_.begin(chunk.number);
    if (is_plain(chunk)) {
        ErrorData* error = nullptr;
        in_stage(Stage::parse, [&] { error = catch_data_error([&] { decode_rows(chunk); }); });
        if (error != nullptr) {
            FreeErrorData(error);
            reader_.look_up_functions();
        }
    }
    new (packer_.allocate(sizeof(DecodedRow))) DecodedRow{};
    packer_.flush();
    leader_.send(Message::chunk_done, bytes_of(ChunkDone{}));
}

void DecodingSink::decode_rows(const Chunk& chunk) {
    std::span<const FieldPlan> fields = input_.fields_at(chunk.line_before);
    position_.move_to(chunk.line_before);
    reader_.begin(chunk, chunks_.ring().data() + chunk.offset);
    saw_notice_ = false;
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    for (uint32 row = 0; row < chunk.rows; row++) {
        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(row_memory_);
        if (reader_.read_row(values_.data(), nulls_.data()) != Decoded::row || saw_notice_ ||
            !layout_.pack(position_.line, reader_.row_text().size(), fields, values_.data(), nulls_.data(),
                          packer_))
            break;
    }
    MemoryContextSwitchTo(outer);
}

} // namespace parallel_copy
