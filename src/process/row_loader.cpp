#include "process/row_loader.hpp"

#include "rows/hints.hpp"

namespace parallel_copy {

RowLoader::RowLoader(const Exchange& exchange, const Executor& executor, MessageSink& leader)
    : plan_(exchange.plan), executor_(executor), leader_(leader), reader_(exchange, executor, leader),
      inserter_(executor, reader_.position(), exchange.shared->command, plan_.freeze, nullptr) {}

void RowLoader::load(const Chunk& chunk) {
    reader_.position().show();
    with_hints(plan_, executor_.relation(), reader_.position(), [&] { load_rows(chunk); });
    reader_.position().hide();
    leader_.send(Message::chunk_done, bytes_of(reader_.counts(inserter_.take_count())));
}

void RowLoader::load_rows(const Chunk& chunk) {
    reader_.begin(chunk);
    while (reader_.has_rows()) {
        CHECK_FOR_INTERRUPTS();
        RoutedRow row{};
        if (reader_.next(row) && reader_.prepare(row))
            inserter_.insert(row);
    }
    inserter_.flush();
}

} // namespace parallel_copy
