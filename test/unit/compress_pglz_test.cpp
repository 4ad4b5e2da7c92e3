// The encoder against the server's own pglz, which its client libraries include.
#include "compress/pglz_encoder.hpp"

#include "compress_samples.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <type_traits>

extern "C" {
std::int32_t pglz_compress(const char* source, std::int32_t size, char* out, const void* strategy);
std::int32_t pglz_decompress(const char* source, std::int32_t size, char* out, std::int32_t out_size,
                             bool whole);
}

namespace parallel_copy {
namespace {

using namespace compress_samples;

static_assert(std::is_trivially_destructible_v<PglzEncoder>);

std::int32_t size_from_server(const std::string& value) {
    std::string out(value.size() + 4, '\0');
    return pglz_compress(value.data(), static_cast<std::int32_t>(value.size()), out.data(), nullptr);
}

class Pglz : public testing::Test {
protected:
    // Also checks that the output keeps to its buffer, and that the server reads it back.
    std::optional<std::string> compress(const std::string& value) {
        const auto size = static_cast<std::int32_t>(value.size());
        const std::vector<char> unpadded(value.begin(), value.end());
        const std::string fence(64, '#');
        std::string out = std::string(PglzEncoder::output_capacity(size), '?') + fence;
        const std::int32_t compressed_size = encoder.compress(unpadded.data(), size, out.data());
        EXPECT_TRUE(out.ends_with(fence));
        if (compressed_size < 0)
            return std::nullopt;

        EXPECT_LT(compressed_size, size * 3 / 4);
        std::string restored(size, '\0');
        EXPECT_EQ(pglz_decompress(out.data(), compressed_size, restored.data(), size, true), size);
        EXPECT_TRUE(restored == value);
        return out.substr(0, compressed_size);
    }

    void expect_near_the_server(Make make, double allowed_ratio) {
        for (const std::size_t size : {3'000, 200'000}) {
            const std::string value = make(random, size);
            EXPECT_LE(compress(value).value_or(value).size(), size_from_server(value) * allowed_ratio)
                << size;
        }
    }

    PglzEncoder encoder;
    Random random{1};
};

TEST_F(Pglz, OutputIsAboutAsSmallAsTheServers) {
    expect_near_the_server(digests, 1.02);
    expect_near_the_server(json, 1.05);
    expect_near_the_server(prose, 1.10);
}

TEST_F(Pglz, EncodesEveryMatchLength) {
    for (std::size_t size = 32; size < 1200; ++size) {
        ASSERT_TRUE(compress(std::string(size, '\0'))) << size;
        ASSERT_TRUE(compress(noise(random, size % 9) + std::string(size, 'a') + noise(random, size % 11)))
            << size;
    }
}

TEST_F(Pglz, ReachesBackAsFarAsTheFormatAllows) {
    const std::string block = noise(random, 50);
    const auto repeated_at = [&](std::size_t offset) {
        return compress(block + std::string(offset - block.size(), '\0') + block);
    };
    const auto within_reach = repeated_at(4095);
    const auto beyond_reach = repeated_at(4096);
    ASSERT_TRUE(within_reach && beyond_reach);
    EXPECT_LT(within_reach->size() + 40, beyond_reach->size());
}

TEST_F(Pglz, ReadsBackRandomMixturesOfCopiesAndNoise) {
    int read_back = 0;
    for (int round = 0; round < 3000 && !HasFailure(); ++round) {
        const std::size_t longest_copy = 4 << random() % 8;
        const std::size_t longest_noise = 2 << random() % 6;
        const std::string value = fill(random() % (64 << random() % 9), [&](std::string& text) {
            text += noise(random, 1 + random() % longest_noise);
            const std::size_t offset = 1 + random() % std::min<std::size_t>(text.size(), 5000);
            for (std::size_t left = random() % longest_copy; left > 0; --left)
                text += text[text.size() - offset];
        });
        read_back += compress(value) ? 1 : 0;
    }
    EXPECT_GT(read_back, 1000);
}

TEST_F(Pglz, GivesUpOnShortValues) {
    for (std::size_t size = 0; size < 32; ++size)
        EXPECT_FALSE(compress(std::string(size, 'a'))) << size;
}

TEST_F(Pglz, GivesUpWhereTheServerDoesWithoutAnEarlyMatch) {
    for (std::size_t size = 900; size < 920; ++size) {
        const std::string value = noise(random, size) + std::string(10'000, 'a');
        EXPECT_EQ(compress(value).has_value(), size_from_server(value) >= 0) << size;
    }
}

TEST_F(Pglz, GivesUpWhereTheServerDoesWhenTooLittleIsSaved) {
    for (std::size_t size = 950; size < 1050; ++size) {
        const std::string value = std::string(500, 'a') + noise(random, size);
        EXPECT_EQ(compress(value).has_value(), size_from_server(value) >= 0) << size;
    }
}

TEST_F(Pglz, OutputDoesNotDependOnEarlierValues) {
    const std::string value = prose(random, 5000);
    const auto first = compress(value);
    ASSERT_TRUE(first);
    EXPECT_EQ(compress(value), first);

    // A value uses up a position for each byte even if it is given up early. These make the positions wrap.
    std::string given_up = noise(random, 1000);
    given_up.resize(1 << 22);
    std::string out(PglzEncoder::output_capacity(given_up.size()), '\0');
    for (int i = 0; i < 1100; ++i) {
        ASSERT_EQ(encoder.compress(given_up.data(), static_cast<std::int32_t>(given_up.size()), out.data()),
                  -1);
        ASSERT_EQ(compress(value), first);
    }
}

} // namespace
} // namespace parallel_copy
