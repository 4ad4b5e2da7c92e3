// Finds the rows of JSON input. The leader's splitter is given the input in pieces of any size, and a
// reader's goes over a chunk again from a bookmark.
//
// A row's number is that of the line on which it begins, or the next free one where rows share lines.
#pragma once

#include "pure/json/layout.hpp"
#include "pure/scan/cut.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/nesting.hpp"

namespace parallel_copy::json {

struct Row {
    std::string_view text; // Without white space around it. It need not be valid.
    std::uint64_t number = 0;
};

class Splitter {
public:
    // After any of these, it is not known where rows begin. Layout::lines has none.
    enum class Fault : std::uint8_t { none, open_string, open_value, open_array, stray_brace, after_array };

    Splitter(const Bookmark& start, Kernel kernel);

    // A fault has the status malformed_row, and its row is not counted. Nothing is held back.
    Cut cut(const char* data, std::size_t size, bool at_eof, std::uint32_t max_rows);

    // For text in which cut() has counted another row. Moves "next" past it.
    Row take_row(const char*& next, const char* end);

    // Just after the last row.
    const Bookmark& bookmark() const { return bookmark_; }

    // The number of the row that is open, or would come next.
    std::uint64_t current_row() const;

    Fault fault() const { return fault_; }

private:
    enum class State : std::uint8_t {
        line_start,
        indentation,
        lone_bracket,
        rest_of_line,
        block_line_start,
        block_line,

        between_documents,
        bare_document,

        before_array,
        first_element,
        next_element,
        element,
        after_element,
        after_array,

        nested,
        string,
        string_escape,
    };

    // These return true if a row ends at next_.
    bool advance(const char* end);
    bool advance_by_steps(const char* end);
    bool step_in_lines(const char* end);
    bool step_in_stream();
    bool step_in_array();
    bool step_in_value(const char* end);
    bool finish();
    bool end_row(State next);
    bool end_value();

    bool pass_space();
    bool pass_line(const char* end);
    void begin_row();
    bool begin_value();
    void fail(Fault fault);

    Bookmark bookmark_;
    std::size_t (*skim_)(const char* data, std::size_t size, Nesting& state);
    State state_;
    Fault fault_ = Fault::none;
    const char* next_ = nullptr;
    const char* row_start_ = nullptr;
    std::uint64_t row_ = 0; // Zero between rows.
    std::uint64_t line_;
    Nesting nesting_;
};

} // namespace parallel_copy::json
