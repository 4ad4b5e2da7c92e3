// Whatever is decoded as jsonb must be valid, and mean what the model makes of it.
#include "unit/decode_json_model.hpp"

#include <cstdlib>

// The input is a byte to pad with, and then a document, which is also put between brackets and braces.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy::json_model;
    if (size < 1)
        return 0;
    const std::string input(reinterpret_cast<const char*>(data), size);
    for (const std::string& text :
         {input.substr(1), '[' + input.substr(1) + ']', '{' + input.substr(1) + '}'}) {
        const Description decoded = describe_decoded(text, input.substr(0, 1));
        if (decoded && decoded != TextReader::describe(text))
            std::abort();
    }
    return 0;
}
