// The last step of a row that only the leader can store: it inserts as the executor does, singly or in
// batches. Where code could tell, a batch holds just the rows that one of stock COPY would.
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
    RowInserter(const LoadPlan& plan, const Executor& executor, ErrorPosition& position,
                PostponedTriggers* postponed);

    // Call for each row before its BEFORE triggers, which may have to see the rows that are held back.
    void approach(ResultRelInfo* table) {
        if (current_ == nullptr || current_->table != table)
            switch_to(table);
    }
    // The row may be held back until flush().
    void insert(const RoutedRow& row);
    void flush();
    // Call after flush(). More rows may be inserted afterwards.
    void release();

    // After an error: whether a foreign data wrapper raised it, whose connection may then be of no more use.
    bool is_in_wrapper() const { return is_in_wrapper_; }
    // Returns the number of rows stored since the last call.
    uint64 take_count() { return std::exchange(stored_, 0); }

private:
    struct Destination {
        ResultRelInfo* table;
        int batch_size;
        bool is_open = false; // Whether it is listed as such.
        BulkInsertStateData* bulk = nullptr;
        Array<TupleTableSlot*> slots;
        Array<uint64> lines; // One for each row that is held back.
        std::size_t bytes = 0;
    };

    void switch_to(ResultRelInfo* table);
    int batch_size_for(const ResultRelInfo* table) const;
    void insert_alone(const RoutedRow& row);
    void hold_back(TupleTableSlot* row);
    std::size_t size_of(TupleTableSlot* row) const;
    void flush(Destination& destination);
    void write_batch(Destination& destination);
    void send_batch(Destination& destination, std::size_t first, int size);
    void index_and_queue(ResultRelInfo* table, TupleTableSlot* row);
    void queue_triggers(ResultRelInfo* table, TupleTableSlot* row, List* rechecks, uint64 line);
    void count_row(uint64 line);
    void close(Destination& destination) const;

    const LoadPlan& plan_;
    const Executor& executor_;
    ErrorPosition& position_;
    PostponedTriggers* postponed_;
    int options_;
    BulkInsertStateData* bulk_ = nullptr; // For single rows.
    Array<Destination*> destinations_;    // By the address of their table.
    Array<Destination*> open_;            // Those with slots, oldest first.
    Destination* current_ = nullptr;
    std::size_t held_rows_ = 0;
    std::size_t held_bytes_ = 0;
    bool is_in_wrapper_ = false;
    uint64 stored_ = 0;
};

} // namespace parallel_copy
