// Finds the ends of rows, for a format whose chunks are bytes in the ring.
#pragma once

#include "format/cutter.hpp"
#include "pure/scan/cut.hpp"

namespace parallel_copy {

class Framer {
public:
    // Gets past what precedes the rows of the input's current file.
    virtual void begin_file() = 0;

    // Returns 0 if nothing is there yet, at the end, or at a fault.
    virtual std::size_t read(char* bytes, std::size_t size) = 0;
    virtual bool at_end() const = 0;
    virtual bool at_bad_bytes() const { return false; }
    virtual void raise_bad_bytes() const {}

    // The statuses other than more, row_limit and end_marker are faults of framing.
    virtual Cut cut(char* bytes, std::size_t size, bool at_eof, uint32 max_rows) = 0;
    virtual void raise_bad_framing(CutStatus status) const = 0;
    virtual uint64 completed_line() const = 0;
    virtual uint64 fault_line() const = 0;

    enum class AfterMarker : uint8 { more_rows, file_ends, rest_is_ignored, rest_is_a_fault };
    virtual AfterMarker after_marker() const = 0;
    virtual uint64 max_row_size() const { return UINT64_MAX; }
    // For what is too large for the ring.
    virtual void append_to(SharedFile& file, std::span<const char> bytes) { file.append(bytes); }

    // "unsent" bytes have been read, from the chunk's start on.
    virtual void describe(Chunk& /*chunk*/, uint64 /*unsent*/) {}
    // Takes a reader's Message::evidence.
    virtual void note(std::span<const char> /*evidence*/) {}
    virtual void report() const {}

protected:
    ~Framer() = default;
};

} // namespace parallel_copy
