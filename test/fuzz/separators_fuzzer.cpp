// The vector path and the scalar one must both agree with the model, whatever follows the field.
#include "unit/decode_separators_model.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy::separators_model;
    if (size == 0)
        return 0;
    const std::string field(data + 1, data + size);
    for (const parallel_copy::Separators& separators : all_separators) {
        if (actual(field, separators, static_cast<char>(data[0])) != expected(field, separators))
            std::abort();
    }
    return 0;
}
