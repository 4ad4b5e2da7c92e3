#include "format/chunker.hpp"

#include "format/text/headers.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

// A splitter leaves up to three bytes for its next call, and must get further than that.
constexpr std::size_t min_piece_size = 4;

[[noreturn]] void raise_bad_framing(CutStatus status, bool csv) {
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
    case CutStatus::marker_corrupt:
        raise_bad_format("end-of-copy marker corrupt");
    default:
        // Decoding a malformed binary row raises a more exact error first.
        raise_bad_format("unexpected EOF in COPY data");
    }
}

} // namespace

Chunker::Chunker(Input& input, Exchange& exchange, Limits limits, OriginalBytes* originals)
    : input_(input), originals_(originals),
      text_input_(exchange.plan.invalid_bytes, exchange.plan.kernel, originals), exchange_(exchange),
      plan_(exchange.plan), limits_(limits), space_(exchange.shared->sizes.ring_bytes),
      text_(plan_.dialect, plan_.kernel), binary_(0) {}

void Chunker::begin_file() {
    InputFile& file = input_.file();
    file.recognise();
    skip_to_first_row(file, plan_);
    line_before_ = line_before_file(input_.file_number()) + file.lines_skipped();
    if (binary()) {
        binary_ = BinarySplitter(plan_.rejects_rows ? BinarySplitter::any_count
                                                    : static_cast<int>(plan_.fields.size()));
    } else {
        if (originals_ != nullptr)
            originals_->begin_file(file);
        text_input_.begin(content(), file.encoding());
        text_ = RowSplitter(plan_.dialect, plan_.kernel);
        text_.skip_lines(line_before_);
    }

    scanned_ = filled_ = 0;
    phase_ = plan_.header == Header::none ? Phase::rows : Phase::header;
    starved_ = chunk_starts_file_ = chunk_has_first_row_ = true;
}

Chunker::Step Chunker::next(Chunk& chunk, bool hand_over) {
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        bool more_rows = phase_ == Phase::header || phase_ == Phase::rows;
        if (rows_ > 0 && (chunk_is_due_ || !more_rows)) {
            if (cut_chunk(chunk))
                return Step::chunk_ready;
        } else if (phase_ == Phase::before_file) {
            if (!input_.file().has_begun())
                return Step::input_idle;
            begin_file();
        } else if (phase_ == Phase::file_ended) {
            phase_ = input_.next_file() ? Phase::before_file : Phase::ended;
        } else if (phase_ == Phase::ended) {
            large_row_.close();
            return Step::input_ended;
        } else if (phase_ == Phase::after_marker) {
            if (!discard_after_marker())
                return Step::input_idle;
        } else if (!starved_) {
            scan();
        } else if (!make_room()) {
            return Step::ring_full;
        } else if (!fill()) {
            if (!hand_over || rows_ == 0)
                return Step::input_idle;
            chunk_is_due_ = true;
        }
    }
}

void Chunker::stop(Fault fault) {
    fault_ = fault;
    phase_ = Phase::ended;
}

// Returns false if the input is idle.
bool Chunker::fill() {
    std::size_t wanted = read_size(limits_.chunk_bytes);
    uint64 position = content().position();
    std::size_t count =
        binary() ? content().read(start() + filled_, wanted) : text_input_.read(start() + filled_, wanted);
    filled_ += count;
    if (count == 0 && text_input_.at_invalid_bytes())
        stop(Fault::encoding);
    else if (count == 0 && content().at_end() && content().was_abandoned())
        stop(Fault::client);
    else if (count > 0 || input_at_end())
        starved_ = false;
    else
        return content().position() != position; // The read ended within a character.
    return true;
}

bool Chunker::make_room() {
    std::size_t wanted = read_size(limits_.chunk_bytes);
    if (rows_ == 0 && (large_row_.is_open() || filled_ > space_.capacity() / 2))
        move_row_to_file(scanned_);

    const char* before = start();
    if (!space_.reserve(filled_ + wanted))
        return false;
    if (start() != before)
        std::memmove(start(), before, filled_);
    return true;
}

void Chunker::move_row_to_file(std::size_t size) {
    if (!large_row_.is_open())
        large_row_ = SharedFile::create(exchange_, FileKind::large_row, chunk_number_);
    large_row_.append({start(), size});
    std::memmove(start(), start() + size, filled_ - size);
    scanned_ -= size;
    filled_ -= size;
    if (!binary() && large_row_.size() >= MaxAllocSize)
        stop(Fault::row_too_long);
}

