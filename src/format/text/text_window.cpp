#include "format/text/text_window.hpp"

#include "server/errors.hpp"

namespace parallel_copy {

TextWindow::TextWindow(InputFile& file) : file_(file), transcoder_(InvalidBytes::replace, Kernel::automatic) {
    transcoder_.begin(file.content(), file.encoding());
}

bool TextWindow::advance(std::size_t done) {
    constexpr std::size_t piece = 8 * Transcoder::min_read_size;
    if (is_last_)
        return false;
    const std::size_t left = text_.size() - done;
    if (left > MaxAllocSize)
        raise_bad_format("a row of the input is larger than 1 GB",
                         "It may have an unclosed quote or bracket.");
    if (done > 0)
        std::memmove(text_.data(), text_.data() + done, left);
    text_.resize(left);

    while (text_.size() < left + std::max(left, piece) && !is_last_) {
        CHECK_FOR_INTERRUPTS();
        const std::size_t filled = text_.size();
        const std::size_t count = transcoder_.read(text_.extend(piece + input_padding), piece);
        text_.resize(filled + count);
        is_last_ = transcoder_.at_end() || transcoder_.at_invalid_bytes();
        if (count == 0 && !is_last_)
            file_.content().wait();
    }
    return true;
}

} // namespace parallel_copy
