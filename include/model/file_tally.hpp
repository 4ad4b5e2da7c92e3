// What became of the rows of each file of the input. Only the leader counts.
#pragma once

#include "model/line_number.hpp"
#include "server/memory.hpp"

namespace parallel_copy {

struct RowCounts {
    int64 read = 0;
    int64 stored = 0; // Or updated.
    int64 rejected = 0;

    int64 skipped() const { return read - stored - rejected; }
    void add(const RowCounts& more) {
        read += more.read;
        stored += more.stored;
        rejected += more.rejected;
    }
};

class FileTally {
public:
    // "line" is any of the file's.
    void add(uint64 line, const RowCounts& counts) {
        while (files_.size() <= file_of_line(line))
            files_.push({});
        files_[file_of_line(line)].add(counts);
    }

    // It ends with the last file that had a row.
    std::span<const RowCounts> files() const { return files_.span(); }

    bool is_kept = false; // For each file, and not only in sum.

private:
    Array<RowCounts> files_;
};

} // namespace parallel_copy
