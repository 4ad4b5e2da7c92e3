// The work is done in scan/kernels/unescape_fields.hpp.
#include "scan/unescape.hpp"

#include "scan/kernels/table.hpp"

#include "pure_layer.hpp"

namespace parallel_copy {

Unescaped unquote_csv(const char* field, std::size_t size, char quote, char escape, char counted_break,
                      char* out, Kernel kernel) {
    return kernel_table(kernel).unquote_csv(field, size, quote, escape, counted_break, out);
}

Unescaped unescape_text(const char* field, std::size_t size, char* out, Kernel kernel) {
    return kernel_table(kernel).unescape_text(field, size, out);
}

} // namespace parallel_copy
