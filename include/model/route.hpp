// The planner's answer: where each step of a load runs.
#pragma once

#include "model/hyperspace.hpp"
#include "model/obstacle.hpp"

namespace parallel_copy {

enum class SinkKind : uint8 {
    pages,  // Workers write pages, or the leader does in the same way if it has none.
    rows,   // The leader runs the row program and inserts. Such a route lists no leaves or draws.
    stock,  // The server's own COPY runs the load.
    survey, // Nothing is stored: workers tell which cells of a hypertable get rows.
};

// Within SinkKind::pages, who stores the rows of one leaf.
enum class LeafSink : uint8 {
    pages,
    leader,  // Workers only prepare the rows, since none may be stored on trial.
    foreign, // Workers only route the rows, and the leader sends them to the other server.
};

enum class DrawKind : uint8 {
    sequence,
    random,      // It follows the connection's seed.
    clock,       // clock_timestamp().
    identifier,  // Any other function that tells the time, such as uuidv7().
    second_half, // Of the value before it, which has 16 bytes.
};

// A call in a column's default whose value depends on the calls before it. The leader draws its values.
struct Draw {
    DrawKind kind;
    AttrNumber attribute;
    Oid sequence = InvalidOid;
    bool needs_privilege = false; // Identity columns need none.
    Expr* call = nullptr;         // For other kinds than a sequence, and in the leader's memory.
};

enum class IndexStrategy : uint8 {
    sorted,  // B-tree: workers sort its keys, and then insert them by the page.
    direct,  // Workers insert row by row.
    gin,     // Workers gather entries and insert them past the pending list.
    leader,  // The leader inserts row by row, in the order of the input.
    rebuild, // The table was empty and is ours alone, so the server builds the index afterwards.
};

struct IndexPlan {
    Oid index;
    uint32 leaf;
    IndexStrategy strategy;
    bool unique;
    bool prefers_build = false; // The leader builds it in place of filling it, if it can get the locks.
};

// A foreign key of one leaf whose distinct values are looked up as a set.
struct ForeignKeyPlan {
    Oid trigger;
    Oid constraint;
    uint32 key_set; // Partitions that inherit one constraint share a set.
    bool match_full;
    bool deferrable;
    int column_count;
    std::array<AttrNumber, INDEX_MAX_KEYS> columns;
};

// A table that stores rows: the target itself, or one of its partitions.
struct LeafPlan {
    Oid relation = InvalidOid;
    LeafSink sink = LeafSink::pages;
    bool needs_wal = false;
    bool new_storage = false; // Created or truncated in this transaction, so nobody else can see it.
    bool has_leader_indexes = false;
    bool has_after_triggers = false; // Or a transition table.
    bool keeps_row_texts = false;    // For errors that stock COPY would raise with the row in hand.
    bool guards_rows = false;        // Only a subtransaction can recover from the errors of its indexes.
    bool has_unplanned_keys = false; // Foreign keys that only their trigger can check.
    Oid probed_index = InvalidOid;   // Workers look keys up in it, to spare storing rows that must conflict.
    std::bitset<64> proved_triggers; // By their places in its descriptor. They run as TriggerPrograms.
    PlanRange indexes;
    PlanRange foreign_keys;
};

// Within SinkKind::rows, how the rows go to the extension that manages the table.
struct HandoverPlan {
    bool checks_rows = false;     // Before that extension has them, so that they can be rejected.
    bool may_stream = false;      // One statement may take the rows while they are read.
    bool has_batches = false;     // No trigger or key could tell where one of its statements ends.
    bool goes_row_by_row = false; // A row is read only when the one before it is stored.
    bool keeps_order = false;     // Of rows with different keys too, under on_conflict update.
    bool may_drop_rows = false;
    AttrNumber distribution_column = InvalidAttrNumber;
};

struct Route {
    SinkKind sink = SinkKind::pages;
    Obstacle obstacle; // To workers. Its texts are in the leader's memory.
    // Within SinkKind::pages, workers only form the tuples. The leader writes them and fills every index.
    bool is_temporary = false;
    bool workers_decode = false; // Within SinkKind::rows, they turn the fields into values.
    bool batches_freely = true;  // No code could tell when rows reach a foreign server or a manager.
    bool logically_decoded = false;
    bool has_volatile_code = false;    // In a default, an assignment or the WHERE clause.
    bool measures_values = false;      // Some code could tell how the values of a row are laid out.
    bool needs_distinct_times = false; // A key may be made of clock_timestamp().
    uint32 key_set_count = 0;
    std::optional<HandoverPlan> handover;
    bool surveys_only_dimensions = false; // The other columns are absent, and need no default.
    Hyperspace hyperspace;                // If it exists, the leaves are chunks of the target.

    std::span<const Draw> draws;        // In the order of evaluation: defaults, then assignments.
    std::span<const LeafPlan> leaves;   // By OID.
    std::span<const IndexPlan> indexes; // By leaf, and then in the order in which stock fills them.
    std::span<const ForeignKeyPlan> foreign_keys;

    std::span<const ForeignKeyPlan> foreign_keys_of(const LeafPlan& leaf) const {
        return foreign_keys.subspan(leaf.foreign_keys.first, leaf.foreign_keys.end - leaf.foreign_keys.first);
    }
    // Whether the column gets null in place of this value, as a survey must have no effect.
    bool passes_over(AttrNumber attribute, Expr* value) const;
    bool goes_row_by_row() const { return handover && handover->goes_row_by_row; }
    bool has_index(IndexStrategy strategy) const;
    // Whether the leader will visit every stored row of some table.
    bool reads_rows_back() const;
    // Whether stock COPY would store each row of the leaf before it reads the next.
    bool stock_inserts_singly(Relation target, Relation leaf) const;
    const LeafPlan* find_leaf(Oid table) const;
};

} // namespace parallel_copy
