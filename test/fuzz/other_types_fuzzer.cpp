// No result may depend on what follows the field, and an address must be what the C library reads.
#include "unit/decode_other_types.hpp"

#include <arpa/inet.h>
#include <cstdlib>

namespace {

using namespace parallel_copy;

auto all_results(const OtherField& field) {
    return std::array{field.elements(),
                      field.bare_elements(),
                      field.nested_elements(),
                      field.hex(),
                      field.address(),
                      field.date(FirstField::day),
                      field.timestamp(FirstField::month),
                      field.time(),
                      field.interval()};
}

bool agrees_with_library(const std::string& text, const std::string& decoded) {
    std::array<char, 16> bytes{};
    const bool is_version_6 = text.find(':') != std::string::npos;
    return inet_pton(is_version_6 ? AF_INET6 : AF_INET, text.substr(0, text.find('/')).c_str(),
                     bytes.data()) == 1 &&
           decoded.starts_with(std::string_view(bytes.data(), is_version_6 ? 16 : 4));
}

// Without quotes, an array is rectangular if it equals the one that its sizes describe, but for the elements.
bool has_described_shape(const std::string& text, const std::string& decoded) {
    if (decoded == OtherField::declined || text.find('"') != std::string::npos)
        return true;
    std::string described;
    for (std::size_t end = decoded.find_first_of("<-"); end > 0;) {
        end = decoded.rfind('[', end - 1);
        std::string list = described;
        for (int count = std::stoi(decoded.substr(end + 1)); count > 1; --count)
            list += ',' + described;
        described = '{' + list + '}';
    }
    std::string punctuation = text;
    std::erase_if(punctuation, [](char c) { return c != '{' && c != '}' && c != ','; });
    return punctuation == described;
}

} // namespace

// The input is four bytes to pad with, and then the field.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 4)
        return 0;
    const std::string input(reinterpret_cast<const char*>(data), size);
    const std::string text = input.substr(4);
    const OtherField field(text, input.substr(0, 4));
    if (all_results(field) != all_results(OtherField(text, "~")) || field.bare_elements() != text + ',' ||
        !has_described_shape(text, field.nested_elements()) ||
        (field.address() != OtherField::declined && !agrees_with_library(text, field.address())))
        std::abort();
    return 0;
}
