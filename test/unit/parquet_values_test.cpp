#include "pure/parquet/values.hpp"
#include "pure/parquet/variant.hpp"

#include <gtest/gtest.h>

#include <random>

namespace parallel_copy::parquet {
namespace {

using namespace std::string_literals;

class Padded {
public:
    explicit Padded(const std::string& bytes) : bytes_(bytes + std::string(input_padding, '\xff')) {}
    std::string_view view() const { return {bytes_.data(), bytes_.size() - input_padding}; }
    Value value() const { return Value::of(view().data(), view().size()); }

private:
    std::string bytes_;
};

std::string text_of(Physical physical, int scale, Value value) {
    std::array<char, max_decimal_text> text{};
    return {text.data(), write_decimal({.physical = physical, .scale = scale}, value, text.data())};
}

TEST(ParquetValues, Runs) {
    const Padded bytes("\x03\x88\xc6\xfa\x06\x05");
    RunDecoder decoder(bytes.view(), 3);
    std::array<std::uint32_t, 9> numbers{};
    ASSERT_TRUE(decoder.skip(2) && decoder.read(std::span<std::uint32_t>(numbers)));
    EXPECT_EQ(numbers, (std::array<std::uint32_t, 9>{2, 3, 4, 5, 6, 7, 5, 5, 5}));
    EXPECT_FALSE(decoder.skip(1));
    EXPECT_FALSE(RunDecoder(Padded("\x02\x08").view(), 3).skip(1));
}

TEST(ParquetValues, Deltas) {
    const Padded bytes("\x08\x01\x08\x0e\x03\x02\xc0\x3f!");
    DeltaDecoder decoder;
    std::string_view rest;
    std::array<std::uint64_t, 8> numbers{};
    ASSERT_TRUE(decoder.begin(bytes.view()) && decoder.find_end(rest) && decoder.read(numbers));
    EXPECT_EQ(numbers, (std::array<std::uint64_t, 8>{7, 5, 3, 1, 2, 3, 4, 5}));
    EXPECT_EQ(rest, "!");
    EXPECT_FALSE(decoder.begin(bytes.view().substr(0, 7)) && decoder.read(numbers));
}

TEST(ParquetValues, DecimalsAsText) {
    EXPECT_EQ(text_of(Physical::int64, 3, {std::uint64_t(-5), 0}), "-0.005");
    EXPECT_EQ(text_of(Physical::int64, 0, {std::uint64_t(INT64_MIN), 0}), "-9223372036854775808");
    EXPECT_EQ(text_of(Physical::bytes, 1, Padded("").value()), "0.0");
    EXPECT_EQ(text_of(Physical::bytes, 2, Padded("\xff\xff" + std::string(8, '\0')).value()),
              "-184467440737095516.16");
    EXPECT_EQ(text_of(Physical::bytes, 0, Padded(std::string(416, '\x80')).value()).size(), 1003U);
    EXPECT_EQ(text_of(Physical::bytes, 0, Padded(std::string(417, '\1')).value()), "");
}

TEST(ParquetValues, NumericsAreThoseOfTheirText) {
    std::mt19937_64 random(1);
    int written = 0;
    for (int i = 0; i < 20'000; i++) {
        const auto unscaled = static_cast<std::int64_t>(random()) >> random() % 64;
        const int scale = static_cast<int>(random() % 20);
        const int typmod =
            i % 2 == 0 ? -1 : static_cast<int>(((1 + random() % 30) << 16 | random() % 24) + 4);
        std::array<char, max_numeric_size + 16> ours{};
        std::array<char, max_numeric_size + 16> parsed{};
        const std::size_t size = NumericWriter(scale, typmod).write(unscaled, ours.data());
        if (size == 0)
            continue;
        written++;
        const Padded text(text_of(Physical::int64, scale, {std::uint64_t(unscaled), 0}));
        const std::size_t expected =
            decode_numeric(text.view().data(), text.view().size(), typmod, parsed.data());
        ASSERT_TRUE(unscaled == 0 || std::string(ours.data(), size) == std::string(parsed.data(), expected))
            << text.view() << " with typmod " << typmod;
    }
    EXPECT_GT(written, 5000);
}

TEST(ParquetValues, Variants) {
    const Padded metadata("\x01\x01\x00\x02id"s);
    const Padded bytes("\x02\x01\x00\x00\x03\x10\xfe\xff"s);
    Variant object;
    Variant member;
    std::string_view name;
    ASSERT_TRUE(object.parse(bytes.view()) && object.name(0, metadata.view(), name) &&
                member.parse(object.element(0)));
    EXPECT_EQ(name, "id");
    EXPECT_EQ(member.value().number(), -2);
    EXPECT_FALSE(object.name(0, metadata.view().substr(0, 5), name));
    EXPECT_FALSE(member.parse(object.element(0).substr(0, 2)));
}

} // namespace
} // namespace parallel_copy::parquet
