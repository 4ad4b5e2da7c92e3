#include "format/parquet/parquet_file.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy::parquet {

ParquetFile* ParquetFile::open(const StoredFile& file, std::span<const char> paths, const char* name,
                               Extent extent, MemoryContext parent) {
    MemoryContext outer = MemoryContextSwitchTo(parent);
    MemoryContextSwitchTo(make_context("parallel_copy Parquet file"));
    auto* opened = make<ParquetFile>(file, paths, name);
    MemoryContextSwitchTo(outer);
    opened->check(read_footer(*opened, extent, opened->footer_));
    return opened;
}

ParquetFile* ParquetFile::open(const InputPlan& plan, std::size_t number, Extent extent,
                               MemoryContext parent) {
    return open(plan.stored_files[number], plan.stored_paths, plan.file_name_at(line_before_file(number)),
                extent, parent);
}

const RowGroup& ParquetFile::row_group_at(uint64 offset) {
    check(read_row_group(*this, footer_, offset, group_));
    return group_;
}

void ParquetFile::raise(const Fault& fault) const {
    const char* source = name_ != nullptr ? psprintf("file \"%s\"", name_) : "the input";
    const FaultKind kind = fault.kind;
    int code = ERRCODE_BAD_COPY_FILE_FORMAT;
    if (kind == FaultKind::encrypted || kind == FaultKind::unsupported)
        code = ERRCODE_FEATURE_NOT_SUPPORTED;
    else if (kind == FaultKind::too_large)
        code = ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    else if (kind == FaultKind::out_of_memory)
        code = ERRCODE_OUT_OF_MEMORY;
    ereport(ERROR, errcode(code),
            kind == FaultKind::not_parquet     ? errmsg("%s is not in the Parquet format", source)
            : kind == FaultKind::truncated     ? errmsg("Parquet data in %s is truncated", source)
            : kind == FaultKind::damaged       ? errmsg("Parquet data in %s is damaged", source)
            : kind == FaultKind::encrypted     ? errmsg("Parquet data in %s is encrypted", source)
            : kind == FaultKind::out_of_memory ? errmsg("out of memory")
                                               : errmsg("Parquet data in %s cannot be read", source),
            errdetail_internal("%s", fault.problem),
            kind == FaultKind::encrypted ? errhint("Write it without encryption.") : 0);
    pg_unreachable();
}

std::string_view from_utf8(std::string_view text) {
    const char* converted = pg_any_to_server(text.data(), static_cast<int>(text.size()), PG_UTF8);
    return converted == text.data() ? text : converted;
}

} // namespace parallel_copy::parquet
