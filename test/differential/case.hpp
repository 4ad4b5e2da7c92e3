// One test case, ready to run: plain SQL and bytes, with no trace of how they were chosen.
#pragma once

#include "connection.hpp"

namespace differential {

enum class Source : std::uint8_t { file, program, client };

// One COPY statement with its input. A case holds one for each side, so a feature that stock lacks
// changes `ours` and leaves its equivalent in `stock`: compressed bytes against plain ones, say.
struct Load {
    Strings settings; // SET statements
    Strings options;
    std::string where;
    std::string input;
    Strings earlier_files; // up to nine, which a pattern loads before the input
    Delivery delivery;
};

struct SetupStep {
    std::string sql;
    // Input for a COPY. Random rows may break a constraint, so only such a step may fail.
    std::optional<std::string> input = std::nullopt;
};

enum class Block : std::uint8_t { none, plain, with_handler };

struct Case {
    std::vector<SetupStep> setup;         // may leave a transaction open
    std::size_t last_definition_step = 0; // the table is complete after this one
    std::string table = "t";              // the root is always t, but COPY may name a partition
    std::string column_list;
    Source source = Source::file;
    Block do_block = Block::none;
    Load stock;
    Load ours;
    std::string after_failure; // a rollback to a savepoint, if there is one
    std::string transaction_end = "COMMIT";

    std::string row_image;  // a select list over the alias r
    Strings probes;         // queries whose results must match
    Strings success_probes; // likewise, but a failed load may leave them different
    bool binary = false;
    bool partitioned = false;
    bool has_existing_rows = false;
    bool skips_bad_values = false;
    bool moves_rows = false; // to other lines or files in our input
};

class Server;

Case generate_case(Server& server, std::uint64_t seed, std::uint64_t number);

} // namespace differential
