// Index errors and conflicts are met after the row has left the ring. Where stock COPY would quote the row,
// or it may be rejected, each process keeps the text of its rows in a temporary file.
#pragma once

#include "exchange/shared_file.hpp"
#include "model/error_position.hpp"
#include "model/reject.hpp"

namespace parallel_copy {

// Finds rows in one process's file, which may grow. A result lasts until the next call.
class RowTextCursor {
public:
    std::optional<RowText> find(const SharedFile& file, uint64 line);
    // Makes it ready for another file.
    void reset();

private:
    struct Landmark {
        uint64 line;
        uint64 offset;
    };

    void approach(uint64 line);
    const char* bytes_at(const SharedFile& file, std::size_t size);

    uint64 offset_ = 0; // Of the next row.
    uint64 last_line_ = 0;
    Array<Landmark> landmarks_; // Some of the rows that were passed, to go back to.
    uint64 buffer_offset_ = 0;
    Array<char> buffer_;
};

class RowTextWriter final : public RowFinder {
public:
    // Unless it "keeps_whole" rows, it keeps what an error shows of them.
    RowTextWriter(SharedFileSet* files, int process, bool keeps_whole)
        : files_(files), keeps_whole_(keeps_whole), process_(process) {}

    void add(uint64 line, RowText row);
    std::optional<std::string_view> find_row(uint64 line) override;
    // Makes all rows so far available to a reader.
    void flush();
    // The next round starts a new file.
    void close();

private:
    SharedFileSet* files_;
    bool keeps_whole_;
    int process_;
    SharedFile file_;
    Array<char> buffer_;
    RowTextCursor cursor_;
};

// Reads the files of all processes. A result lasts until the next call.
class RowTextReader final : public RowFinder {
public:
    RowTextReader(SharedFileSet* files, int process_count);

    std::optional<RowText> find(uint64 line);
    std::optional<std::string_view> find_row(uint64 line) override;
    // Opens the files, which would otherwise happen within whatever subtransaction first needs them.
    void open();
    void close();

private:
    struct Part {
        SharedFile file;
        RowTextCursor cursor;
    };

    SharedFileSet* files_;
    Array<Part> parts_;
};

} // namespace parallel_copy
