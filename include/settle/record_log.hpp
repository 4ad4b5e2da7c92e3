// Records that the leader writes once and then reads once, in a temporary file.
#pragma once

#include "exchange/messages.hpp"

extern "C" {
#include "storage/buffile.h"
}

namespace parallel_copy {

class ByteLog {
public:
    // Reads the log from its start, and leaves it as it was. Nothing else may use the log until close().
    class Preview {
    public:
        explicit Preview(BufFile* file);
        bool read(void* bytes, std::size_t size) const;
        void close() const;

    private:
        BufFile* file_;
        int end_segment_ = 0;
        off_t end_offset_ = 0;
    };

    Preview preview() const { return Preview(file_); }
    void append(std::span<const char> bytes);
    void append_tuple(HeapTuple tuple) { append({reinterpret_cast<char*>(tuple->t_data), tuple->t_len}); }
    // The first call ends the writing. Returns false at the end, after which the log is empty again.
    bool read(void* bytes, std::size_t size);
    // The slot may point into "memory".
    void read_tuple(std::size_t size, MemoryContext memory, TupleTableSlot* slot);
    // Empties it.
    void discard();

private:
    MemoryContext context_ = CurrentMemoryContext;
    BufFile* file_ = nullptr;
    bool reading_ = false;
};

// A stored row, or none.
struct RowAddress {
    static constexpr uint64 none = UINT64_MAX;

    uint64 line = none;
    uint32 leaf = 0;
    ItemPointerData row{};
};

// Where rows went, in the order of the input.
class RowLog {
public:
    void append(const StoredRows& rows) { log_.append(bytes_of(rows)); }
    RowAddress next();
    // Passes over the rest of the rows on the same page.
    void skip_page() { rows_.count = 0; }

private:
    ByteLog log_;
    StoredRows rows_{};
};

} // namespace parallel_copy
