#include "rows/row_texts.hpp"

namespace parallel_copy {
namespace {

// Before each row's text.
struct [[gnu::packed]] Head {
    uint64 line;
    uint64 offset;
    uint32 size;
};

constexpr std::size_t buffer_size = std::size_t{256} * 1024;

std::optional<std::string_view> text_of(std::optional<RowText> row) {
    return row ? std::optional(row->text) : std::nullopt;
}

} // namespace

const char* RowTextCursor::bytes_at(const SharedFile& file, std::size_t size) {
    if (offset_ < buffer_offset_ || offset_ + size > buffer_offset_ + buffer_.size()) {
        buffer_offset_ = offset_;
        buffer_.resize(std::max<uint64>(size, std::min<uint64>(buffer_size, file.size() - offset_)));
        file.read(offset_, buffer_.span());
    }
    return buffer_.data() + (offset_ - buffer_offset_);
}

void RowTextCursor::approach(uint64 line) {
    const Landmark* after = std::partition_point(landmarks_.begin(), landmarks_.end(),
                                                 [&](const Landmark& mark) { return mark.line <= line; });
    uint64 nearest = after == landmarks_.begin() ? 0 : after[-1].offset;
    offset_ = line < std::exchange(last_line_, line) ? nearest : std::max(offset_, nearest);
}

std::optional<RowText> RowTextCursor::find(const SharedFile& file, uint64 line) {
    approach(line);
    while (offset_ < file.size()) {
        Head head{};
        std::memcpy(&head, bytes_at(file, sizeof(head)), sizeof(head));
        if (landmarks_.empty() || offset_ >= landmarks_.back().offset + buffer_size)
            landmarks_.push({head.line, offset_});
        if (head.line == line)
            return RowText{{bytes_at(file, sizeof(head) + head.size) + sizeof(head), head.size}, head.offset};
        if (head.line > line)
            break;
        offset_ += sizeof(head) + head.size;
    }
    return std::nullopt;
}

void RowTextCursor::reset() {
    offset_ = last_line_ = buffer_offset_ = 0;
    landmarks_.release();
    buffer_.release();
}

void RowTextWriter::add(uint64 line, RowText row) {
    std::string_view text = keeps_whole_ ? row.text : row.text.substr(0, shown_value_bytes);
    buffer_.append(bytes_of(Head{line, row.offset, static_cast<uint32>(text.size())}));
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
        file_ = SharedFile::create(files_, FileKind::row_texts, process_);
    file_.append(buffer_.span());
    buffer_.clear();
}

std::optional<std::string_view> RowTextWriter::find_row(uint64 line) {
    flush();
    return text_of(cursor_.find(file_, line));
}

void RowTextWriter::close() {
    file_.close();
    cursor_.reset();
}

RowTextReader::RowTextReader(SharedFileSet* files, int process_count) : files_(files) {
    for (int i = 0; i < process_count; i++)
        parts_.push({});
}

void RowTextReader::open() {
    for (std::size_t process = 0; process < parts_.size(); process++) {
        if (!parts_[process].file.is_open())
            parts_[process].file = SharedFile::open(files_, FileKind::row_texts, process);
    }
}

void RowTextReader::close() {
    for (Part& part : parts_) {
        part.file.close();
        part.cursor.reset();
    }
}

std::optional<RowText> RowTextReader::find(uint64 line) {
    open();
    for (Part& part : parts_) {
        if (std::optional<RowText> row = part.cursor.find(part.file, line))
            return row;
    }
    return std::nullopt;
}

std::optional<std::string_view> RowTextReader::find_row(uint64 line) {
    return text_of(find(line));
}

} // namespace parallel_copy
