#include "rows/lagging_reader.hpp"

namespace parallel_copy {

LaggingReader::LaggingReader(const ReaderContext& context, MakeReader make_reader)
    : leader_(context.leader), position_(context.position), reader_(*make_reader(with_own_outbox(context))),
      steps_(context, reader_), values_(make_span<Datum>(context.columns->natts)),
      nulls_(make_span<bool>(context.columns->natts)) {}

ReaderContext LaggingReader::with_own_outbox(const ReaderContext& context) {
    return {context.statement, context.columns, context.defaults,
            context.position,  *this,           context.types_may_change};
}

void LaggingReader::send(Message kind, std::span<const char> head, std::span<const char> tail) {
    if (!is_catching_up_ && !(drops_evidence_ && kind == Message::evidence))
        leader_.send(kind, head, tail);
}

void LaggingReader::expect(const Chunk& chunk, const char* data) {
    chunk_ = chunk;
    data_ = data;
    has_begun_ = drops_evidence_ = false;
    rows_read_ = 0;
    line_ = chunk.line_before;
}

void LaggingReader::catch_up(uint32 rows) {
    position_.move_to(line_);
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    if (!std::exchange(has_begun_, true))
        reader_.begin(chunk_, data_);

    MemoryContextSwitchTo(row_memory_);
    is_catching_up_ = true;
    steps_.step_in();
    settings_.apply_to([&] {
        for (; rows_read_ < rows; rows_read_++) {
            CHECK_FOR_INTERRUPTS();
            MemoryContextReset(row_memory_);
            reader_.read_row(values_.data(), nulls_.data());
            steps_.clear();
        }
    });
    steps_.step_out();
    is_catching_up_ = false;
    line_ = position_.line;
    MemoryContextSwitchTo(outer);
}

RowReader& LaggingReader::after(uint32 rows) {
    if (!has_begun_ || rows_read_ < rows) {
        const ErrorPosition current = position_;
        catch_up(rows);
        position_ = current;
    }
    return reader_;
}

void LaggingReader::resume_after(uint32 rows, bool has_evidence_of_next) {
    catch_up(rows);
    has_evidence_of_next_ = has_evidence_of_next;
}

Decoded LaggingReader::read_row(Datum* values, bool* nulls) {
    drops_evidence_ = std::exchange(has_evidence_of_next_, false);
    rows_read_++;
    return reader_.read_row(values, nulls);
}

void LaggingReader::end() {
    drops_evidence_ = false;
    reader_.end();
}

} // namespace parallel_copy
