#include "format/text/transcoder.hpp"

#include "format/text/marked_bytes.hpp"
#include "pure/scan/verify.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

// Enough for what any character or invalid sequence becomes.
constexpr std::size_t least_room = 2 * MAX_CONVERSION_INPUT_LENGTH * MAX_CONVERSION_GROWTH;

Oid conversion_from(int encoding) {
    if (!needs_conversion(encoding))
        return InvalidOid;
    Oid conversion = FindDefaultConversionProc(encoding, GetDatabaseEncoding());
    if (!OidIsValid(conversion))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
                errmsg("default conversion function for encoding \"%s\" to \"%s\" does not exist",
                       pg_encoding_to_char(encoding), GetDatabaseEncodingName()));
    return conversion;
}

// The longest start of the text that some character begins with, or one byte. Unicode recommends one
// replacement for each of these.
std::size_t longest_utf8_start(std::string_view text) {
    std::array<unsigned char, 4> character{static_cast<unsigned char>(text[0]), 0x80, 0x80, 0x80};
    int length = pg_utf_mblen(character.data());
    std::size_t size = 1;
    for (; size < std::min<std::size_t>(length, text.size()); size++) {
        character[size] = text[size];
        if (!pg_utf8_islegal(character.data(), length))
            break;
    }
    return size;
}

} // namespace

void Transcoder::begin(ByteStream& input, int encoding) {
    input_ = &input;
    encoding_ = encoding;
    conversion_ = conversion_from(encoding);
    table_ = tables_.of(conversion_, encoding);
    is_conversion_left_ = false;
    raw_.clear();
    taken_ = 0;
    invalid_ = false;
}

std::size_t Transcoder::read(char* bytes, std::size_t size) {
    Assert(size >= min_read_size);
    if (invalid_)
        return 0;

    std::size_t count = 0;
    if (pending().size() < MAX_CONVERSION_INPUT_LENGTH) {
        if (converts())
            read_raw(table_ != nullptr ? ByteTable::fitting(size) : (size - 1) / MAX_CONVERSION_GROWTH);
        else
            count = read_in_place(bytes, size);
    }
    produced_ += count;
    while (!pending().empty() && size - count >= least_room) {
        std::size_t added = take_valid(bytes + count, size - count);
        if (added == 0) {
            if (may_be_incomplete())
                break;
            invalid_ = on_invalid_ == InvalidBytes::stop;
            if (invalid_)
                break;
            added = take_invalid(bytes + count);
        }
        count += added;
        produced_ += added;
    }
    return count;
}

// Text that needs no conversion is copied only if it is not all valid.
std::size_t Transcoder::read_in_place(char* bytes, std::size_t size) {
    std::size_t count = pending().copy(bytes, size);
    count += input_->read(bytes + count, size - count);
    std::size_t valid = valid_prefix(bytes, count);
    raw_.clear();
    raw_.reserve(count - valid + input_padding);
    raw_.append({bytes + valid, count - valid});
    taken_ = 0;
    return valid;
}

void Transcoder::read_raw(std::size_t size) {
    std::size_t kept = pending().size();
    std::copy(pending().begin(), pending().end(), raw_.begin());
    taken_ = 0;
    raw_.resize(size);
    raw_.resize(kept + input_->read(raw_.data() + kept, size - kept));
}

std::size_t Transcoder::valid_prefix(const char* bytes, std::size_t size) const {
    if (table_ != nullptr)
        return convertible_prefix(*table_, bytes, size, kernel_);
    std::size_t valid = encoding_ == PG_UTF8 ? valid_utf8_prefix(bytes, size, kernel_)
                                             : valid_ascii_prefix(bytes, size, kernel_);
    return valid + pg_encoding_verifymbstr(encoding_, bytes + valid, static_cast<int>(size - valid));
}

int Transcoder::convert(char* bytes, std::size_t size, bool stop_at_error) const {
    return pg_do_encoding_conversion_buf(
        conversion_, encoding_, GetDatabaseEncoding(), reinterpret_cast<unsigned char*>(raw_.data() + taken_),
        static_cast<int>(pending().size()), reinterpret_cast<unsigned char*>(bytes), static_cast<int>(size),
        stop_at_error);
}

std::size_t Transcoder::take_converted(char* bytes, std::size_t size) {
    std::size_t taken = 0;
    std::string_view text;
    if (table_ != nullptr) {
        taken = valid_prefix(pending().data(), std::min(pending().size(), ByteTable::fitting(size)));
        text = {bytes, convert_bytes(*table_, pending().data(), taken, bytes, kernel_)};
    } else {
        taken = convert(bytes, size, true);
        text = taken == 0 ? "" : bytes;
    }
    if (originals_ != nullptr)
        originals_->note_conversion(pending().substr(0, taken), produced_, text);
    taken_ += taken;
    return text.size();
}

std::size_t Transcoder::take_valid(char* bytes, std::size_t size) {
    if (converts())
        return take_converted(bytes, size);
    std::size_t valid = valid_prefix(pending().data(), std::min(size, pending().size()));
    taken_ += pending().copy(bytes, valid);
    return valid;
}

// What could not be taken may be a character that is still arriving.
bool Transcoder::may_be_incomplete() const {
    std::size_t longest =
        OidIsValid(conversion_) ? MAX_CONVERSION_INPUT_LENGTH : pg_encoding_max_length(encoding_);
    return pending().size() < longest && (!input_->at_end() || input_->was_abandoned());
}

std::size_t Transcoder::invalid_size() const {
    std::string_view text = pending();
    // A valid character may have no equivalent.
    int whole =
        text[0] == '\0' ? 1 : pg_encoding_verifymbchar(encoding_, text.data(), static_cast<int>(text.size()));
    if (whole > 0)
        return whole;
    return encoding_ == PG_UTF8 ? longest_utf8_start(text) : 1;
}

std::size_t Transcoder::take_invalid(char* bytes) {
    std::string_view invalid = pending().substr(0, invalid_size());
    std::size_t size = write_substitute(invalid, bytes);
    if (originals_ != nullptr)
        originals_->note_substitute(input_->position() - pending().size(), invalid, produced_, size);
    taken_ += invalid.size();
    return size;
}

std::size_t Transcoder::write_substitute(std::string_view invalid, char* bytes) {
    if (on_invalid_ == InvalidBytes::mark) {
        for (std::size_t i = 0; i < invalid.size(); i++)
            mark_byte(invalid[i], bytes + i * marked_byte_size);
        return invalid.size() * marked_byte_size;
    }
    replacements_++;
    std::string_view replacement = GetDatabaseEncoding() == PG_UTF8 ? "\xef\xbf\xbd" : "?";
    return replacement.copy(bytes, replacement.size());
}

void Transcoder::raise_invalid_bytes() const {
    if (!OidIsValid(conversion_))
        report_invalid_encoding(encoding_, pending().data(), static_cast<int>(pending().size()));

    std::array<char, least_room> ignored{};
    convert(ignored.data(), ignored.size(), false);
    elog(ERROR, "encoding conversion failed without error");
    pg_unreachable();
}

void report_replacements(uint64 count) {
    if (count > 0)
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " invalid byte sequence was replaced",
                                      UINT64_FORMAT " invalid byte sequences were replaced", count, count));
}

} // namespace parallel_copy
