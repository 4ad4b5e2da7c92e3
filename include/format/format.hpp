// The formats of input. To add one, give it a folder here and a row in the table in format.cpp.
#pragma once

#include "format/cutter.hpp"
#include "format/new_columns.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

struct Format {
    std::string_view name;
    FormatId id;
    FormatTraits traits;
    Cutter* (*make_cutter)(const CutterContext& context);
    MakeReader make_reader;
    // For "create_table". Null if the format shows no types.
    std::span<const NewColumn> (*survey)(const SurveyContext& context) = nullptr;
    // Null for the formats that the server has. The others name their fields, and this replaces the plan's
    // fields, which are the columns that may be loaded, by those of the input.
    void (*map_fields)(Input& input, Relation target, InputPlan& plan) = nullptr;
    // For a format whose readers have no text of a row. The finder makes one for each row that is rejected.
    RowFinder* (*make_row_finder)(const InputPlan& plan) = nullptr;

    bool is_own() const { return map_fields != nullptr; }
};

const Format& format_of(const InputPlan& input);
// For a name that is not listed it returns the default, and the server's check of the options refuses it.
const Format& format_named(std::string_view name);

} // namespace parallel_copy
