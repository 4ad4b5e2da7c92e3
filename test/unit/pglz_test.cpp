// The encoder must give the server's bytes, and give up where the server does.
#include "pure/pglz/encoder.hpp"

#include "pglz_oracle.hpp"
#include "pglz_samples.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <type_traits>

namespace parallel_copy {
namespace {

using namespace pglz_samples;

static_assert(std::is_trivially_destructible_v<PglzEncoder>);

// One encoder serves all values of a test, so what each leaves in the tables is tested too.
class Pglz : public testing::Test {
protected:
    // Also checks that the output keeps to its buffer.
    std::optional<std::string> compress(const std::string& value) {
        const std::vector<char> unpadded(value.begin(), value.end());
        const std::string fence(64, '#');
        std::string out = std::string(PglzEncoder::output_capacity(value.size()), '?') + fence;
        const std::int32_t size =
            encoder.compress(unpadded.data(), static_cast<std::int32_t>(value.size()), out.data());
        EXPECT_TRUE(out.ends_with(fence));
        return size < 0 ? std::nullopt : std::optional(out.substr(0, size));
    }

    std::size_t stored_size(const std::string& value) { return compress(value).value_or(value).size(); }

    testing::AssertionResult agrees(const std::string& value) {
        const auto ours = compress(value);
        const auto servers = compress_as_server(value);
        ++(servers ? compressed : given_up);
        if (ours == servers)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << value.size() << " bytes became " << ours.value_or(value).size()
                                           << ", and the server's " << servers.value_or(value).size();
    }

    PglzEncoder encoder;
    Random random{1};
    int compressed = 0;
    int given_up = 0;
};

TEST_F(Pglz, AgreesOnEveryKindOfValue) {
    for (const Kind& kind : kinds) {
        for (std::size_t size = 32; size < 300'000; size += size / 3)
            ASSERT_TRUE(agrees(kind.make(random, size))) << kind.name;
    }
}

// The server's table grows with the value, and its hash takes a byte's sign as the platform does.
TEST_F(Pglz, AgreesWhereCollisionsEndTheSearch) {
    for (int round = 0; round < 400; ++round) {
        std::string alphabet = noise(random, 2 + random() % 3);
        const char common = alphabet[0];
        if (round % 2 == 0)
            alphabet = {common, static_cast<char>(common ^ 0x80),
                        static_cast<char>(common ^ (4 << random() % 5))};
        alphabet.append(random() % 12, common);
        for (const std::size_t size : {127, 128, 255, 256, 511, 512, 1023, 1024, 2048})
            ASSERT_TRUE(agrees(letters(random, alphabet, size)));
    }
}

TEST_F(Pglz, AgreesOnEveryMatchLength) {
    for (std::size_t size = 0; size < 1200; ++size) {
        ASSERT_TRUE(agrees(std::string(size, '\0')));
        ASSERT_TRUE(agrees(noise(random, size % 9) + std::string(size, 'a') + noise(random, size % 11)));
    }
}

// Only there can a match be three bytes long.
TEST_F(Pglz, AgreesOnTheLastThreeBytes) {
    for (int round = 0; round < 30'000; ++round) {
        // The server can find them only if their hash equals their first byte, which small bytes make likely.
        const std::string key = letters(random, std::string_view("\0\1\2\4\x10\x80\xff", 7), 4);
        std::string value = key + std::string(round % 8 == 0 ? 4085 + random() % 10 : 50, 'a');
        value += 'b' + key.substr(0, 3);
        ASSERT_TRUE(agrees(value));
    }
}

TEST_F(Pglz, ReachesBackAsFarAsTheServer) {
    const std::string block = noise(random, 50);
    for (std::size_t offset = 4090; offset < 4100; ++offset) {
        std::string value = block + std::string(offset - block.size(), '\0');
        value += block;
        EXPECT_TRUE(agrees(value));
    }
}

TEST_F(Pglz, AgreesOnRandomMixturesOfCopiesAndNoise) {
    for (int round = 0; round < 3000; ++round) {
        const std::size_t longest_copy = 4 << random() % 8;
        const std::size_t longest_noise = 2 << random() % 6;
        ASSERT_TRUE(agrees(fill(random() % (64 << random() % 9), [&](std::string& text) {
            text += noise(random, 1 + random() % longest_noise);
            const std::size_t offset = 1 + random() % std::min<std::size_t>(text.size(), 5000);
            for (std::size_t left = random() % longest_copy; left > 0; --left)
                text += text[text.size() - offset];
        })));
    }
    EXPECT_GT(compressed, 1000);
}

TEST_F(Pglz, GivesUpWithoutAnEarlyMatch) {
    for (std::size_t size = 900; size < 920; ++size)
        EXPECT_TRUE(agrees(noise(random, size) + std::string(10'000, 'a')));
    EXPECT_TRUE(compressed > 0 && given_up > 0);
}

TEST_F(Pglz, GivesUpWhenTooLittleIsSaved) {
    for (std::size_t size = 950; size < 1050; ++size)
        EXPECT_TRUE(agrees(std::string(500, 'a') + noise(random, size)));
    EXPECT_TRUE(compressed > 0 && given_up > 0);
}

TEST_F(Pglz, RoundsTheLimitOfHugeValuesAsTheServer) {
    const std::size_t size = std::numeric_limits<std::int32_t>::max() / 100 + 63;
    const std::string filler = noise(random, size);
    const auto with_noise = [&](std::size_t length) {
        return std::string(size, 'a').replace(1000, length, filler, 0, length);
    };
    // Closes in on the rounded limit, which is 74 below the exact one. A byte of noise costs under 9/8.
    std::size_t length = size * 66 / 100;
    for (int round = 0; round < 2; ++round)
        length += (size / 100 * 75 - 10 - stored_size(with_noise(length))) * 8 / 9;
    EXPECT_TRUE(agrees(with_noise(length)));
    EXPECT_TRUE(agrees(with_noise(length + 40)));
    EXPECT_TRUE(compressed == 1 && given_up == 1);
}

} // namespace
} // namespace parallel_copy
