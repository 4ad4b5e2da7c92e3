// Where stock COPY inserts row by row, an index error quotes the row. We meet such errors after the row has
// left the ring, so for those tables each process keeps the start of every row in a temporary file.
#pragma once

#include "exchange/shared_file.hpp"

namespace parallel_copy {

class RowTextWriter {
public:
    RowTextWriter(const Exchange& exchange, int process) : exchange_(exchange), process_(process) {}

    void add(uint64 line, std::string_view text);
    // Makes all rows so far available to find_row_text().
    void flush();
    void close() { file_.close(); }

private:
    const Exchange& exchange_;
    int process_;
    SharedFile file_;
    Array<char> buffer_;
};

// Reads whole files: this is for an error report.
std::optional<std::string_view> find_row_text(const Exchange& exchange, int process, uint64 line);

} // namespace parallel_copy
