#include "format/chunker.hpp"

#include "format/text/original_bytes.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

// A splitter leaves up to three bytes for its next call, and must get further than that.
constexpr std::size_t min_piece_size = 4;

} // namespace

Chunker::Chunker(const CutterContext& context, Framer& framer)
    : input_(context.input), framer_(framer), originals_(context.originals), chunks_(context.chunks),
      header_(context.statement.input.header), limits_(context.limits), space_(chunks_.ring().size()) {}

void Chunker::begin_file() {
    input_.recognise();
    framer_.begin_file();
    line_before_ = framer_.completed_line();
    scanned_ = filled_ = moved_ = 0;
    large_row_.close(); // It may hold white space from the end of the file before.
    phase_ = header_ == Header::none ? Phase::rows : Phase::header;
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
    std::size_t wanted = limits_.read_size();
    uint64 position = content().position();
    std::size_t count = framer_.read(start() + filled_, wanted);
    filled_ += count;
    if (count == 0 && framer_.at_bad_bytes())
        stop(Fault::bad_bytes);
    else if (count == 0 && content().at_end() && content().was_abandoned())
        stop(Fault::client);
    else if (count > 0 || framer_.at_end())
        starved_ = false;
    else
        return content().position() != position; // The read ended within a character.
    return true;
}

bool Chunker::make_room() {
    std::size_t wanted = limits_.read_size();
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
        large_row_ = chunks_.create_large_row(chunk_number_);
    framer_.append_to(large_row_, {start(), size});
    moved_ += size;
    std::memmove(start(), start() + size, filled_ - size);
    scanned_ -= size;
    filled_ -= size;
    if (large_row_.size() > framer_.max_row_size())
        stop(Fault::row_too_long);
}

void Chunker::scan() {
    std::size_t size = std::min(filled_ - scanned_, std::max(limits_.bytes, min_piece_size));
    bool is_last_piece = scanned_ + size == filled_;
    bool at_eof = is_last_piece && framer_.at_end() && !content().was_abandoned();
    bool alone = phase_ == Phase::header || large_row_.is_open() || limits_.bytes < min_piece_size;
    uint32 max_rows = alone ? 1 : limits_.rows - rows_;

    Cut cut = framer_.cut(start() + scanned_, size, at_eof, max_rows);
    if (cut.rows > 0)
        rows_end_ = scanned_ + cut.rows_end;
    rows_ += cut.rows;
    scanned_ += cut.scanned;
    // Waiting for the last few percent would double the size of every chunk.
    chunk_is_due_ = rows_ > 0 && (cut.rows == max_rows || scanned_ >= limits_.bytes * 3 / 4);

    bool in_header = phase_ == Phase::header;
    if (cut.status == CutStatus::more && at_eof)
        phase_ = Phase::file_ended;
    else if (cut.status == CutStatus::more)
        starved_ = is_last_piece;
    else
        note_status(cut.status);

    // Stock COPY matches the header against an empty line if the input has none.
    if (in_header && (rows_ > 0 || (phase_ != Phase::header && fault_ == Fault::none))) {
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
        return;
    }
    Framer::AfterMarker rest = framer_.after_marker();
    if (rest == Framer::AfterMarker::rest_is_ignored || rest == Framer::AfterMarker::rest_is_a_fault)
        phase_ = Phase::after_marker;
    else if (rest == Framer::AfterMarker::more_rows && phase_ != Phase::header)
        chunk_is_due_ = drop_marker_ = true;
    else
        phase_ = Phase::file_ended;
}

// Returns false for a header that nobody needs to see.
bool Chunker::cut_chunk(Chunk& chunk) {
    chunk = {.number = chunk_number_,
             .line_before = line_before_,
             .offset = space_.offset(),
             .size = rows_end_,
             .rows = std::exchange(rows_, 0),
             .starts_file = std::exchange(chunk_starts_file_, false),
             .has_first_row = !chunk_is_header_ && std::exchange(chunk_has_first_row_, false),
             .is_header = std::exchange(chunk_is_header_, false),
             .in_file = large_row_.is_open()};
    framer_.describe(chunk, filled_ + moved_);
    std::size_t size = std::exchange(rows_end_, 0);
    chunk_is_due_ = false;
    if (chunk.is_header && !chunk.in_file && originals_ != nullptr)
        originals_->note_header({start(), size});

    if (chunk.in_file) {
        move_row_to_file(std::exchange(size, 0));
        chunk.size = large_row_.size();
        moved_ = 0;
        large_row_.close();
    }
    bool wanted = fault_ != Fault::row_too_long && (!chunk.is_header || header_ == Header::match);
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
    line_before_ = framer_.completed_line();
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
    if (framer_.after_marker() == Framer::AfterMarker::rest_is_a_fault && (count > 0 || filled_ > scanned_))
        stop(Fault::data_after_marker);
    else if (content().at_end() && content().was_abandoned())
        stop(Fault::client);
    else if (content().at_end())
        phase_ = Phase::file_ended;
    return count > 0 || phase_ != Phase::after_marker;
}

std::optional<uint64> Chunker::weigh(std::span<const char> evidence) {
    framer_.note(evidence);
    return std::nullopt;
}

std::optional<uint64> Chunker::fault_line() const {
    return fault_ != Fault::none ? std::optional(framer_.fault_line()) : std::nullopt;
}

void Chunker::raise_fault() const {
    switch (fault_) {
    case Fault::bad_bytes:
        framer_.raise_bad_bytes();
        break;
    case Fault::client:
        input_.file().source().raise_client_complaint();
    case Fault::data_after_marker:
        raise_bad_format("received copy data after EOF marker");
    case Fault::row_too_long: {
        // The server's own refusal, whose words depend on its version.
        constexpr int step = static_cast<int>(ChunkLimits::min_read_size);
        StringInfoData full{};
        full.len = static_cast<int>(MaxAllocSize) + 1 - step;
        full.maxlen = full.len + 1;
        enlargeStringInfo(&full, step);
        pg_unreachable();
    }
    default:
        framer_.raise_bad_framing(framing_);
    }
}

} // namespace parallel_copy
