// Stores rows one at a time, the way the executor does. Only the leader may.
#pragma once

#include "model/error_position.hpp"
#include "rows/row_router.hpp"

struct BulkInsertStateData;

namespace parallel_copy {

// Takes rows whose AFTER triggers are to be queued later.
class PostponedTriggers {
public:
    virtual void postpone(const RoutedRow& row, uint64 line) = 0;

protected:
    ~PostponedTriggers() = default;
};

class RowInserter {
public:
    // Without "postponed", AFTER triggers are queued at once.
    RowInserter(const Executor& executor, ErrorPosition& position, CommandId command, bool freeze,
                PostponedTriggers* postponed);

    // A foreign table may hold rows back for a batch, until flush().
    void insert(const RoutedRow& row);
    void flush();
    void send_rows_singly() { sends_singly_ = true; }
    void close();

    // Returns the number of rows stored since the last call.
    uint64 take_count() { return std::exchange(stored_, 0); }

private:
    struct Batch {
        ResultRelInfo* table;
        TupleTableSlot** slots;
        int size;
    };

    void insert_foreign(const RoutedRow& row);
    void flush(Batch& batch);
    void after_insert(ResultRelInfo* table, TupleTableSlot* slot, List* rechecks);

    const Executor& executor_;
    ErrorPosition& position_;
    CommandId command_;
    int options_;
    PostponedTriggers* postponed_;
    BulkInsertStateData* bulk_ = nullptr;
    Relation bulk_table_ = nullptr;
    bool sends_singly_ = false;
    Array<Batch> batches_;
    uint64 stored_ = 0;
};

} // namespace parallel_copy
