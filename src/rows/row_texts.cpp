#include "rows/row_texts.hpp"

namespace parallel_copy {
namespace {

// Before each row's text.
struct [[gnu::packed]] Head {
    uint64 line;
    uint32 size;
};

constexpr std::size_t buffer_size = std::size_t{256} * 1024;

} // namespace

void RowTextWriter::add(uint64 line, std::string_view text) {
    if (!exchange_.plan.rejects_rows)
        text = text.substr(0, shown_value_bytes);
    buffer_.append(bytes_of(Head{line, static_cast<uint32>(text.size())}));
    if (unlikely(text.size() >= buffer_size)) {
        flush();
        file_.append(text);
        return;
    }
    buffer_.append(text);
    if (buffer_.size() >= buffer_size)
        flush();
}

void RowTextWriter::flush() {
    if (!file_.is_open())
        file_ = SharedFile::create(exchange_, FileKind::row_texts, process_);
    file_.append(buffer_.span());
    buffer_.clear();
}

RowTextReader::RowTextReader(const Exchange& exchange, int first_process, int process_count)
    : exchange_(exchange) {
    for (int i = 0; i < process_count; i++)
        cursors_.push({first_process + i, {}, 0, 0, {}});
}

void RowTextReader::open() {
    for (Cursor& cursor : cursors_) {
        if (!cursor.file.is_open())
            cursor.file = SharedFile::open(exchange_, FileKind::row_texts, cursor.process);
    }
}

void RowTextReader::close() {
    for (Cursor& cursor : cursors_) {
        cursor.file.close();
        cursor.buffer.release();
    }
}

const char* RowTextReader::bytes_at(Cursor& cursor, std::size_t size) {
    if (cursor.offset < cursor.buffer_offset ||
        cursor.offset + size > cursor.buffer_offset + cursor.buffer.size()) {
        cursor.buffer_offset = cursor.offset;
        cursor.buffer.resize(
            std::max<uint64>(size, std::min<uint64>(buffer_size, cursor.file.size() - cursor.offset)));
        cursor.file.read(cursor.offset, cursor.buffer.span());
    }
    return cursor.buffer.data() + (cursor.offset - cursor.buffer_offset);
}

std::optional<std::string_view> RowTextReader::advance(Cursor& cursor, uint64 line) {
    while (cursor.offset < cursor.file.size()) {
        Head head{};
        std::memcpy(&head, bytes_at(cursor, sizeof(head)), sizeof(head));
        if (head.line == line)
            return std::string_view(bytes_at(cursor, sizeof(head) + head.size) + sizeof(head), head.size);
        if (head.line > line)
            break;
        cursor.offset += sizeof(head) + head.size;
    }
    return std::nullopt;
}

std::optional<std::string_view> RowTextReader::find_row(uint64 line) {
    open();
    if (line < std::exchange(last_line_, line)) {
        for (Cursor& cursor : cursors_)
            cursor.offset = 0;
    }
    for (Cursor& cursor : cursors_) {
        if (std::optional<std::string_view> text = advance(cursor, line))
            return text;
    }
    return std::nullopt;
}

} // namespace parallel_copy
