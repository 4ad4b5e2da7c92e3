#include "pure/json/splitter.hpp"

#include "pure/json/tokens.hpp"
#include "pure/scan/kernels/table.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::json {
namespace {

bool is_opener(char byte) {
    return byte == '{' || byte == '[';
}

} // namespace

Splitter::Splitter(const Bookmark& start, Kernel kernel)
    : bookmark_(start), skim_(kernel_table(kernel).skim_nesting),
      state_(start.layout == Layout::lines    ? State::line_start
             : start.layout == Layout::stream ? State::between_documents
             : start.is_at_start              ? State::before_array
                                              : State::after_element),
      line_(start.line) {}

Cut Splitter::cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows) {
    Cut cut;
    next_ = data;
    while (cut.rows < max_rows && (advance(data + size) || (at_eof && finish()))) {
        cut.rows++;
        cut.rows_end = next_ - data;
    }
    cut.scanned = next_ - data;
    if (fault_ != Fault::none)
        cut.status = CutStatus::malformed_row;
    else if (cut.rows == max_rows)
        cut.status = CutStatus::row_limit;
    return cut;
}

Row Splitter::take_row(const char*& next, const char* end) {
    next_ = next;
    // The byte that showed the end of a chunk's last row may be the first of the next chunk.
    if (!advance(end)) {
        if (row_ == 0)
            begin_row();
        end_row(state_);
    }
    const char* last = next = next_;
    while (last > row_start_ && is_space(last[-1]))
        --last;
    return {{row_start_, last}, bookmark_.last_row};
}

std::uint64_t Splitter::current_row() const {
    return row_ != 0 ? row_ : std::max(bookmark_.last_row + 1, line_);
}

inline bool Splitter::advance(const char* end) {
    // The usual line needs no steps.
    if (state_ == State::line_start && end - next_ > 1 && next_[0] == '{' && next_[1] == '"') {
        begin_row();
        state_ = State::rest_of_line;
        return pass_line(end) && end_row(State::line_start);
    }
    return advance_by_steps(end);
}

bool Splitter::advance_by_steps(const char* end) {
    while (next_ < end && fault_ == Fault::none) {
        if (state_ <= State::block_line      ? step_in_lines(end)
            : state_ <= State::bare_document ? step_in_stream()
            : state_ <= State::after_array   ? step_in_array()
                                             : step_in_value(end))
            return true;
    }
    return false;
}

// Only a line that is nothing but a bracket can go on, and only while lines are indented. So a line that is
// cut off anywhere else cannot take in the next.
inline bool Splitter::step_in_lines(const char* end) {
    const char byte = *next_;
    switch (state_) {
    case State::line_start:
    case State::indentation:
        if (pass_space()) {
            state_ = byte == '\n' ? State::line_start : State::indentation;
            return false;
        }
        begin_row();
        ++next_;
        state_ = state_ == State::line_start && is_opener(byte) ? State::lone_bracket : State::rest_of_line;
        return false;
    case State::lone_bracket:
        if (!pass_space())
            state_ = State::rest_of_line;
        else if (byte == '\n')
            state_ = State::block_line_start;
        return false;
    case State::block_line_start:
        if (byte == '}' || byte == ']')
            state_ = State::rest_of_line;
        else if (is_space(byte))
            state_ = State::block_line;
        else
            return end_row(State::line_start);
        return false;
    case State::block_line:
        if (pass_line(end))
            state_ = State::block_line_start;
        return false;
    default:
        return pass_line(end) && end_row(State::line_start);
    }
}

inline bool Splitter::step_in_stream() {
    const char byte = *next_;
    if (state_ == State::bare_document) {
        if (is_space(byte) || is_opener(byte) || byte == '"')
            return end_row(State::between_documents);
        ++next_;
    } else if (!pass_space()) {
        begin_row();
        if (!begin_value())
            state_ = State::bare_document;
    }
    return false;
}

// An element is all that lies between two commas, even nothing, and the comma after it is not its own.
inline bool Splitter::step_in_array() {
    if (pass_space())
        return false;
    const char byte = *next_;
    switch (state_) {
    case State::before_array:
    case State::after_array:
        if (byte != '[' || (state_ == State::after_array && bookmark_.layout != Layout::arrays)) {
            fail(Fault::after_array);
            return false;
        }
        state_ = State::first_element;
        ++next_;
        return false;
    case State::after_element:
        state_ = byte == ',' ? State::next_element : State::after_array;
        ++next_;
        return false;
    case State::first_element:
        state_ = byte == ']' ? State::after_element : State::next_element;
        return false;
    case State::next_element:
        begin_row();
        state_ = State::element;
        [[fallthrough]];
    default:
        if (byte == ',' || byte == ']')
            return end_row(State::after_element);
        if (byte == '}')
            fail(Fault::stray_brace);
        else if (!begin_value())
            ++next_;
        return false;
    }
}

inline bool Splitter::step_in_value(const char* end) {
    if (state_ == State::nested) {
        nesting_.line = line_;
        next_ += skim_(next_, end - next_, nesting_);
        line_ = nesting_.line;
        if (nesting_.has_open_string)
            fail(Fault::open_string);
        return nesting_.depth == 0 && end_value();
    }
    if (state_ == State::string)
        next_ = std::min(find_string_stop(next_, end), end);
    if (next_ == end)
        return false;
    if (*next_ == '\n') {
        fail(Fault::open_string);
        return false;
    }
    const char byte = *next_++;
    const bool is_escaped = state_ == State::string_escape;
    state_ = byte == '\\' && !is_escaped ? State::string_escape : State::string;
    return byte == '"' && !is_escaped && end_value();
}

// An array or a document that is left open may have taken in any number of rows.
bool Splitter::finish() {
    if (fault_ != Fault::none)
        return false;
    if (state_ <= State::bare_document)
        return row_ != 0 &&
               end_row(bookmark_.layout == Layout::lines ? State::line_start : State::between_documents);
    if (state_ >= State::nested)
        fail(Fault::open_value);
    else if (state_ != State::after_array)
        fail(Fault::open_array);
    return false;
}

inline bool Splitter::end_row(State next) {
    bookmark_ = {bookmark_.layout, false, line_, row_};
    row_ = 0;
    state_ = next;
    return true;
}

inline bool Splitter::end_value() {
    state_ = State::element;
    return bookmark_.layout == Layout::stream && end_row(State::between_documents);
}

inline bool Splitter::pass_space() {
    if (!is_space(*next_))
        return false;
    line_ += *next_++ == '\n' ? 1 : 0;
    return true;
}

// Returns false if the line goes on beyond the end.
inline bool Splitter::pass_line(const char* end) {
    const auto* lf = static_cast<const char*>(std::memchr(next_, '\n', end - next_));
    next_ = lf != nullptr ? lf + 1 : end;
    line_ += lf != nullptr ? 1 : 0;
    return lf != nullptr;
}

inline void Splitter::begin_row() {
    row_ = current_row();
    row_start_ = next_;
}

// Returns false, and takes nothing, unless a string or a container begins.
inline bool Splitter::begin_value() {
    if (*next_ != '"' && !is_opener(*next_))
        return false;
    state_ = *next_++ == '"' ? State::string : State::nested;
    nesting_ = {};
    return true;
}

void Splitter::fail(Fault fault) {
    fault_ = fault;
    if (fault != Fault::open_value)
        row_ = std::max(current_row(), line_);
}

} // namespace parallel_copy::json
