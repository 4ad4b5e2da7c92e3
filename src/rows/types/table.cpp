#include "rows/types/table.hpp"

namespace parallel_copy {

FastType fast_type_of(Oid type, int32 typmod, ValueForm form) {
#define PARALLEL_COPY_TRY(name)                                                                              \
    if (types::name::takes(type, typmod, form))                                                              \
        return FastType::name;
    PARALLEL_COPY_DECODERS(PARALLEL_COPY_TRY)
#undef PARALLEL_COPY_TRY
    return FastType::none;
}

std::size_t padding_of(FastType type, int32 typmod) {
    std::size_t padding = 0;
    with_decoder(type, [&]<class Decoder>(Decoder) {
        if constexpr (requires { Decoder::padding(typmod); })
            padding = Decoder::padding(typmod);
        return true;
    });
    return padding;
}

std::size_t scratch_overhead(FastType type, int32 typmod) {
    constexpr std::size_t header_or_whole_value = max_numeric_size + 16;
    return header_or_whole_value + padding_of(type, typmod);
}

} // namespace parallel_copy
