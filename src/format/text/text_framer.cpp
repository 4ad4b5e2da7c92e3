#include "format/text/text_framer.hpp"

#include "format/text/headers.hpp"
#include "format/text/original_bytes.hpp"
#include "format/text/stray_quotes.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

// DOS ends a file with it.
constexpr std::string_view end_of_file_mark = "\x1A";

// Whether the leader can find the rows of unconverted bytes, and needs their text for nothing else.
bool may_leave_conversion(const CutterContext& context) {
    const InputPlan& plan = context.statement.input;
    const Dialect& dialect = plan.dialect;
    const bool reads_text = context.originals != nullptr || plan.invalid_bytes != InvalidBytes::stop ||
                            plan.skip_footer > 0 || plan.needs_verifying() || Sieve::is_needed(dialect);
    const bool has_ascii_syntax = !IS_HIGHBIT_SET(dialect.delimiter | dialect.quote | dialect.escape);
    // The limit on a row applies to its text, and is checked only for rows that leave the ring.
    const bool ring_bounds_rows = ByteTable::room_for(context.chunks.ring().size()) < MaxAllocSize;
    return !reads_text && has_ascii_syntax && ring_bounds_rows;
}

} // namespace

TextFramer::TextFramer(const CutterContext& context)
    : plan_(context.statement.input), input_(context.input), originals_(context.originals),
      may_leave_conversion_(may_leave_conversion(context)),
      text_(plan_.invalid_bytes, plan_.kernel, originals_), splitter_(plan_.dialect, plan_.kernel),
      sieve_(plan_.dialect, plan_.kernel) {}

void TextFramer::begin_file() {
    InputFile& file = input_.file();
    skip_to_first_row(file, plan_);
    if (originals_ != nullptr)
        originals_->begin_file(file);
    text_.begin(file.content(), file.encoding());
    if (may_leave_conversion_)
        text_.leave_conversion();
    splitter_ = RowSplitter(plan_.dialect, plan_.kernel);
    splitter_.skip_lines(line_before_file(input_.file_number()) + file.lines_skipped());
    sieve_ = Sieve(plan_.dialect, plan_.kernel);
    held_ = {};
    passed_on_ = scanned_ = text_.produced();
    next_stray_ = strays_.size();
}

std::size_t TextFramer::read(char* bytes, std::size_t size) {
    if (sieve_.is_malformed())
        return 0;
    std::size_t count = held_.view().copy(bytes, size);
    count += text_.read(bytes + count, size - count);
    const std::string_view text(bytes, count);
    std::size_t taken = count - (plan_.checks.dialect_is_guessed && text.ends_with(end_of_file_mark) ? 1 : 0);
    if (Sieve::is_needed(plan_.dialect)) {
        strays_.resize(
            std::copy(strays_.begin() + std::exchange(next_stray_, 0), strays_.end(), strays_.begin()) -
            strays_.begin());
        taken = sieve_.sift({bytes, taken}, text_.at_end(),
                            [&](std::size_t offset) { strays_.push(passed_on_ + offset); });
    }
    held_ = Token(text.substr(taken));
    passed_on_ += taken;
    return taken;
}

bool TextFramer::at_end() const {
    return text_.at_end() && !sieve_.is_malformed() && (held_.empty() || held_.view() == end_of_file_mark);
}

void TextFramer::raise_bad_bytes() const {
    if (!sieve_.is_malformed())
        text_.raise_invalid_bytes();
    raise_text_after_quote();
}

// Stray quotes are hidden only from the splitter, so that errors and rejects show the rows as they are.
Cut TextFramer::cut(char* bytes, std::size_t size, bool at_eof, uint32 max_rows) {
    uint64* first = strays_.begin() + next_stray_;
    const std::span<uint64> strays(first, std::lower_bound(first, strays_.end(), scanned_ + size));
    for (uint64 place : strays)
        bytes[place - scanned_] = hidden_byte;
    Cut cut = splitter_.cut(bytes, size, at_eof, max_rows);
    for (uint64 place : strays) {
        bytes[place - scanned_] = plan_.dialect.quote;
        if (place < scanned_ + cut.scanned) {
            past_last_stray_ = place + 1;
            next_stray_++;
        }
    }
    scanned_ += cut.scanned;
    return cut;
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
    // Nobody has said that the file is one of COPY's, in which alone such a line ends the data.
    if (plan_.checks.dialect_is_guessed && plan_.dialect.format == FormatId::csv)
        return AfterMarker::rest_is_a_fault;
    return splitter_.marker_ended_row() ? AfterMarker::more_rows : AfterMarker::file_ends;
}

void TextFramer::append_to(SharedFile& file, std::span<const char> bytes) {
    if (!OidIsValid(text_.conversion_left())) {
        file.append(bytes);
        return;
    }
    std::array<char, Transcoder::min_read_size> text;
    while (!bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), ByteTable::fitting(text.size()));
        file.append(
            {text.data(), convert_bytes(*text_.table(), bytes.data(), size, text.data(), plan_.kernel)});
        bytes = bytes.subspan(size);
    }
}

void TextFramer::describe(Chunk& chunk, uint64 unsent) {
    chunk.text_offset = passed_on_ - unsent;
    chunk.has_stray_quotes = past_last_stray_ > chunk.text_offset;
    chunk.ends_in_quotes = splitter_.ended_in_quotes();
    chunk.encoding = input_.file().encoding();
    chunk.conversion = chunk.in_file ? InvalidOid : text_.conversion_left();
    chunk.line_end = splitter_.line_end();
}

void TextFramer::report() const {
    report_replacements(text_.replacements());
}

} // namespace parallel_copy
