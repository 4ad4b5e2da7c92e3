// The work is done in pure/scan/kernels/check_encoding.hpp.
#include "pure/scan/verify.hpp"

#include "pure/scan/kernels/table.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {

std::size_t valid_ascii_prefix(const char* data, std::size_t size, Kernel kernel) {
    return kernel_table(kernel).valid_ascii_prefix(data, size);
}

std::size_t valid_utf8_prefix(const char* data, std::size_t size, Kernel kernel) {
    return kernel_table(kernel).valid_utf8_prefix(data, size);
}

} // namespace parallel_copy