void Chunker::scan() {
    std::size_t size = std::min(filled_ - scanned_, std::max(limits_.chunk_bytes, min_piece_size));
    bool is_last_piece = scanned_ + size == filled_;
    bool at_eof = is_last_piece && input_at_end() && !content().was_abandoned();
    bool alone = phase_ == Phase::header || large_row_.is_open() || limits_.chunk_bytes < min_piece_size;
    uint32 max_rows = alone ? 1 : limits_.chunk_rows - rows_;

    Cut cut = binary() ? binary_.cut(start() + scanned_, size, at_eof, max_rows)
                       : text_.cut(start() + scanned_, size, at_eof, max_rows);
    if (cut.rows > 0)
        rows_end_ = scanned_ + cut.rows_end;
    rows_ += cut.rows;
    scanned_ += cut.scanned;
    // Waiting for the last few percent would double the size of every chunk.
    chunk_is_due_ = rows_ > 0 && (cut.rows == max_rows || scanned_ >= limits_.chunk_bytes * 3 / 4);

    bool in_header = phase_ == Phase::header;
    if (cut.status == CutStatus::more && at_eof)
        phase_ = Phase::file_ended;
    else if (cut.status == CutStatus::more)
        starved_ = is_last_piece;
    else
        note_status(cut.status);

    // Stock COPY matches the header against an empty line if the input has none.
    if (in_header && (rows_ > 0 || (phase_ != Phase::header && !has_fault()))) {
        rows_ = 1;
        chunk_is_header_ = true;
        if (phase_ == Phase::header)
            phase_ = Phase::rows;
    }
}

void Chunker::note_status(CutStatus status) {
    if (status == CutStatus::row_limit)
        return;
    if (status != CutStatus::end_marker) {
        framing_ = status;
        stop(Fault::framing);
    } else if (binary() || source().is_client()) {
        phase_ = Phase::after_marker;
    } else if (text_.marker_ended_row() && phase_ != Phase::header) {
        chunk_is_due_ = drop_marker_ = true;
    } else {
        phase_ = Phase::file_ended;
    }
}

// Returns false for a header that nobody needs to see.
bool Chunker::cut_chunk(Chunk& chunk) {
    chunk = {.number = chunk_number_,
             .line_before = line_before_,
             .offset = space_.offset(),
             .text_offset = binary() ? 0 : text_input_.produced() - filled_ - large_row_.size(),
             .size = rows_end_,
             .rows = std::exchange(rows_, 0),
             .encoding = input_.file().encoding(),
             .line_end = text_.line_end(),
             .starts_file = std::exchange(chunk_starts_file_, false),
             .has_first_row = !chunk_is_header_ && std::exchange(chunk_has_first_row_, false),
             .is_header = std::exchange(chunk_is_header_, false),
             .in_file = large_row_.is_open()};
    std::size_t size = std::exchange(rows_end_, 0);
    chunk_is_due_ = false;

    if (chunk.in_file) {
        move_row_to_file(std::exchange(size, 0));
        chunk.size = large_row_.size();
        large_row_.close();
    }
    bool wanted = fault_ != Fault::row_too_long && (!chunk.is_header || plan_.header == Header::match);
    if (wanted) {
        chunk.ring_position = space_.publish(size);
        scanned_ -= size;
        filled_ -= size;
        chunk_number_++;
    } else {
        drop(size);
    }
    if (std::exchange(drop_marker_, false))
        drop(scanned_);
    line_before_ = completed_line();
    return wanted;
}

void Chunker::drop(std::size_t size) {
    space_.skip(size);
    scanned_ -= size;
    filled_ -= size;
}

// A client's input must be read to its end. Returns false if the input is idle.
bool Chunker::discard_after_marker() {
    std::array<char, BLCKSZ> ignored;
    std::size_t count = content().read(ignored.data(), ignored.size());
    if (binary() && (count > 0 || filled_ > scanned_))
        stop(Fault::data_after_marker);
    else if (content().at_end() && content().was_abandoned())
        stop(Fault::client);
    else if (content().at_end())
        phase_ = Phase::file_ended;
    return count > 0 || phase_ != Phase::after_marker;
}

uint64 Chunker::fault_line() const {
    if (binary())
        return completed_line() + 1;
    // Stock COPY drains the client while it is still on the marker's line.
    return source().is_client() && text_.marker_ended_row() ? text_.completed_line() : text_.current_line();
}

void Chunker::raise_fault() const {
    switch (fault_) {
    case Fault::encoding:
        text_input_.raise_invalid_bytes();
    case Fault::client:
        source().raise_client_complaint();
    case Fault::data_after_marker:
        raise_bad_format("received copy data after EOF marker");
    case Fault::row_too_long: {
        // The server's own refusal, whose words depend on its version.
        constexpr int step = static_cast<int>(Transcoder::min_read_size);
        StringInfoData full{};
        full.len = static_cast<int>(MaxAllocSize) + 1 - step;
        full.maxlen = full.len + 1;
        enlargeStringInfo(&full, step);
        pg_unreachable();
    }
    default:
        raise_bad_framing(framing_, plan_.dialect.format == Format::csv);
    }
}

} // namespace parallel_copy
