#include "store/index/runs.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t write_size = std::size_t{256} * 1024;

} // namespace

void RunWriter::write(uint32 index, std::span<const SortKey> keys, const KeyOrder& order) {
    uint64 start = file_.size() + buffer_.size();
    uint64 size = 0;
    marks_.clear();
    for (std::size_t i = 0; i < keys.size(); i++) {
        prefetch_ahead(keys, i);
        append_entry(buffer_, keys[i], order);
        size = file_.size() + buffer_.size() - start;
        if (size / mark_distance > marks_.size())
            marks_.push(start + size);
        if (buffer_.size() >= write_size)
            flush();
    }
    buffer_.append(bytes_of(marks_.span()));
    runs_.push({index, process_, start, size, keys.size()});
    shared_.count_run(keys.size());
}

void RunWriter::flush() {
    if (!file_.is_open())
        file_ = SharedFile::create(shared_.files(), FileKind::sorted_runs, process_);
    file_.append(buffer_.span());
    buffer_.clear();
}

void RunWriter::close() {
    if (!buffer_.empty())
        flush();
    file_.close();

    SharedFile list = SharedFile::create(shared_.files(), FileKind::run_list, process_);
    list.append(bytes_of(runs_.span()));
    list.close();
    runs_.release();
}

RunReader::RunReader(const SharedFile& file, const Run& run, const KeyOrder& order, std::size_t buffer_size)
    : file_(file), unread_(run.offset), end_(run.offset + run.size),
      head_size_(sizeof(SortKey::prefix) + line_number_size(order)) {
    std::size_t size = std::min<std::size_t>(buffer_size, run.size);
    buffer_ = {static_cast<char*>(palloc(size)), size};
}

bool RunReader::advance() {
    if (filled_ - next_ < min_run_buffer / 2 && unread_ < end_)
        refill();
    current_ = next_;
    if (next_ == filled_)
        return false;
    char* entry = buffer_.data() + next_;
    key_ = {*reinterpret_cast<uint64*>(entry), reinterpret_cast<IndexTuple>(entry + head_size_)};
    next_ += head_size_ + IndexTupleSize(key_.tuple);
    return true;
}

bool RunReader::return_to(uint64 offset) {
    unread_ = offset;
    next_ = filled_ = 0;
    return advance();
}

void RunReader::refill() {
    std::size_t kept = filled_ - next_;
    std::memmove(buffer_.data(), buffer_.data() + next_, kept);
    std::size_t size = std::min<uint64>(buffer_.size() - kept, end_ - unread_);
    file_.read(unread_, buffer_.subspan(kept, size));
    unread_ += size;
    next_ = 0;
    filled_ = kept + size;
}

Array<Run> list_runs(const SharedKeys& shared) {
    Array<Run> runs;
    for (int process = 0; process < shared.processes(); process++) {
        SharedFile list = SharedFile::open(shared.files(), FileKind::run_list, process);
        list.read(0, {reinterpret_cast<char*>(runs.extend(list.size() / sizeof(Run))), list.size()});
        list.close();
    }
    return runs;
}

void open_run_files(const SharedKeys& shared, std::span<const Run> runs, std::span<SharedFile> files) {
    for (const Run& run : runs) {
        if (!files[run.process].is_open())
            files[run.process] = SharedFile::open(shared.files(), FileKind::sorted_runs, run.process);
    }
}

void remove_runs(const SharedKeys& shared) {
    for (int process = 0; process < shared.processes(); process++) {
        SharedFile::remove(shared.files(), FileKind::sorted_runs, process);
        SharedFile::remove(shared.files(), FileKind::run_list, process);
    }
}

bool runs_may_be_combined() {
    return temp_file_limit < 0;
}

bool runs_fill_a_round(const SharedKeys& shared) {
    if (!runs_may_be_combined() && shared.spills() >= most_runs_in_a_merge(shared))
        return true;
    return shared.runs() * sizeof(Run) >= shared.memory_share() / 2;
}

} // namespace parallel_copy
