// All that the leader decides before a load, in a form that it can hand to workers.
#pragma once

#include "server/memory.hpp"

#include "model/line_number.hpp"
#include "pure/decode/separators.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

struct FieldPlan {
    AttrNumber attribute; // Invalid for a field that is passed over.
    bool force_null;
    bool force_not_null;

    bool operator==(const FieldPlan&) const = default;
};

enum class Header : uint8 { none, skip, match };

enum class InvalidBytes : uint8 { stop, replace, mark };

enum class OnConflict : uint8 { none, ignore, update };

// What a row may get away with that stock COPY refuses.
struct Tolerance {
    bool ignore_extra_fields = false;
    bool pad_missing_fields = false;
    bool skip_blank_lines = false;
    bool trailing_delimiter = false;
    Separators separators;

    bool is_strict() const {
        return !ignore_extra_fields && !pad_missing_fields && !skip_blank_lines && !trailing_delimiter &&
               separators.are_standard();
    }

    bool forgives_surplus(std::size_t fields, bool first_is_empty) const {
        return ignore_extra_fields || (trailing_delimiter && fields == 1 && first_is_empty);
    }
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

// A run of entries in one of the plan's lists.
struct PlanRange {
    uint32 first = 0;
    uint32 end = 0;
};

// A table that stores rows: the target itself, or one of its partitions.
struct LeafPlan {
    Oid relation = InvalidOid;
    bool foreign = false;
    bool needs_wal = false;
    bool new_storage = false; // Created or truncated in this transaction, so nobody else can see it.
    bool has_leader_indexes = false;
    bool has_after_triggers = false; // Or a transition table.
    bool keeps_row_texts = false;    // For errors that stock COPY would raise with the row in hand.
    bool stored_by_leader = false;   // Workers only prepare its rows, since none may be stored on trial.
    bool guards_rows = false;        // Only a subtransaction can recover from the errors of its indexes.
    bool has_unplanned_keys = false; // Foreign keys that only their trigger can check.
    Oid probed_index = InvalidOid;   // Workers look keys up in it, to spare storing rows that must conflict.
    PlanRange indexes;
    PlanRange foreign_keys;
};

struct LoadPlan {
    Oid relation = InvalidOid;
    Dialect dialect;
    Kernel kernel = Kernel::automatic;
    Header header = Header::none;
    uint64 skip_lines = 0;
    InvalidBytes invalid_bytes = InvalidBytes::stop;
    Tolerance tolerance;
    bool gives_hints = false;
    bool freeze = false;
    bool skip_bad_rows = false;
    bool rejects_rows = false;
    OnConflict on_conflict = OnConflict::none;
    bool has_default_marker = false;
    bool logically_decoded = false;
    bool has_volatile_code = false;    // In a default or in the WHERE clause.
    bool measures_values = false;      // Some code could tell how the values of a row are laid out.
    bool needs_distinct_times = false; // A key may be made of clock_timestamp().
    // The rows must be stored one at a time, by the leader. Such a plan lists no leaves or sequences.
    bool row_by_row = false;
    uint32 key_set_count = 0;

    std::span<const char> null_marker;
    std::span<const char> default_marker;
    std::span<const char> nodes; // The range table, its permissions and the WHERE clause, as a C string.
    std::span<const FieldPlan> fields;
    std::span<const PlanRange> file_fields; // The fields of each file. Files with like headers share them.
    std::span<const char> file_names;       // Of a pattern, as C strings.
    std::span<const uint32> file_name_starts;
    std::span<const Oid> arbiters;      // The target's indexes for on_conflict. None stands for all.
    std::span<const Draw> draws;        // By attribute, and then in the order of evaluation.
    std::span<const LeafPlan> leaves;   // By OID.
    std::span<const IndexPlan> indexes; // By leaf, and then in the order in which stock fills them.
    std::span<const ForeignKeyPlan> foreign_keys;

    std::span<const FieldPlan> fields_at(uint64 line) const;
    // Null unless the statement names a pattern.
    const char* file_name_at(uint64 line) const;
    // Whether any file gives the column, and whether all do.
    bool reads(AttrNumber attribute) const;
    bool always_reads(AttrNumber attribute) const;
    bool survives_bad_values() const { return skip_bad_rows || rejects_rows; }
    // Whether each row's constraints decide its fate before the next row's, and not the fate of the load.
    bool settles_rows() const { return rejects_rows || on_conflict != OnConflict::none; }
    bool settles_duplicates_in(const IndexPlan& index) const { return index.unique && settles_rows(); }
    std::span<const ForeignKeyPlan> foreign_keys_of(const LeafPlan& leaf) const {
        return foreign_keys.subspan(leaf.foreign_keys.first, leaf.foreign_keys.end - leaf.foreign_keys.first);
    }
    bool has_index(IndexStrategy strategy) const;
    bool keeps_row_texts() const;
    // Whether the leader will visit every stored row of some table.
    bool reads_rows_back() const;
    // Whether the number of sequence values that a row takes depends on its data.
    bool demand_for_draws_varies() const;
    // Whether stock COPY would store each row of the leaf before it reads the next.
    bool stock_inserts_singly(Relation target, Relation leaf) const;
    const LeafPlan* find_leaf(Oid table) const;

    std::span<const char> serialize() const;
    // The result points into "bytes".
    static LoadPlan restore(const char* bytes);
};

} // namespace parallel_copy
