// Reads the rest of a file in the leader, as text in the database's encoding, a stretch at a time.
#pragma once

#include "format/text/transcoder.hpp"
#include "source/input_file.hpp"

namespace parallel_copy {

class TextWindow {
public:
    // Invalid bytes are replaced, and left for the load to report.
    explicit TextWindow(InputFile& file);

    // Drops so much of the text, and reads at least as much as is left, so that a long row is not gone over
    // many times. Returns false if the last call reached the end.
    bool advance(std::size_t done);

    // Followed by input_padding readable bytes.
    std::string_view text() const { return {text_.data(), text_.size()}; }
    bool is_last() const { return is_last_; }

private:
    InputFile& file_;
    Transcoder transcoder_;
    Array<char> text_;
    bool is_last_ = false;
};

} // namespace parallel_copy
