// The kernel for little-endian 64-bit ARM, where NEON is always present.
#if defined(__aarch64__) && defined(__AARCH64EL__)

#include "pure/scan/kernels/common.hpp"
#include "pure/scan/kernels/generic.hpp"

#include <arm_neon.h>

namespace parallel_copy {
namespace {

const std::uint8_t* unsigned_bytes(const char* bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes);
}

struct Neon {
    using Bytes = uint8x16_t;

    class Block {
    public:
        explicit Block(const char* bytes)
            : parts_{load(bytes), load(bytes + 16), load(bytes + 32), load(bytes + 48)} {}

        void store(char* out) const { std::memcpy(out, parts_, block_size); }

        Mask equal(char byte) const {
            return gather([pattern = vdupq_n_u8(byte)](Bytes part) { return vceqq_u8(part, pattern); });
        }

        Mask nul_or_beyond_ascii() const {
            return gather([](Bytes part) { return vclezq_s8(vreinterpretq_s8_u8(part)); });
        }

    private:
        // NEON cannot collect a bit of each byte. So leave each byte the bit that it will have in the mask,
        // and add neighbours three times.
        template <class Test>
        Mask gather(Test test) const {
            const Bytes bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
            const Bytes low = vpaddq_u8(test(parts_[0]) & bits, test(parts_[1]) & bits);
            const Bytes high = vpaddq_u8(test(parts_[2]) & bits, test(parts_[3]) & bits);
            const Bytes nibbles = vpaddq_u8(low, high);
            return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(nibbles, nibbles)), 0);
        }

        Bytes parts_[4];
    };

    // Carry-less multiplication is optional on ARM, and six shifted XORs are about as fast.
    static Mask prefix_xor(Mask bits) { return prefix_xor_by_shifts(bits); }

    static void pack_eight(const char* bytes, std::uint8_t kept, char* out) {
        const uint8x8_t packed =
            vtbl1_u8(vld1_u8(unsigned_bytes(bytes)), vld1_u8(packing_shuffles[kept].data()));
        vst1_u8(reinterpret_cast<std::uint8_t*>(out), packed);
    }

    static void pack_bytes(const char* bytes, Mask kept, char* out) {
        pack_by_eights<Neon>(bytes, kept, out);
    }

    static Bytes load(const char* bytes) { return vld1q_u8(unsigned_bytes(bytes)); }

    static Bytes look_up(const NibbleTable& table, Bytes indexes) {
        return vqtbl1q_u8(vld1q_u8(table.data()), indexes);
    }

    static Bytes saturating_minus(Bytes bytes, std::uint8_t amount) {
        return vqsubq_u8(bytes, vdupq_n_u8(amount));
    }

    static bool any(Bytes bytes) { return vmaxvq_u32(vreinterpretq_u32_u8(bytes)) != 0; }
};

} // namespace

constinit const KernelTable neon_kernel = generic_kernel<Neon>;

} // namespace parallel_copy

#endif

#include "pure/base/no_server.hpp"
