// Throughput of our pglz encoder and the server's on one core, by kind and size of value. "ratio" is output
// over input.
#include "pure/pglz/encoder.hpp"

#include "unit/pglz_oracle.hpp"
#include "unit/pglz_samples.hpp"

#include <benchmark/benchmark.h>

namespace parallel_copy {
namespace {

using namespace pglz_samples;

// Too much for the branch predictor to learn.
constexpr std::size_t total_size = 1 << 20;

template <class Compress>
void measure(benchmark::State& state, Compress compress) {
    const Kind& kind = kinds.at(state.range(0));
    const auto value_size = static_cast<std::int32_t>(state.range(1));
    Random random(1);
    const std::string values = kind.make(random, total_size);
    std::string out(value_size + 32, '\0');

    std::size_t stored = 0;
    while (state.KeepRunning()) {
        stored = 0;
        for (std::size_t start = 0; start < total_size; start += value_size) {
            const std::int32_t size = compress(values.data() + start, value_size, out.data());
            stored += size < 0 ? value_size : size;
        }
    }
    state.SetLabel(kind.name);
    state.SetBytesProcessed(static_cast<std::int64_t>(state.iterations() * total_size));
    state.counters["ratio"] = static_cast<double>(stored) / total_size;
}

void pglz(benchmark::State& state) {
    PglzEncoder encoder;
    measure(state, [&](auto... arguments) { return encoder.compress(arguments...); });
}

void pglz_of_server(benchmark::State& state) {
    measure(state, [](auto... arguments) { return pglz_compress(arguments..., nullptr); });
}

void kinds_and_sizes(benchmark::internal::Benchmark* family) {
    family->ArgsProduct({benchmark::CreateDenseRange(0, kinds.size() - 1, 1), {4096, total_size}});
}

BENCHMARK(pglz)->Apply(kinds_and_sizes);
BENCHMARK(pglz_of_server)->Apply(kinds_and_sizes);

} // namespace
} // namespace parallel_copy
