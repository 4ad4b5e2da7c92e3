#include "settle/record_log.hpp"

#include "server/bypass/data_errors.hpp"

namespace parallel_copy {
namespace {

void seek(BufFile* file, int segment, off_t offset) {
    if (BufFileSeek(file, segment, offset, SEEK_SET) != 0)
        raise_storage_error("could not seek in temporary file");
}

// Returns false at the end.
bool read_record(BufFile* file, void* bytes, std::size_t size) {
    std::size_t count = BufFileRead(file, bytes, size);
    if (count != size && count != 0)
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("temporary file ends within a record"));
    return count == size;
}

} // namespace

ByteLog::Preview::Preview(BufFile* file) : file_(file) {
    if (file_ == nullptr)
        return;
    BufFileTell(file_, &end_segment_, &end_offset_);
    seek(file_, 0, 0);
}

bool ByteLog::Preview::read(void* bytes, std::size_t size) const {
    return file_ != nullptr && read_record(file_, bytes, size);
}

void ByteLog::Preview::close() const {
    if (file_ != nullptr)
        seek(file_, end_segment_, end_offset_);
}

void ByteLog::append(std::span<const char> bytes) {
    Assert(!reading_);
    // The file allocates as it grows.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    if (file_ == nullptr)
        file_ = BufFileCreateTemp(false);
    BufFileWrite(file_, const_cast<char*>(bytes.data()), bytes.size());
    MemoryContextSwitchTo(outer);
}

bool ByteLog::read(void* bytes, std::size_t size) {
    if (file_ == nullptr)
        return false;
    if (!std::exchange(reading_, true))
        seek(file_, 0, 0);
    if (read_record(file_, bytes, size))
        return true;
    discard();
    return false;
}

void ByteLog::discard() {
    if (file_ != nullptr)
        BufFileClose(std::exchange(file_, nullptr));
    reading_ = false;
}

void ByteLog::read_tuple(std::size_t size, MemoryContext memory, TupleTableSlot* slot) {
    auto* tuple = static_cast<HeapTuple>(MemoryContextAllocZero(memory, HEAPTUPLESIZE));
    tuple->t_len = size;
    tuple->t_data = static_cast<HeapTupleHeader>(MemoryContextAlloc(memory, size));
    if (!read(tuple->t_data, size))
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("temporary file ends within a record"));
    ExecForceStoreHeapTuple(tuple, slot, false);
}

RowAddress RowLog::next() {
    if (rows_.count == 0 && !log_.read(&rows_, sizeof(rows_)))
        return {};
    RowAddress address{rows_.first_line++, rows_.leaf};
    ItemPointerSet(&address.row, rows_.block, rows_.first_offset);
    rows_.first_offset++;
    rows_.count--;
    return address;
}

} // namespace parallel_copy
