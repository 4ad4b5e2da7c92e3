// The start of what is left of a file, as text in the database's encoding. The file is not read.
#pragma once

#include "format/text/transcoder.hpp"
#include "source/input_file.hpp"

namespace parallel_copy {

class FileSample final : ByteStream {
public:
    // Takes "size" bytes, if the file has as many.
    FileSample(InputFile& file, std::size_t size, InvalidBytes on_invalid);

    // Followed by input_padding readable bytes.
    std::string_view text() const { return {text_.data(), text_.size()}; }
    bool is_whole_file() const { return is_whole_file_ && !transcoder_.at_invalid_bytes(); }
    // Raises the error for the bytes at which the text stops, if they are invalid.
    void check_encoding() const;

private:
    bool is_exhausted() const override { return true; }
    bool was_abandoned() const override { return !is_whole_file_; }
    void wait() const override {}
    std::size_t fetch(char* /*bytes*/, std::size_t /*size*/) override { return 0; }

    bool is_whole_file_;
    Transcoder transcoder_;
    Array<char> text_;
};

} // namespace parallel_copy
