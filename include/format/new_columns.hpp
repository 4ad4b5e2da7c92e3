// The columns that a table needs to hold the input, for "create_table".
#pragma once

#include "model/input_plan.hpp"
#include "pure/infer/value_type.hpp"
#include "pure/sniff/detect.hpp"
#include "source/input.hpp"

namespace parallel_copy {

struct NewColumn {
    const char* name; // Of any length. Empty if the input gives none.
    Oid type;
    int32 typmod = -1;
};

struct SurveyContext {
    Input& input; // At its start. A survey may read all of it.
    const InputPlan& plan;
    const ReadingOptions& given;
    bool detects_dialect;
    std::size_t listed_columns;
};

// The columns of all files so far.
class NewColumns {
public:
    // The number of the column for each name of one file, whatever its letter case. Others are added.
    std::span<const std::size_t> find_or_add(std::span<const std::string_view> names);
    std::size_t add(std::string_view name);

    std::span<NewColumn> all() const { return columns_.span(); }

private:
    Array<NewColumn> columns_;
    MemoryContext memory_ = CurrentMemoryContext;
};

Oid type_for(infer::Type type);
infer::Conventions conventions_of(const SurveyContext& context);

} // namespace parallel_copy
