// One file of the input, open for the pure reader.
#pragma once

#include "source/stored_files.hpp"

#include "pure/parquet/footer.hpp"

namespace parallel_copy::parquet {

class ParquetFile final : public Host {
public:
    // It has a memory context of its own within "parent". "name" is for errors, and may be null.
    static ParquetFile* open(const StoredFile& file, std::span<const char> paths, const char* name,
                             Extent extent, MemoryContext parent = CurrentMemoryContext);
    static ParquetFile* open(const InputPlan& plan, std::size_t number, Extent extent, MemoryContext parent);
    void close() { MemoryContextDelete(memory_); }

    MemoryContext memory() const { return memory_; }
    const Footer& footer() const { return footer_; }
    const Schema& schema() const { return footer_.schema; }
    // It lasts until the next call.
    const RowGroup& row_group_at(uint64 offset);

    // Takes the result of a function of the pure reader.
    void check(bool is_good) const {
        if (unlikely(!is_good))
            raise(fault());
    }
    [[noreturn]] void raise(const Fault& fault) const;

    void read(uint64_t offset, std::span<char> bytes) override { reader_.read(offset, bytes); }
    void* allocate(std::size_t size) override { return MemoryContextAllocHuge(memory_, size); }
    void release(void* memory) override { pfree(memory); }
    void allow_interrupt() override { CHECK_FOR_INTERRUPTS(); }

    ParquetFile(const StoredFile& file, std::span<const char> paths, const char* name)
        : Host(file.size), name_(name), reader_(file, paths) {}

private:
    MemoryContext memory_ = CurrentMemoryContext;
    const char* name_;
    StoredFileReader reader_;
    Footer footer_;
    RowGroup group_;
};

// Raises an error for text that is invalid, or that the database's encoding cannot hold.
std::string_view from_utf8(std::string_view text);

} // namespace parallel_copy::parquet
