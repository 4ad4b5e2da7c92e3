#include "format/text/text_framer.hpp"

#include "format/text/headers.hpp"
#include "format/text/original_bytes.hpp"
#include "server/errors.hpp"

namespace parallel_copy {

TextFramer::TextFramer(const CutterContext& context)
    : plan_(context.statement.input), input_(context.input), originals_(context.originals),
      text_(plan_.invalid_bytes, plan_.kernel, originals_), splitter_(plan_.dialect, plan_.kernel) {}

void TextFramer::begin_file() {
    InputFile& file = input_.file();
    skip_to_first_row(file, plan_);
    if (originals_ != nullptr)
        originals_->begin_file(file);
    text_.begin(file.content(), file.encoding());
    splitter_ = RowSplitter(plan_.dialect, plan_.kernel);
    splitter_.skip_lines(line_before_file(input_.file_number()) + file.lines_skipped());
}

void TextFramer::raise_bad_framing(CutStatus status) const {
    bool csv = plan_.dialect.format == FormatId::csv;
    switch (status) {
    case CutStatus::stray_cr:
        if (csv)
            raise_bad_format("unquoted carriage return found in data",
                             "Use quoted CSV field to represent carriage return.");
        raise_bad_format("literal carriage return found in data",
                         "Use \"\\r\" to represent carriage return.");
    case CutStatus::stray_lf:
        if (csv)
            raise_bad_format("unquoted newline found in data", "Use quoted CSV field to represent newline.");
        raise_bad_format("literal newline found in data", "Use \"\\n\" to represent newline.");
    case CutStatus::marker_not_alone:
        raise_bad_format("end-of-copy marker is not alone on its line");
    case CutStatus::marker_wrong_line_end:
        raise_bad_format("end-of-copy marker does not match previous newline style");
    default:
        raise_bad_format("end-of-copy marker corrupt");
    }
}

// Stock COPY drains the client while it is still on the marker's line.
uint64 TextFramer::fault_line() const {
    return input_.file().source().is_client() && splitter_.marker_ended_row() ? splitter_.completed_line()
                                                                              : splitter_.current_line();
}

Framer::AfterMarker TextFramer::after_marker() const {
    if (input_.file().source().is_client())
        return AfterMarker::rest_is_ignored;
    return splitter_.marker_ended_row() ? AfterMarker::more_rows : AfterMarker::file_ends;
}

void TextFramer::describe(Chunk& chunk, uint64 unsent) const {
    chunk.text_offset = text_.produced() - unsent;
    chunk.encoding = input_.file().encoding();
    chunk.line_end = splitter_.line_end();
}

void TextFramer::report() const {
    if (uint64 count = text_.replacements())
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " invalid byte sequence was replaced",
                                      UINT64_FORMAT " invalid byte sequences were replaced", count, count));
}

} // namespace parallel_copy
