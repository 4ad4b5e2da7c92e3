// Bytes that arrive over time, and can be looked at before they are read.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

class ByteStream {
public:
    static constexpr std::size_t usual_piece = std::size_t{128} * 1024;

    // Never waits for a writer: returns 0 if nothing is there yet, or at the end.
    std::size_t read(char* bytes, std::size_t size);
    // Returns 0 only at the end.
    std::size_t read_waiting(char* bytes, std::size_t size);
    bool at_end() const { return unread().empty() && is_exhausted(); }

    // Waits until "size" bytes are unread or no more will come, and takes up to "slack" more if they are
    // there.
    std::string_view peek(std::size_t size, std::size_t slack = usual_piece);
    std::string_view unread() const { return {ahead_.data + ahead_.cursor, ahead_.data + ahead_.len}; }
    // Adds up to "size" bytes to the unread ones, without waiting. Returns false if there were none.
    bool fetch_ahead(std::size_t size = usual_piece);
    void skip(std::size_t count) {
        ahead_.cursor += static_cast<int>(count);
        position_ += count;
    }
    // The number of bytes read or skipped.
    uint64 position() const { return position_; }

    // Whether no more bytes will be added to the unread ones.
    virtual bool is_exhausted() const = 0;
    // Whether the writer gave up, so that the end is no real one.
    virtual bool was_abandoned() const = 0;
    // Returns when there may be more to read.
    virtual void wait() const = 0;

protected:
    ByteStream() { initStringInfo(&ahead_); }
    ~ByteStream() = default;

    // As read(), for what follows the unread bytes.
    virtual std::size_t fetch(char* bytes, std::size_t size) = 0;

    StringInfoData ahead_;

private:
    uint64 position_ = 0;
};

// A stream that is computed from another.
class Filter : public ByteStream {
public:
    bool is_exhausted() const final { return exhausted_; }
    bool was_abandoned() const final { return input_.was_abandoned(); }
    void wait() const final { input_.wait(); }

protected:
    explicit Filter(ByteStream& input) : input_(input) {}
    ~Filter() = default;

    ByteStream& input_;
    bool exhausted_ = false;
};

} // namespace parallel_copy
