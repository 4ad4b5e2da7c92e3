#include "input/transcoder.hpp"

#include "scan/verify.hpp"

extern "C" {
#include "commands/copyfrom_internal.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

Transcoder::Transcoder(Source& source, CopyFromState copy, Kernel kernel)
    : source_(source), binary_(copy->opts.binary), encoding_(copy->file_encoding),
      conversion_(copy->need_transcoding ? copy->conversion_proc : InvalidOid), kernel_(kernel) {}

std::size_t Transcoder::read(char* bytes, std::size_t size) {
    Assert(size >= min_read_size);
    if (binary_)
        return source_.read(bytes, size);
    if (invalid_)
        return 0;
    return OidIsValid(conversion_) ? read_converted(bytes, size) : read_verified(bytes, size);
}

// What could not be taken may be a character that is still arriving.
void Transcoder::judge_rest(std::size_t longest_character) {
    bool complete = source_.at_end() && !source_.client_gave_up();
    invalid_ = !raw_.empty() && (complete || raw_.size() >= longest_character);
}

std::size_t Transcoder::read_verified(char* bytes, std::size_t size) {
    std::copy(raw_.begin(), raw_.end(), bytes);
    std::size_t count = raw_.size() + source_.read(bytes + raw_.size(), size - raw_.size());

    std::size_t valid = encoding_ == PG_UTF8 ? valid_utf8_prefix(bytes, count, kernel_)
                                             : valid_ascii_prefix(bytes, count, kernel_);
    valid += pg_encoding_verifymbstr(encoding_, bytes + valid, static_cast<int>(count - valid));

    raw_.clear();
    raw_.append({bytes + valid, std::min<std::size_t>(count - valid, MAX_CONVERSION_INPUT_LENGTH)});
    judge_rest(pg_encoding_max_length(encoding_));
    return valid;
}

int Transcoder::convert(char* bytes, std::size_t size, bool stop_at_error) const {
    return pg_do_encoding_conversion_buf(
        conversion_, encoding_, GetDatabaseEncoding(), reinterpret_cast<unsigned char*>(raw_.data()),
        static_cast<int>(raw_.size()), reinterpret_cast<unsigned char*>(bytes), static_cast<int>(size),
        stop_at_error);
}

std::size_t Transcoder::read_converted(char* bytes, std::size_t size) {
    // No more is read than is sure to fit, so that only a fault or a cut character can be left over.
    std::size_t wanted = (size - 1) / MAX_CONVERSION_GROWTH;
    std::size_t kept = raw_.size();
    raw_.resize(wanted);
    raw_.resize(kept + source_.read(raw_.data() + kept, wanted - kept));
    if (raw_.empty())
        return 0;

    int taken = convert(bytes, size, true);
    std::size_t rest = std::min<std::size_t>(raw_.size() - taken, MAX_CONVERSION_INPUT_LENGTH);
    std::memmove(raw_.data(), raw_.data() + taken, rest);
    raw_.resize(rest);
    judge_rest(MAX_CONVERSION_INPUT_LENGTH);
    return taken == 0 ? 0 : std::strlen(bytes);
}

void Transcoder::raise_invalid_bytes() const {
    if (!OidIsValid(conversion_))
        report_invalid_encoding(encoding_, raw_.data(), static_cast<int>(raw_.size()));

    std::array<char, MAX_CONVERSION_INPUT_LENGTH * MAX_CONVERSION_GROWTH + 1> ignored{};
    convert(ignored.data(), ignored.size(), false);
    elog(ERROR, "encoding conversion failed without error");
    pg_unreachable();
}

} // namespace parallel_copy
