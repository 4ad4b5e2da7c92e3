#include "rows/row_texts.hpp"

#include "rows/error_position.hpp"

namespace parallel_copy {
namespace {

// Each row is its line number, one byte for its size, and its text.
constexpr std::size_t head_size = sizeof(uint64) + 1;
constexpr std::size_t buffer_size = std::size_t{256} * 1024;

} // namespace

void RowTextWriter::add(uint64 line, std::string_view text) {
    static_assert(shown_value_bytes <= INT8_MAX);
    text = text.substr(0, shown_value_bytes);
    buffer_.append(bytes_of(line));
    buffer_.push(static_cast<char>(text.size()));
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

std::optional<std::string_view> find_row_text(const Exchange& exchange, int process, uint64 line) {
    SharedFile file = SharedFile::open(exchange, FileKind::row_texts, process);
    std::span<char> buffer = make_span<char>(buffer_size);
    std::optional<std::string_view> found;
    for (uint64 offset = 0; !found && offset < file.size();) {
        std::span<char> rest = buffer.first(std::min<uint64>(buffer.size(), file.size() - offset));
        file.read(offset, rest);
        while (!found && rest.size() >= head_size && rest.size() >= head_size + rest[head_size - 1]) {
            std::string_view text(rest.data() + head_size, rest[head_size - 1]);
            if (std::memcmp(rest.data(), &line, sizeof(line)) == 0)
                found = text;
            rest = rest.subspan(head_size + text.size());
            offset += head_size + text.size();
        }
    }
    file.close();
    if (!found)
        pfree(buffer.data());
    return found;
}

} // namespace parallel_copy
