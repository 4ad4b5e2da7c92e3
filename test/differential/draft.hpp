// A case while it is being generated. Each stage reads what earlier ones chose and adds its own part.
#pragma once

#include "case.hpp"
#include "encodings.hpp"
#include "server.hpp"
#include "types.hpp"

namespace differential {

// Constraints, partitions and triggers rest on key columns, whose values are predictable, so that a
// load fails when a fault is planted and seldom by chance.
enum class Role : std::uint8_t {
    payload,   // anything that its type allows
    distinct,  // "id" and "code": different in every row
    group,     // "grp": 0 to 9
    subgroup,  // "sub": 0 to 2
    reference, // "up": the id of some row
    counter,   // has a sequence
    generated,
};

inline constexpr int key_limit = 100003; // a prime above any row count

struct Column {
    std::string name;
    Type type;
    Role role = Role::payload;
    bool not_null = false;
    bool is_virtual = false;
    std::string clauses;        // that a partition must repeat
    std::string default_clause; // or identity
    int null_percent = 0;
    std::size_t largest_value = 0; // 0 for no large values
};

enum class Format : std::uint8_t { text, csv, binary };

struct Syntax {
    Format format = Format::text;
    const Encoding* encoding = &utf8_encoding();
    char delimiter = '\t';
    char quote = '"';
    char escape = '"';
    std::string null_marker = "\\N";
    std::optional<std::string> default_marker;
    bool header = false;
    std::string line_end = "\n";
};

struct Cell {
    enum class Kind : std::uint8_t { value, null, use_default, raw_binary };

    Kind kind = Kind::value;
    std::string text;
};

using Row = std::vector<Cell>;

struct Draft {
    Draft(Server& for_server, Random choices) : server(for_server), random(choices) {}

    [[nodiscard]] const Column* find(std::string_view name) const;
    [[nodiscard]] bool has_keys() const { return find("id") != nullptr; }
    [[nodiscard]] int key_of_row(std::size_t row) const;
    [[nodiscard]] bool defines(std::string_view words) const;
    void define(std::string statement) { definitions.push_back(std::move(statement)); }

    Server& server;
    Random random;
    Case result;

    std::size_t row_count = 0;
    std::size_t key_stride = 1;
    std::vector<Column> columns;
    std::vector<Column> copied; // in the order of the input
    Strings partition_keys;
    Strings leaves; // the tables that have storage
    Strings definitions;
    Strings triggers; // created after the existing rows are in
    Strings sequences;
    Syntax syntax;
    bool has_plain_storage = false;
    bool freeze = false;
    bool wants_failure = false;
    bool has_planted_faults = false;
    std::vector<Row> rows;
};

// The end of a constraint's definition.
inline const char* deferral(Random& random) {
    return random.pick({"", "", "", " DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED"});
}

// The stages, in the order in which they run.
void choose_columns(Draft& draft);
void define_table(Draft& draft);
void define_indexes(Draft& draft);
void define_constraints(Draft& draft);
void define_triggers(Draft& draft);
void choose_options(Draft& draft);
void choose_rows(Draft& draft);
void write_input(Draft& draft);
void choose_session(Draft& draft);
void choose_probes(Draft& draft);

} // namespace differential
