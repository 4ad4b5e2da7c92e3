// Throughput of the scanning layer on one core, for each kernel. An input has the size of a chunk, so that it
// is in the cache as it is after a read. It is random, so that the branch predictor cannot learn much of it.
#include "pure/scan/binary_splitter.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/scan/verify.hpp"

#include "unit/scan_checks.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <random>
#include <string>
#include <vector>

namespace parallel_copy {
namespace {

using scan_checks::no_row_limit;

constexpr std::size_t chunk_size = 512 * 1024;
constexpr int columns = 12;

constexpr Dialect text{};
constexpr Dialect csv{.format = FormatId::csv, .delimiter = ','};
constexpr Dialect old_csv{.format = FormatId::csv, .delimiter = ',', .marker_rules = MarkerRules::before_18};
constexpr Dialect escaped_csv{.format = FormatId::csv, .delimiter = ',', .escape = '\\'};

using Random = std::mt19937;
using MakeField = std::string (*)(Random&);

std::string word(Random& random) {
    return std::string(1 + random() % 16, 'w');
}

std::string quoted_word(Random& random) {
    return '"' + word(random) + '"';
}

std::string word_or_null(Random& random) {
    return random() % 3 == 0 ? "\\N" : word(random);
}

std::string escaped_words(Random& random) {
    return '"' + word(random) + "\\\"" + word(random) + '"';
}

std::string json(Random& random) {
    std::string object = "\"{";
    for (auto members = 1 + random() % 12; members > 0; --members)
        object += R"(""key"": "")" + word(random) + R"("", )";
    return object + "}\"";
}

std::string paragraphs(Random& random) {
    std::string lines;
    for (auto count = 1 + random() % 8; count > 0; --count)
        lines.append(random() % 80, 'w').append("\\n");
    return lines;
}

std::string long_quoted(Random& random) {
    return '"' + std::string(40000 + random() % 1000, 'w') + '"';
}

std::string mixed_scripts(Random& random) {
    return word(random) + "\u00e9\u0416\u4e2d\u6587\U0001F600";
}

struct Input {
    Input(const Dialect& dialect, MakeField make_field, LineEnd line_end) {
        Random random(1);
        while (bytes.size() < chunk_size) {
            for (int column = 1; column <= columns; ++column) {
                const std::string field = make_field(random);
                fields.emplace_back(bytes.size(), field.size());
                bytes += field;
                if (column < columns)
                    bytes += dialect.delimiter;
            }
            bytes += line_end == LineEnd::crlf ? "\r\n" : "\n";
        }
        size = bytes.size();
        bytes.append(input_padding, ' ');
    }

    std::string bytes;
    std::size_t size;
    std::vector<std::pair<std::size_t, std::size_t>> fields; // Offset and size.
};

void for_each_kernel(benchmark::internal::Benchmark* benchmark) {
    benchmark->ArgName("kernel");
    for (const Kernel kernel : scan_checks::supported_kernels())
        benchmark->Arg(static_cast<int>(kernel));
}

template <class Pass>
void measure(benchmark::State& state, std::size_t bytes, Pass pass) {
    constexpr std::array names = {"auto", "scalar", "avx2", "avx512", "neon"};
    const auto kernel = static_cast<Kernel>(state.range(0));
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(pass(kernel));
    state.SetBytesProcessed(state.iterations() * bytes);
    state.SetLabel(names.at(state.range(0)));
}

void split_rows(benchmark::State& state, Dialect dialect, MakeField make_field, LineEnd line_end) {
    const Input input(dialect, make_field, line_end);
    measure(state, input.size, [&](Kernel kernel) {
        return RowSplitter(dialect, kernel).cut(input.bytes.data(), input.size, true, no_row_limit).rows;
    });
}

void scan_fields(benchmark::State& state, Dialect dialect, MakeField make_field) {
    const Input input(dialect, make_field, LineEnd::lf);
    std::vector<FieldEnd> ends(2048);
    measure(state, input.size, [&](Kernel kernel) {
        FieldScanner scanner(dialect, kernel, LineEnd::lf, input.bytes.data(), input.size);
        std::size_t total = 0;
        while (const std::size_t count = scanner.next(ends.data(), ends.size()))
            total += count;
        return total;
    });
}

void unescape_fields(benchmark::State& state, Dialect dialect, MakeField make_field) {
    const Input input(dialect, make_field, LineEnd::lf);
    std::vector<char> out(input.bytes.size());
    measure(state, input.size, [&](Kernel kernel) {
        std::size_t total = 0;
        for (const auto& [offset, size] : input.fields) {
            const char* const field = input.bytes.data() + offset;
            total +=
                dialect.format == FormatId::csv
                    ? unquote_csv(field, size, dialect.quote, dialect.escape, '\n', out.data(), kernel).size
                    : unescape_text(field, size, out.data(), kernel).size;
        }
        return total;
    });
    state.SetItemsProcessed(state.iterations() * input.fields.size());
}

void verify_utf8(benchmark::State& state, MakeField make_field) {
    const Input input(text, make_field, LineEnd::lf);
    measure(state, input.size,
            [&](Kernel kernel) { return valid_utf8_prefix(input.bytes.data(), input.size, kernel); });
}

void split_binary_rows(benchmark::State& state) {
    Random random(1);
    std::string bytes;
    while (bytes.size() < chunk_size) {
        bytes += {0, columns};
        for (int column = 0; column < columns; ++column) {
            const std::string value = word(random);
            bytes.append({0, 0, 0, static_cast<char>(value.size())}).append(value);
        }
    }
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(BinarySplitter(columns).cut(bytes.data(), bytes.size(), true, no_row_limit));
    state.SetBytesProcessed(state.iterations() * bytes.size());
}

BENCHMARK_CAPTURE(split_rows, quoted_lf, csv, quoted_word, LineEnd::lf)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(split_rows, quoted_crlf, csv, quoted_word, LineEnd::crlf)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(split_rows, quoted_before_18, old_csv, quoted_word, LineEnd::lf)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(split_rows, nulls_before_18, old_csv, word_or_null, LineEnd::lf)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(split_rows, escaped, escaped_csv, escaped_words, LineEnd::lf)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(split_rows, text_nulls, text, word_or_null, LineEnd::lf)->Apply(for_each_kernel);
BENCHMARK(split_binary_rows);
BENCHMARK_CAPTURE(scan_fields, quoted, csv, quoted_word)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(scan_fields, text_nulls, text, word_or_null)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(unescape_fields, quoted, csv, quoted_word)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(unescape_fields, json, csv, json)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(unescape_fields, long_quoted, csv, long_quoted)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(unescape_fields, escaped, escaped_csv, escaped_words)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(unescape_fields, paragraphs, text, paragraphs)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(verify_utf8, ascii, word)->Apply(for_each_kernel);
BENCHMARK_CAPTURE(verify_utf8, mixed_scripts, mixed_scripts)->Apply(for_each_kernel);

} // namespace
} // namespace parallel_copy
