// Sorted runs of index entries in temporary files. Each process has one file of runs and one that lists them.
// An entry is its prefix, its line number if the index is unique, and its tuple. After a run come its marks:
// the offsets of entries at even distances, by which it can be searched.
#pragma once

#include "store/index/key_order.hpp"
#include "store/index/shared_keys.hpp"

namespace parallel_copy {

struct Run {
    uint32 index; // In the plan.
    uint32 process;
    uint64 offset;
    uint64 size;
    uint64 keys = 0; // Of a whole run.
};

// The first entry after each multiple of this many bytes is marked. A run's last mark may be its end.
inline constexpr uint64 mark_distance = uint64{32} * 1024;

// Room for two of the largest entries.
inline constexpr std::size_t min_run_buffer = std::size_t{2} * BLCKSZ;

inline std::size_t line_number_size(const KeyOrder& order) {
    return order.is_unique() ? sizeof(uint64) : 0;
}

// A key's line number, if it has one, and its tuple.
inline std::span<const char> record_of(const SortKey& key, const KeyOrder& order) {
    std::size_t before = line_number_size(order);
    return {reinterpret_cast<const char*>(key.tuple) - before, before + IndexTupleSize(key.tuple)};
}

inline void append_entry(Array<char>& entries, const SortKey& key, const KeyOrder& order) {
    entries.append(bytes_of(key.prefix));
    entries.append(record_of(key, order));
}

inline SortKey copy_key(const SortKey& key, const KeyOrder& order, Arena& memory) {
    std::span<const char> record = record_of(key, order);
    char* copy = memory.allocate(record.size());
    std::memcpy(copy, record.data(), record.size());
    return {key.prefix, reinterpret_cast<IndexTuple>(copy + line_number_size(order))};
}

class RunWriter {
public:
    RunWriter(const SharedKeys& shared, int process) : shared_(shared), process_(process) {}

    void write(uint32 index, std::span<const SortKey> keys, const KeyOrder& order);
    // Makes the runs available to other processes.
    void close();

private:
    void flush();

    const SharedKeys& shared_;
    uint32 process_;
    SharedFile file_;
    Array<char> buffer_;
    Array<Run> runs_;
    Array<uint64> marks_;
};

class RunReader {
public:
    RunReader(const SharedFile& file, const Run& run, const KeyOrder& order, std::size_t buffer_size);

    void close() const { pfree(buffer_.data()); }

    // Moves to the next entry, if any. The one before it is gone.
    bool advance();
    const SortKey& key() const { return key_; }
    // In the file, of the entry, or of the run's end if advance() has found no more.
    uint64 offset() const { return unread_ - (filled_ - current_); }
    // Moves to what was at such an offset, and returns as advance() did.
    bool return_to(uint64 offset);

private:
    void refill();

    SortKey key_{};
    const SharedFile& file_;
    uint64 unread_; // In the file.
    uint64 end_;
    std::size_t head_size_;
    std::span<char> buffer_;
    std::size_t current_ = 0;
    std::size_t next_ = 0;
    std::size_t filled_ = 0;
};

// The runs of all processes of the round.
Array<Run> list_runs(const SharedKeys& shared);
// Opens those of "files", by process, that the runs need and that are not open yet.
void open_run_files(const SharedKeys& shared, std::span<const Run> runs, std::span<SharedFile> files);
void remove_runs(const SharedKeys& shared);

// As many as half of a process's memory can give a buffer each.
inline std::size_t most_runs_in_a_merge(const SharedKeys& shared) {
    return shared.memory_share() / 2 / min_run_buffer;
}

// Another pass over the runs is far faster than another round, which goes through the indexes again. But it
// takes more room in temporary files, so a limit on those rules it out.
bool runs_may_be_combined();

bool runs_fill_a_round(const SharedKeys& shared);

} // namespace parallel_copy
