#include "format/text/footer_cutter.hpp"

#include "pure/scan/row_splitter.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t rows_to_judge = 20;
constexpr std::size_t first_rows_size = std::size_t{16} * 1024;
// No total or note is longer.
constexpr std::size_t longest_footer_row = 4096;
constexpr std::size_t max_footer_megabytes = 512;

} // namespace

FooterCutter::FooterCutter(const CutterContext& context, Cutter& chunker)
    : plan_(context.statement.input), chunks_(context.chunks), chunker_(chunker),
      verifier_(plan_, context.columns),
      last_rows_(plan_.checks.looks_for_footer ? rows_to_judge : plan_.skip_footer) {}

Cutter::Step FooterCutter::next(Chunk& chunk, bool hand_over) {
    while (first_ready_ == first_held_ && !has_ended_) {
        const Step step = chunker_.next(chunk, hand_over);
        if (step == Step::chunk_ready) {
            hold(chunk);
        } else if (step == Step::input_ended) {
            has_ended_ = true;
            // After a fault, the file's end is unknown.
            const std::optional<uint64> fault = chunker_.fault_line();
            if (first_held_ < queue_.size() &&
                (!fault || file_of_line(*fault) != file_of_line(queue_.back().chunk.line_before)))
                end_file();
            first_held_ = queue_.size();
        } else if (step != Step::ring_full || chunks_out_ > 0 || !move_out_of_ring()) {
            return step;
        }
    }
    if (first_ready_ == first_held_)
        return Step::input_ended;
    chunk = hand_out();
    return Step::chunk_ready;
}

// Of a row that is too large for the ring there is none.
std::string_view FooterCutter::text_of(const Held& held) const {
    if (held.chunk.in_file)
        return {};
    return {held.copy.empty() ? chunks_.ring().data() + held.chunk.offset : held.copy.data(),
            held.chunk.size};
}

void FooterCutter::hold(const Chunk& chunk) {
    if (first_held_ < queue_.size() &&
        file_of_line(chunk.line_before) != file_of_line(queue_.back().chunk.line_before))
        end_file();
    Held& held = queue_.push({chunk, 0, Array<char>(memory_)});
    if (chunk.is_header || last_rows_ == 0) {
        first_held_ = queue_.size();
        return;
    }

    // The chunk's start is enough, since too low a count only keeps chunks waiting.
    const std::string_view start = text_of(held).substr(0, last_rows_ * longest_footer_row);
    if (plan_.checks.looks_for_footer && chunk.size > chunk.rows * longest_footer_row)
        held.filled_rows = last_rows_;
    else
        held.filled_rows =
            chunk.in_file ? 1 : sniff::count_filled_rows({start, false, plan_.dialect}, last_rows_);
    if (plan_.checks.looks_for_footer)
        keep_first_rows(held);
    filled_rows_held_ += held.filled_rows;
    while (filled_rows_held_ - queue_[first_held_].filled_rows >= last_rows_)
        filled_rows_held_ -= queue_[first_held_++].filled_rows;
}

void FooterCutter::keep_first_rows(const Held& held) {
    if (!first_rows_) {
        first_rows_ = {Array<char>(memory_), held.chunk.line_before};
        first_rows_are_complete_ = false;
    }
    first_rows_are_complete_ |= held.chunk.in_file;
    if (!first_rows_are_complete_)
        first_rows_->text.append(text_of(held).substr(0, first_rows_size - first_rows_->text.size()));
}

// A spreadsheet may end in a million blank rows. Returns false if nothing was in the ring.
bool FooterCutter::move_out_of_ring() {
    std::size_t moved = 0;
    for (std::size_t i = queue_.size(); i > first_held_ && queue_[i - 1].copy.empty(); i--) {
        Held& held = queue_[i - 1];
        held.copy.reserve(text_of(held).size() + input_padding);
        held.copy.append(text_of(held));
        moved += held.copy.size();
        chunker_.release(held.chunk);
    }
    bytes_copied_ += moved;
    if (bytes_copied_ > max_footer_megabytes * 1024 * 1024)
        ereport(
            ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("the last rows and blank lines of the input take more than %zu MB", max_footer_megabytes),
            errhint("Remove the blank lines, or give skip_footer 0."));
    return moved > 0;
}

