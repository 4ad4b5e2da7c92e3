// A file on the server, or the output of a program there.
#pragma once

#include "source/source.hpp"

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

class FileSource final : public StreamSource {
public:
    explicit FileSource(const char* name);

    const char* description() const override;
    const char* file_name() const override { return name_; }
    std::optional<uint64> size() const override { return size_; }
    void close() override;

private:
    std::optional<uint64> size_;
};

class ProgramSource final : public StreamSource {
public:
    explicit ProgramSource(const char* command);

    const char* description() const override;
    void check_outcome() override { close(); }
    void close() override;
};

} // namespace parallel_copy
