// The work is done in pure/scan/kernels/unescape_fields.hpp.
#include "pure/scan/unescape.hpp"

#include "pure/scan/kernels/table.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {

Unescaped unquote_csv(const char* field, std::size_t size, char quote, char escape, char counted_break,
                      char* out, Kernel kernel) {
    const KernelTable& table = kernel_table(kernel);
    return (counted_break == any_break ? table.unquote_csv_any_break
                                       : table.unquote_csv)(field, size, quote, escape, counted_break, out);
}

Unescaped unescape_text(const char* field, std::size_t size, char* out, Kernel kernel) {
    return kernel_table(kernel).unescape_text(field, size, out);
}

std::uint32_t count_line_ends(std::string_view text) {
    const char* data = text.data();
    const std::size_t size = text.size();
    if (size == 0)
        return 0;
    const auto starts_line_end = [data](std::size_t at) {
        return (data[at] == '\r') | ((data[at] == '\n') & (data[at - 1] != '\r'));
    };
    std::uint32_t count = data[0] == '\r' || data[0] == '\n';
    std::size_t position = 1;
    // A fixed length and a narrow sum let the compiler use vectors.
    constexpr std::size_t stride = 32;
    for (; position + stride <= size; position += stride) {
        std::uint8_t in_stride = 0;
        for (std::size_t index = 0; index < stride; ++index)
            in_stride += starts_line_end(position + index);
        count += in_stride;
    }
    for (; position < size; ++position)
        count += starts_line_end(position);
    return count;
}

} // namespace parallel_copy