Chunk FooterCutter::hand_out() {
    Held held = queue_[first_ready_++];
    if (!held.copy.empty()) {
        SharedFile file = chunks_.create_large_row(held.chunk.number);
        file.append(held.copy.span());
        file.close();
        held.chunk.in_file = true;
        bytes_copied_ -= held.copy.size();
    }
    held.copy.release();
    if (2 * first_ready_ >= queue_.size()) {
        queue_.resize(std::copy(queue_.begin() + first_ready_, queue_.end(), queue_.begin()) -
                      queue_.begin());
        first_held_ -= std::exchange(first_ready_, 0);
    }
    chunks_out_++;
    return held.chunk;
}

void FooterCutter::release(const Chunk& chunk) {
    chunks_out_--;
    chunker_.release(chunk);
}

// Takes those that the chunk has off the number that is wanted.
sniff::RowPlace FooterCutter::find_last_rows(const Held& held, std::size_t& wanted) const {
    if (held.chunk.in_file) {
        wanted--;
        return {};
    }
    // The splitter gets near the end far sooner than the reader of samples.
    const std::string_view text = text_of(held);
    RowSplitter splitter(plan_.dialect, plan_.kernel);
    const std::size_t passed = held.chunk.has_stray_quotes
                                   ? 0
                                   : held.chunk.rows - std::min<std::size_t>(held.chunk.rows, 4 * wanted);
    const Cut cut = splitter.cut(text.data(), text.size(), true, passed);
    sniff::RowPlace start{cut.rows_end, cut.rows, splitter.completed_line()};
    const auto reader = [&] {
        return sniff::RowReader(text.substr(start.offset), true, plan_.dialect, start.lines_before);
    };
    std::size_t count = sniff::count_filled_rows(reader(), SIZE_MAX);
    if (count < wanted && cut.rows > 0) {
        start = {};
        count = sniff::count_filled_rows(reader(), SIZE_MAX);
    }
    const std::size_t taken = std::min(count, wanted);
    wanted -= taken;
    const sniff::RowPlace place = sniff::find_filled_row(reader(), count - taken);
    return {start.offset + place.offset, start.rows_before + place.rows_before,
            std::max(start.lines_before, place.lines_before)};
}

void FooterCutter::end_file() {
    const bool judges = plan_.checks.looks_for_footer;
    std::optional<std::pair<std::size_t, sniff::RowPlace>> tail;
    // A quote that is left open may have swallowed any number of rows. The reader has to report it.
    std::size_t wanted = queue_.back().chunk.ends_in_quotes ? 0 : last_rows_;
    for (std::size_t i = queue_.size();
         wanted > 0 && i-- > first_held_ && !(judges && queue_[i].chunk.in_file);) {
        CHECK_FOR_INTERRUPTS();
        const std::size_t wanted_before = wanted;
        const sniff::RowPlace place = find_last_rows(queue_[i], wanted);
        if (wanted < wanted_before)
            tail = {i, place};
        if (!judges)
            queue_[i].chunk.rows = wanted > 0 ? 0 : place.rows_before;
    }

    if (tail && first_rows_) {
        const auto& [first, place] = *tail;
        queue_[first].chunk.tail_offset = place.offset;
        Excerpt last_rows{Array<char>(memory_), queue_[first].chunk.line_before + place.lines_before};
        for (std::size_t i = first; i < queue_.size(); i++)
            last_rows.text.append(text_of(queue_[i]).substr(i == first ? place.offset : 0));
        verifier_.expect_end(*first_rows_, last_rows);
    } else if (first_rows_) {
        first_rows_->text.release();
    }
    first_rows_.reset();
    first_held_ = queue_.size();
    filled_rows_held_ = 0;
}

std::optional<uint64> FooterCutter::weigh(std::span<const char> evidence) {
    if (static_cast<Evidence::Kind>(evidence[0]) >= Evidence::Kind::remark)
        return chunker_.weigh(evidence);
    const std::optional<uint64> line = verifier_.weigh(evidence);
    has_objected_ = line.has_value();
    return line;
}

std::optional<uint64> FooterCutter::fault_line() const {
    return verifier_has_fault() ? verifier_.fault_line() : chunker_.fault_line();
}

void FooterCutter::raise_fault() const {
    if (verifier_has_fault())
        verifier_.raise_fault();
    chunker_.raise_fault();
}

void FooterCutter::report() const {
    chunker_.report();
    verifier_.report();
}

} // namespace parallel_copy
