// Stock COPY first finds a row and then splits it, with two sets of rules. One pass can do both because they
// agree on which bytes are quoted or escaped, in all dialects but those of needs_bytewise_scan().
#include "pure/scan/field_scanner.hpp"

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
