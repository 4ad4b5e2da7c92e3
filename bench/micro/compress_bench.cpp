// Throughput of the pglz encoder on one core, by kind and size of value. "ratio" is output over input.
#include "compress/pglz_encoder.hpp"

#include "unit/compress_samples.hpp"

#include <benchmark/benchmark.h>

namespace parallel_copy {
namespace {

using namespace compress_samples;

// Too much for the branch predictor to learn.
constexpr std::size_t total_size = 1 << 20;

void pglz(benchmark::State& state, Make make) {
    Random random(1);
    const std::string values = make(random, total_size);
    const auto value_size = static_cast<std::int32_t>(state.range(0));
    std::string out(PglzEncoder::output_capacity(value_size), '\0');
    PglzEncoder encoder;

    std::size_t stored = 0;
    while (state.KeepRunning()) {
        stored = 0;
        for (std::size_t start = 0; start < total_size; start += value_size) {
            const std::int32_t size = encoder.compress(values.data() + start, value_size, out.data());
            stored += size < 0 ? value_size : size;
        }
    }
    state.SetBytesProcessed(static_cast<std::int64_t>(state.iterations() * total_size));
    state.counters["ratio"] = static_cast<double>(stored) / total_size;
}

BENCHMARK_CAPTURE(pglz, digests, digests)->Arg(2048)->Arg(total_size);
BENCHMARK_CAPTURE(pglz, json, json)->Arg(2048)->Arg(total_size);
BENCHMARK_CAPTURE(pglz, prose, prose)->Arg(2048)->Arg(total_size);
BENCHMARK_CAPTURE(pglz, noise, noise)->Arg(2048);

} // namespace
} // namespace parallel_copy
