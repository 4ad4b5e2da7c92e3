// The kernel for any CPU: eight bytes at a time in ordinary registers.
#include "pure/scan/kernels/common.hpp"
#include "pure/scan/kernels/generic.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

struct Scalar {
    class Block {
    public:
        explicit Block(const char* bytes) { std::memcpy(words_.data(), bytes, block_size); }

        void store(char* out) const { std::memcpy(out, words_.data(), block_size); }

        Mask equal(char byte) const {
            const std::uint64_t pattern = ones * static_cast<unsigned char>(byte);
            return ~gather([pattern](std::uint64_t word) { return nonzero(word ^ pattern); });
        }

        Mask nul_or_beyond_ascii() const {
            return gather([](std::uint64_t word) { return word | ~nonzero(word); });
        }

    private:
        static constexpr std::uint64_t ones = 0x0101010101010101;

        // Sets the top bit of each byte that is not zero. Adding to seven bits cannot carry into a neighbour.
        static std::uint64_t nonzero(std::uint64_t word) {
            return ((word & ones * 0x7F) + ones * 0x7F) | word;
        }

        // Collects the top bit of each byte of test(word). The factor shifts that of byte i to bit 56 + i,
        // and no two of its products meet.
        template <class Test>
        Mask gather(Test test) const {
            Mask mask = 0;
#pragma GCC unroll 8
            for (std::size_t index = 0; index < 8; ++index) {
                const std::uint64_t word = std::endian::native == std::endian::big
                                               ? __builtin_bswap64(words_[index])
                                               : words_[index];
                mask |= ((test(word) & ones * 0x80) * 0x0002040810204081 >> 56) << 8 * index;
            }
            return mask;
        }

        std::array<std::uint64_t, 8> words_;
    };

    static Mask prefix_xor(Mask bits) {
        return prefix_xor_by_shifts(bits);
    }

    static void pack_bytes(const char* bytes, Mask kept, char* out) {
        for (; kept != 0; kept &= kept - 1)
            *out++ = bytes[std::countr_zero(kept)];
    }

    static bool has_utf8_fault(const char* block) {
        const auto* bytes = reinterpret_cast<const unsigned char*>(block);
        unsigned faults = 0;
        for (const auto* end = bytes + block_size; bytes != end; ++bytes) {
            const unsigned patterns = utf8_first_high[bytes[-1] >> 4] & utf8_first_low[bytes[-1] & 0x0F] &
                                      utf8_second_high[*bytes >> 4];
            const unsigned third_or_fourth = unsigned{bytes[-2] >= 0xE0} | unsigned{bytes[-3] >= 0xF0};
            faults |= (patterns ^ third_or_fourth * two_continuations_bit) | unsigned{*bytes == 0};
        }
        return faults != 0;
    }
};

} // namespace

constinit const KernelTable scalar_kernel = generic_kernel<Scalar>;

} // namespace parallel_copy
