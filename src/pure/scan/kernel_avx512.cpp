// The kernel for x86-64 with AVX-512 up to VBMI2: Ice Lake, Zen 4 and later. Earlier CPUs with AVX-512 cannot
// compress bytes, and lower their clock for wide vectors, so they use AVX2.
#ifdef __x86_64__

#include "pure/scan/kernels/common.hpp"

#include <immintrin.h>

// Keep in step with kernel_supported().
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512bw,avx512vbmi2,bmi,bmi2,popcnt,pclmul"))),         \
                             apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx512bw,avx512vbmi2,bmi,bmi2,popcnt,pclmul")
#endif

#include "pure/scan/kernels/generic.hpp"

namespace parallel_copy {
namespace {

struct Avx512 {
    using Bytes [[gnu::vector_size(64)]] = std::uint8_t;

    class Block {
    public:
        explicit Block(const char* bytes) : bytes_(_mm512_loadu_si512(bytes)) {}

        void store(char* out) const { _mm512_storeu_si512(out, bytes_); }

        Mask equal(char byte) const {
            Mask mask = _mm512_cmpeq_epi8_mask(bytes_, _mm512_set1_epi8(byte));
            // Pins the mask to an ordinary register. Otherwise compilers move operands back into mask
            // registers to save an AND, which takes far longer.
            asm("" : "+r"(mask));
            return mask;
        }

        Mask nul_or_beyond_ascii() const { return _mm512_cmple_epi8_mask(bytes_, _mm512_setzero_si512()); }

    private:
        __m512i bytes_;
    };

    // A carry-less product with all ones adds every bit, modulo 2, to all those above it.
    static Mask prefix_xor(Mask bits) {
        return _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128(bits), _mm_set1_epi8(-1), 0));
    }

    // Compressing straight into memory is many times slower on Zen 4.
    static void pack_bytes(const char* bytes, Mask kept, char* out) {
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(kept, _mm512_loadu_si512(bytes)));
    }

    // An offset within the block and both flags fill exactly one byte. So make that byte for every position,
    // keep those of the separators, and widen them to entries.
    static void store_field_ends(std::size_t position, Mask separators, Mask row_ends, Mask escaped,
                                 FieldEnd* out) {
        __m512i entries = _mm512_loadu_si512(&shifted_offsets);
        entries = _mm512_mask_add_epi8(entries, row_ends, entries, _mm512_set1_epi8(FieldEnd::ends_row_bit));
        entries = _mm512_mask_add_epi8(entries, escaped, entries, _mm512_set1_epi8(FieldEnd::escaped_bit));
        entries = _mm512_maskz_compress_epi8(separators, entries);

        const __m512i base = _mm512_set1_epi32(static_cast<int>(position << FieldEnd::offset_shift));
        const int count = std::popcount(separators);
        store_sixteen<0>(entries, base, out);
        if (count > 16)
            store_sixteen<1>(entries, base, out);
        if (count > 32) {
            store_sixteen<2>(entries, base, out);
            store_sixteen<3>(entries, base, out);
        }
    }

    // Here and in look_up, the forms with a full mask spare GCC 12 a false warning about its own header.
    template <int quarter>
    static void store_sixteen(__m512i entries, __m512i base, FieldEnd* out) {
        const __m128i narrow = _mm512_maskz_extracti32x4_epi32(0xF, entries, quarter);
        _mm512_storeu_si512(out + 16 * quarter, base | _mm512_maskz_cvtepu8_epi32(0xFFFF, narrow));
    }

    static Bytes load(const char* bytes) { return Bytes(_mm512_loadu_si512(bytes)); }

    static Bytes look_up(const NibbleTable& table, Bytes indexes) {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&table));
        return Bytes(_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xFFFF, entries), __m512i(indexes)));
    }

    static Bytes saturating_minus(Bytes bytes, std::uint8_t amount) {
        return Bytes(_mm512_subs_epu8(__m512i(bytes), _mm512_set1_epi8(static_cast<char>(amount))));
    }

    static bool any(Bytes bytes) { return _mm512_test_epi8_mask(__m512i(bytes), __m512i(bytes)) != 0; }
};

} // namespace

constinit const KernelTable avx512_kernel = generic_kernel<Avx512>;

} // namespace parallel_copy

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif

#include "pure/base/no_server.hpp"
