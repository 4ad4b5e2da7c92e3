// Runs the stages that make a case.
#include "disguise.hpp"
#include "draft.hpp"

#include <algorithm>

namespace differential {
namespace {

void choose_size(Draft& draft) {
    Random& random = draft.random;
    if (random.one_in(400))
        draft.row_count = 50000;
    else if (random.percent(5))
        draft.row_count = random.between(900, 4000);
    else
        draft.row_count = random.below(random.pick({4, 13, 51, 51}));
    // Keys ascend, descend or jump about.
    draft.key_stride = random.pick({1, 1, key_limit - 1, 7919, 61813});
    draft.wants_failure = random.percent(60);
}

std::string chunk_size(Draft& draft) {
    Random& random = draft.random;
    const std::size_t input_size = draft.result.stock.input.size();
    if (random.percent(40))
        return fill("{}B", {1 + random.below(std::min<std::size_t>(input_size / 2, 1000000) + 1)});
    if (input_size > 200000 && random.percent(80))
        return random.pick({"1kB", "8kB", "64kB", "256kB", "1MB"});
    return random.pick({"1B", "1B", "2B", "7B", "63B", "64B", "65B", "256B", "1kB", "8kB", "64kB", "1MB"});
}

void choose_parallelism(Draft& draft) {
    Random& random = draft.random;
    Load& ours = draft.result.ours;
    ours = draft.result.stock;
    const std::string option = fill("parallel {}", {random.percent(12) ? 0 : random.between(1, 4)});
    ours.options.insert(random.percent(50) ? ours.options.begin() : ours.options.end(), option);
    append(ours.settings, {"SET parallel_copy.on_fallback = error", "SET parallel_copy.min_input_size = 0",
                           fill("SET parallel_copy.chunk_size = '{}'", {chunk_size(draft)}),
                           fill("SET parallel_copy.kernel = {}", {random.pick(draft.server.kernels)})});
}

} // namespace

const Column* Draft::find(std::string_view name) const {
    for (const Column& column : columns)
        if (column.name == name)
            return &column;
    return nullptr;
}

bool Draft::defines(std::string_view words) const {
    return join(definitions, ";").find(words) != std::string::npos;
}

int Draft::key_of_row(std::size_t row) const {
    return static_cast<int>((row + 1) * key_stride % key_limit);
}

Case generate_case(Server& server, std::uint64_t seed, std::uint64_t number) {
    // Binary input comes from the server, and must not depend on the last case's settings.
    server.reset();
    Draft draft(server, Random(seed, number));
    for (const auto stage : {choose_size, choose_columns, define_table, define_indexes, define_constraints,
                             define_triggers, choose_options, choose_rows, write_input, choose_session,
                             choose_probes, choose_parallelism, disguise_input})
        stage(draft);
    return std::move(draft.result);
}

} // namespace differential
