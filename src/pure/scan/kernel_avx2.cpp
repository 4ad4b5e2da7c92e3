// The kernel for x86-64 with AVX2: Haswell, Zen and later.
#ifdef __x86_64__

#include "pure/scan/kernels/common.hpp"

#include <immintrin.h>

// Keep in step with kernel_supported().
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt,pclmul"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,bmi,bmi2,popcnt,pclmul")
#endif

#include "pure/scan/kernels/generic.hpp"

namespace parallel_copy {
namespace {

struct Avx2 {
    using Bytes [[gnu::vector_size(32)]] = std::uint8_t;

    class Block {
    public:
        explicit Block(const char* bytes) : low_(__m256i(load(bytes))), high_(__m256i(load(bytes + 32))) {}

        void store(char* out) const {
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), low_);
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + 32), high_);
        }

        Mask equal(char byte) const {
            const __m256i pattern = _mm256_set1_epi8(byte);
            return top_bits(_mm256_cmpeq_epi8(low_, pattern), _mm256_cmpeq_epi8(high_, pattern));
        }

        Mask nul_or_beyond_ascii() const {
            const __m256i one = _mm256_set1_epi8(1);
            return top_bits(_mm256_cmpgt_epi8(one, low_), _mm256_cmpgt_epi8(one, high_));
        }

    private:
        static Mask top_bits(__m256i low, __m256i high) {
            return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
                   static_cast<Mask>(_mm256_movemask_epi8(high)) << 32;
        }

        __m256i low_;
        __m256i high_;
    };

    // A carry-less product with all ones adds every bit, modulo 2, to all those above it.
    static Mask prefix_xor(Mask bits) {
        return _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128(bits), _mm_set1_epi8(-1), 0));
    }

    static void pack_eight(const char* bytes, std::uint8_t kept, char* out) {
        _mm_storeu_si64(out,
                        _mm_shuffle_epi8(_mm_loadu_si64(bytes), _mm_loadu_si64(&packing_shuffles[kept])));
    }

    static void pack_bytes(const char* bytes, Mask kept, char* out) {
        pack_by_eights<Avx2>(bytes, kept, out);
    }

    static Bytes load(const char* bytes) {
        return Bytes(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)));
    }

    static Bytes look_up(const NibbleTable& table, Bytes indexes) {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&table));
        return Bytes(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), __m256i(indexes)));
    }

    static Bytes saturating_minus(Bytes bytes, std::uint8_t amount) {
        return Bytes(_mm256_subs_epu8(__m256i(bytes), _mm256_set1_epi8(static_cast<char>(amount))));
    }

    static bool any(Bytes bytes) { return _mm256_testz_si256(__m256i(bytes), __m256i(bytes)) == 0; }
};

} // namespace

constinit const KernelTable avx2_kernel = generic_kernel<Avx2>;

} // namespace parallel_copy

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif

#include "pure/base/no_server.hpp"
