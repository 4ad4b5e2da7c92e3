#include "scan_checks.hpp"
#include "scan_inputs.hpp"

#include <gtest/gtest.h>

#include <array>

namespace parallel_copy {
namespace {

using namespace scan_checks;

TEST(Kernels, AutomaticAndScalarAreAlwaysSupported) {
    EXPECT_TRUE(kernel_supported(Kernel::automatic));
    EXPECT_TRUE(kernel_supported(Kernel::scalar));
}

TEST(Kernels, UnsupportedOneIsReplaced) {
    for (const Kernel kernel : {Kernel::avx2, Kernel::avx512, Kernel::neon})
        EXPECT_EQ(check_encodings(kernel, std::string(200, 'a')), "");
}

TEST(Verify, StopsAtAFaultInAnyPlace) {
    for (const Kernel kernel : supported_kernels()) {
        for (std::size_t size = 0; size < 200; ++size) {
            const std::string before(size, 'a');
            ASSERT_EQ(check_encodings(kernel, before), "") << size;
            for (const char fault : {'\0', '\x80', '\xc3', '\xff'})
                ASSERT_EQ(check_encodings(kernel, before + fault + std::string(150, 'a')), "") << size;
        }
    }
}

// Validity depends only on the range of each byte, so the edges of the ranges stand for all values.
TEST(Verify, JudgesEverySequenceOfEdgeValues) {
    constexpr std::array<char, 21> edges = {'\x00', '\x7f', '\x80', '\x8f', '\x90', '\x9f', '\xa0',
                                            '\xbf', '\xc0', '\xc1', '\xc2', '\xdf', '\xe0', '\xe1',
                                            '\xed', '\xef', '\xf0', '\xf1', '\xf4', '\xf5', '\xff'};
    const std::vector<Kernel> kernels = supported_kernels();
    std::size_t place = 0;
    for (const char first : edges) {
        for (const char second : edges) {
            for (const char third : edges) {
                for (const char fourth : {'a', '\x80', '\xbf', '\xc2'}) {
                    std::string input(200, 'a');
                    input.replace(59 + place++ % 7, 4, {first, second, third, fourth});
                    for (const Kernel kernel : kernels)
                        ASSERT_EQ(check_encodings(kernel, input), "") << testing::PrintToString(input);
                }
            }
        }
    }
}

TEST(Verify, AgreesWithTheModelOnDamagedText) {
    for (unsigned seed = 0; seed < 5000; ++seed) {
        ScanInputs inputs(seed);
        std::string input;
        for (std::size_t count = inputs.below(200); count > 0; --count) {
            input += inputs.pick(
                {"a", "\u0080", "\u07ff", "\u0800", "\ud7ff", "\ue000", "\U00010000", "\U0010ffff"});
            input.append(inputs.one_in(50) ? inputs.below(150) : 0, 'a');
        }
        if (!input.empty() && inputs.one_in(2))
            input[inputs.below(input.size())] = static_cast<char>(inputs.below(256));
        input.resize(input.size() - std::min(input.size(), inputs.below(3)));
        for (const Kernel kernel : supported_kernels())
            ASSERT_EQ(check_encodings(kernel, input), "") << "seed " << seed;
    }
}

} // namespace
} // namespace parallel_copy
