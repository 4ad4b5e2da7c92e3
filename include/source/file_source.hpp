// A file on the server, or the output of a program there.
#pragma once

#include "source/spool.hpp"

namespace parallel_copy {

class StreamSource : public Source {
public:
    pgsocket descriptor() const final { return fileno(file_); }
    bool is_exhausted() const final { return file_ended_; }

protected:
    explicit StreamSource(const char* name) : name_(name) {}
    ~StreamSource() = default;

    const char* name_;
    FILE* file_ = nullptr;
    bool file_ended_ = false;

private:
    std::size_t fetch_raw(char* bytes, std::size_t size) final;
};

// Tells whether two processes have opened the same file.
struct FileStamp {
    dev_t device = 0;
    ino_t inode = 0;
    off_t size = 0;
    time_t modified = 0;

    bool operator==(const FileStamp&) const = default;
};

class FileSource final : public StreamSource {
public:
    explicit FileSource(const char* name);
    explicit FileSource(const Spool& spool) : FileSource(spool.path()) { spool_ = &spool; }

    const char* description() const override;
    const char* file_name() const override { return name_; }
    const char* given_name() const override { return spool_ != nullptr ? nullptr : name_; }
    std::optional<uint64> size() const override { return size_; }
    bool came_from_client() const override { return spool_ != nullptr && spool_->came_from_client(); }
    void close() override;

    const FileStamp& stamp() const { return stamp_; }
    // For a regular file. It drops the unread bytes, and bytes_read() counts on from the offset.
    void seek(uint64 offset);

private:
    std::optional<uint64> size_;
    FileStamp stamp_;
    const Spool* spool_ = nullptr;
};

class ProgramSource final : public StreamSource {
public:
    explicit ProgramSource(const char* command);

    const char* description() const override;
    void close() override;
};

} // namespace parallel_copy
