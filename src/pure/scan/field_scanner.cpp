// Stock COPY first finds a row and then splits it, with two sets of rules. One pass can do both because they
// agree on which bytes are quoted or escaped, in all dialects but those of needs_bytewise_scan().
#include "pure/scan/field_scanner.hpp"

#include "pure/base/digits.hpp"
#include "pure/scan/cut.hpp"
#include "pure/scan/kernels/escapes.hpp"
#include "pure/scan/kernels/table.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

// The text format allows the delimiters "A" to "F", and these do not delimit as digits of a hex escape.
bool needs_bytewise_scan(const Dialect& dialect) {
    return quotes_with_line_end(dialect) ||
           (dialect.format == FormatId::text && digit_value(dialect.delimiter) < 16);
}

std::size_t past_terminator(const FieldCursor& cursor, std::size_t offset) {
    const bool crlf = cursor.line_end == LineEnd::any && offset + 1 < cursor.size &&
                      cursor.data[offset] == '\r' && cursor.data[offset + 1] == '\n';
    return offset + terminator_size(crlf ? LineEnd::crlf : cursor.line_end);
}

// Consumes a byte, or an escape sequence of the text format. Returns whether the byte could be a separator.
bool consume(const Dialect& dialect, FieldCursor& cursor) {
    const char byte = cursor.data[cursor.position++];
    if (dialect.format == FormatId::csv) {
        cursor.quotes.advance(byte, dialect);
        // A closing quote may be the terminator, but then the field holds the opening one.
        cursor.field_escaped |= byte == dialect.quote;
        return !cursor.quotes.in_quotes;
    }
    if (byte != '\\')
        return true;
    cursor.field_escaped = true;
    if (cursor.position < cursor.size)
        cursor.position += decode_escape(cursor.data + cursor.position, cursor.size - cursor.position).size;
    return false;
}

std::size_t find_fields_bytewise(const Dialect& dialect, FieldCursor& cursor, FieldEnd* out,
                                 std::size_t capacity) {
    std::size_t count = 0;
    while (cursor.position < cursor.size && count < capacity) {
        const std::size_t offset = cursor.position;
        const char byte = cursor.data[offset];
        const bool ends_row = byte == '\n' || byte == '\r';
        if (!consume(dialect, cursor) || (!ends_row && byte != dialect.delimiter))
            continue;
        out[count++] = FieldEnd::at(offset, ends_row, cursor.field_escaped);
        cursor.field_escaped = false;
        if (ends_row)
            cursor.position = past_terminator(cursor, offset);
    }
    return count;
}

} // namespace

std::size_t FieldScanner::next(FieldEnd* out, std::size_t capacity) {
    for (;;) {
        const std::size_t count = find_ends(out, capacity);
        if (count == 0 || dialect_.long_delimiter.empty())
            return count;
        if (const std::size_t kept = keep_whole_delimiters(out, count))
            return kept;
    }
}

// The kernels look for the first byte alone.
std::size_t FieldScanner::keep_whole_delimiters(FieldEnd* ends, std::size_t count) {
    using digits::load;
    const std::size_t size = dialect_.long_delimiter.size();
    std::array<char, Token::capacity> bytes{};
    dialect_.long_delimiter.view().copy(bytes.data(), size);
    const std::size_t low_size = std::min(size, digits::word_size);
    const std::uint64_t low_mask = digits::keep_first(~0ULL, low_size);
    const std::uint64_t high_mask = digits::keep_first(~0ULL, size - low_size);
    const auto low = load<std::uint64_t>(bytes.data());
    const auto high = load<std::uint64_t>(bytes.data() + digits::word_size);

    const char* const data = cursor_.data;
    const std::size_t data_size = cursor_.size;
    std::size_t field_start = field_start_;
    std::uint32_t escaped = escaped_so_far_;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; i++) {
        const FieldEnd end{ends[i].bits | escaped};
        const std::size_t offset = end.offset();
        if (!end.ends_row()) {
            const std::uint64_t differences = ((load<std::uint64_t>(data + offset) & low_mask) ^ low) |
                                              ((load<std::uint64_t>(data + offset + 8) & high_mask) ^ high);
            if (offset < field_start || differences != 0 || offset + size > data_size) {
                escaped = end.bits & FieldEnd::escaped_bit;
                continue;
            }
            field_start = offset + size;
        }
        escaped = 0;
        ends[kept++] = end;
    }
    field_start_ = field_start;
    escaped_so_far_ = escaped;
    return kept;
}

std::size_t FieldScanner::find_ends(FieldEnd* out, std::size_t capacity) {
    // One entry is kept for the end of an unterminated row.
    std::size_t count = needs_bytewise_scan(dialect_)
                            ? find_fields_bytewise(dialect_, cursor_, out, capacity - 1)
                            : kernel_table(kernel_).find_fields(dialect_, cursor_, out, capacity - 1);
    if (count > 0) {
        const FieldEnd last = out[count - 1];
        row_open_ = !last.ends_row() || past_terminator(cursor_, last.offset()) < cursor_.size;
    }
    if (row_open_ && cursor_.position >= cursor_.size) {
        out[count++] = FieldEnd::at(cursor_.size, true, cursor_.field_escaped);
        row_open_ = false;
    }
    return count;
}

} // namespace parallel_copy
