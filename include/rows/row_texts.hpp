// Index errors and conflicts are met after the row has left the ring. Where stock COPY would quote the row,
// or it may be rejected, each process keeps the text of its rows in a temporary file.
#pragma once

#include "exchange/shared_file.hpp"
#include "rows/error_position.hpp"

namespace parallel_copy {

class RowTextWriter {
public:
    RowTextWriter(const Exchange& exchange, int process) : exchange_(exchange), process_(process) {}

    // Keeps only what an error shows of the row, unless rows may be rejected.
    void add(uint64 line, std::string_view text);
    // Makes all rows so far available to a reader.
    void flush();
    // The next round starts a new file.
    void close() { file_.close(); }

private:
    const Exchange& exchange_;
    int process_;
    SharedFile file_;
    Array<char> buffer_;
};

// Fast for ascending lines. A result lasts until the next call.
class RowTextReader final : public RowFinder {
public:
    RowTextReader(const Exchange& exchange, int first_process, int process_count);

    std::optional<std::string_view> find_row(uint64 line) override;
    // Opens the files, which would otherwise happen within whatever subtransaction first needs them.
    void open();
    void close();

private:
    struct Cursor {
        int process;
        SharedFile file;
        uint64 offset; // Of the next row.
        uint64 buffer_offset;
        Array<char> buffer;
    };

    static const char* bytes_at(Cursor& cursor, std::size_t size);
    static std::optional<std::string_view> advance(Cursor& cursor, uint64 line);

    const Exchange& exchange_;
    Array<Cursor> cursors_;
    uint64 last_line_ = 0;
};

} // namespace parallel_copy
