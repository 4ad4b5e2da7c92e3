// The time that each decoder takes for a value. Fields are random, and too many for the branch predictor to
// learn.
#include "pure/decode/boolean.hpp"
#include "pure/decode/characters.hpp"
#include "pure/decode/datetime.hpp"
#include "pure/decode/floating.hpp"
#include "pure/decode/integer.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/decode/uuid.hpp"
#include "pure/scan/syntax.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy {
namespace {

constexpr std::size_t field_count = 1 << 16;

// Makes a field from a shape, in which a digit stands for any from 1 up to it, "x" for a hexadecimal digit
// and "?" for a digit or nothing. Shapes separated by "|" are equally likely.
std::string make_field(std::string_view shapes, std::mt19937& random) {
    for (auto skipped = random() % (std::count(shapes.begin(), shapes.end(), '|') + 1); skipped > 0;
         --skipped)
        shapes.remove_prefix(shapes.find('|') + 1);
    std::string field;
    for (const char c : shapes.substr(0, shapes.find('|'))) {
        if (c >= '1' && c <= '9')
            field += static_cast<char>('1' + random() % (c - '0'));
        else if (c == 'x')
            field += "0123456789abcdef"[random() % 16];
        else if (c != '?')
            field += c;
        else if (random() % 2 == 0)
            field += static_cast<char>('0' + random() % 10);
    }
    return field;
}

template <class Value, auto decode>
void run(benchmark::State& state, std::string_view shapes) {
    std::mt19937 random(1);
    std::string text;
    std::vector<std::uint32_t> starts = {0};
    for (std::size_t i = 0; i < field_count; ++i) {
        text += make_field(shapes, random) + ',';
        starts.push_back(static_cast<std::uint32_t>(text.size()));
    }
    text.append(input_padding, ',');

    const char* const first = text.data();
    const std::uint32_t* const start = starts.data();
    while (state.KeepRunningBatch(field_count)) {
        for (std::size_t i = 0; i < field_count; ++i) {
            Value value;
            if (!decode(first + start[i], start[i + 1] - start[i] - 1, value))
                return state.SkipWithError("a field was declined");
            benchmark::DoNotOptimize(value);
        }
    }
}

using Bytes = std::array<char, max_numeric_size + 16>;

template <class Float>
[[gnu::always_inline]] inline bool floating(const char* text, std::size_t size, Float& out) {
    return decode_float(text, size, out);
}

template <int precision, int scale>
[[gnu::always_inline]] inline bool numeric(const char* text, std::size_t size, Bytes& out) {
    std::int32_t typmod = (precision << 16) + scale + 4;
    benchmark::DoNotOptimize(typmod); // a load learns it only at run time
    const std::size_t written = decode_numeric(text, size, typmod, out.data());
    benchmark::DoNotOptimize(written);
    return written != 0;
}

bool uuid(const char* text, std::size_t size, Bytes& out) {
    return decode_uuid(text, size, reinterpret_cast<unsigned char*>(out.data()));
}

bool characters(const char* text, std::size_t size, std::size_t& out) {
    out = count_utf8_characters(text, size);
    return true;
}

struct Case {
    const char* name;
    void (*run)(benchmark::State&, std::string_view);
    std::string_view shapes;
};

constexpr Case cases[] = {
    {"decode/integer", run<std::int32_t, decode_integer<std::int32_t>>, "9??????|-9??????"},
    {"decode/bigint", run<std::int64_t, decode_integer<std::int64_t>>, "999999999???????"},
    {"decode/boolean", run<bool, decode_bool>, "t|f|true|false"},
    {"decode/real", run<float, floating<float>>, "9?.9???|-9?.9???"},
    {"decode/double", run<double, floating<double>>, "9?.9???|-9?.9???"},
    {"decode/double_17_digits", run<double, floating<double>>, "9.9999999999999999"},
    {"decode/numeric", run<Bytes, numeric<15, 2>>, "9????.99|0.09|0.00"},
    {"decode/numeric_rounded", run<Bytes, numeric<15, 2>>, "9????.9999"},
    {"decode/numeric_30_digits", run<Bytes, numeric<38, 10>>, "99999999999999999999.9999999999"},
    {"decode/date", run<std::int32_t, decode_date>, "2999-09-28"},
    {"decode/timestamp", run<ParsedTimestamp, decode_timestamp>, "2999-09-28 19:59:59"},
    {"decode/timestamptz", run<ParsedTimestamp, decode_timestamp>, "2999-09-28 19:59:59.9?????+09"},
    {"decode/uuid", run<Bytes, uuid>, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"},
    {"decode/characters", run<std::size_t, characters>, "x????????|xxxxxxxxxxxxxxxx????????????????????????"},
};

[[maybe_unused]] const bool registered = [] {
    for (const Case& each : cases)
        benchmark::RegisterBenchmark(each.name, each.run,
                                     each.shapes); // NOLINT(clang-analyzer-*): the library owns it
    return true;
}();

} // namespace
} // namespace parallel_copy
