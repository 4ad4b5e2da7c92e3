#include "format/text/sample.hpp"

namespace parallel_copy {

FileSample::FileSample(InputFile& file, std::size_t size, InvalidBytes on_invalid)
    : is_whole_file_(file.content().peek(size).size() < size), transcoder_(on_invalid, Kernel::automatic) {
    if (is_whole_file_ && file.content().was_abandoned())
        file.source().raise_client_complaint();
    // How much more has arrived must not change what is made of the sample.
    std::string_view bytes = file.content().unread().substr(0, size);
    appendBinaryStringInfo(&ahead_, bytes.data(), static_cast<int>(bytes.size()));

    transcoder_.begin(*this, file.encoding());
    for (std::size_t count = 1; count > 0;) {
        std::size_t filled = text_.size();
        count = transcoder_.read(text_.extend(Transcoder::min_read_size), Transcoder::min_read_size);
        text_.resize(filled + count);
    }
}

void FileSample::check_encoding() const {
    if (transcoder_.at_invalid_bytes())
        transcoder_.raise_invalid_bytes();
}

} // namespace parallel_copy
