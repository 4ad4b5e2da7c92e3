// The formats of input. To add one, give it a folder here and a row in the table in format.cpp.
#pragma once

#include "format/cutter.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

struct Format {
    std::string_view name;
    FormatId id;
    FormatTraits traits;
    Cutter* (*make_cutter)(const CutterContext& context);
    MakeReader make_reader;
};

const Format& format_of(const InputPlan& input);
// For a name that is not listed it returns the default, and the server's check of the options refuses it.
const Format& format_named(std::string_view name);

} // namespace parallel_copy
