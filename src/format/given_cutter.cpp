#include "format/given_cutter.hpp"

#include "format/json/json_errors.hpp"
#include "format/text/stray_quotes.hpp"
#include "pure/scan/binary_splitter.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/sieve.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/errors.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

void raise_no_row() {
    raise_bad_format("the mended row is empty, or is a line that the load skips");
}

Cutter::Step GivenCutter::next(Chunk& chunk, bool /*hand_over*/) {
    while (!ring_is_taken_ && given_.taken < given_.rows.size()) {
        CHECK_FOR_INTERRUPTS();
        GivenRow& row = given_.rows[given_.taken];
        uint64 lines = 1;
        if (ErrorData* error = row.reject ? nullptr : catch_data_error([&] { lines = frame(row.text); }))
            given_.note_reject(row, reject_for(*error));
        // A row is known by its last line, and its errors are known by any of its lines.
        const uint64 line = std::max(row.line, lines);
        if (line - lines < last_line_)
            break;
        last_line_ = row.line = line;
        given_.taken++;
        if (row.reject)
            continue;

        chunk = {.number = chunk_number_++,
                 .line_before = line - lines,
                 .size = bytes_.size(),
                 .json_start = {.layout = json::Layout::stream, .line = line, .last_row = line - 1},
                 .rows = 1,
                 .encoding = GetDatabaseEncoding(),
                 .line_end = LineEnd::any,
                 .has_stray_quotes = plan_.dialect.keeps_stray_quotes};
        store(chunk);
        return Step::chunk_ready;
    }
    return ring_is_taken_ ? Step::ring_full : Step::input_ended;
}

void GivenCutter::store(Chunk& chunk) {
    ring_is_taken_ = true;
    chunk.in_file = bytes_.size() > chunks_.ring().size();
    if (!chunk.in_file) {
        std::ranges::copy(bytes_, chunks_.ring().data());
        return;
    }
    SharedFile file = chunks_.create_large_row(chunk.number);
    file.append(bytes_.span());
    file.close();
}

uint64 GivenCutter::frame(std::string_view text) {
    bytes_.clear();
    bytes_.reserve(text.size() + 1 + input_padding);
    bytes_.append(text);
    if (plan_.dialect.format == FormatId::binary) {
        const Cut cut = BinarySplitter(BinarySplitter::any_count).cut(bytes_.data(), text.size(), true, 1);
        if (cut.status != CutStatus::row_limit || cut.rows_end != text.size())
            raise_bad_format("the mended bytes are not one whole row");
        return 1;
    }
    bytes_.push('\n');
    if (plan_.dialect.format != FormatId::json)
        return frame_lines(text);
    const std::size_t end = text.find_last_not_of(" \t\r\n") + 1;
    check_json_row({json::skip_spaces(bytes_.data(), bytes_.data() + end), bytes_.data() + end},
                   !plan_.whole_documents);
    return 1;
}

uint64 GivenCutter::frame_lines(std::string_view text) {
    const Dialect& dialect = plan_.dialect;
    if (dialect.is_comment(text) ||
        (plan_.tolerance.skip_blank_lines && dialect.is_blank(text.substr(0, text.find_first_of("\r\n")))))
        raise_no_row();

    scanned_.clear();
    scanned_.reserve(bytes_.size() + input_padding);
    scanned_.append(bytes_.span());
    if (Sieve sieve(dialect, plan_.kernel); Sieve::is_needed(dialect)) {
        sieve.sift(scanned_.span(), true, [&](std::size_t offset) { scanned_[offset] = hidden_byte; });
        if (sieve.is_malformed())
            raise_text_after_quote();
    }
    RowSplitter splitter(dialect, plan_.kernel);
    const Cut cut = splitter.cut(scanned_.data(), scanned_.size(), false, 1);
    if (cut.status == CutStatus::more)
        raise_bad_format(dialect.format == FormatId::csv ? "the mended row has a quote that is not closed"
                                                         : "the mended row ends in a backslash");
    if (cut.status != CutStatus::row_limit)
        raise_bad_format("the mended row has an end-of-copy marker");
    // The text may have brought a line end of its own.
    if (cut.rows_end < text.size())
        raise_bad_format("the mended text is more than one row");
    bytes_.resize(cut.rows_end);
    return splitter.completed_line();
}

} // namespace parallel_copy
