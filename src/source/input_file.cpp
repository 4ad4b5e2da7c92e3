#include "source/input_file.hpp"

#include "source/client_source.hpp"
#include "source/damage.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

// Gives "judge" more and more bytes until it has decided.
template <class Judge>
void look_at_start(ByteStream& stream, std::size_t slack, Judge judge) {
    for (std::size_t wanted = 1;;) {
        std::string_view start = stream.peek(wanted, slack);
        if (judge(start, start.size() < wanted))
            return;
        wanted = start.size() + 1;
    }
}

Signature signature_of(ByteStream& stream, std::size_t slack) {
    Signature signature;
    look_at_start(stream, slack, [&](std::string_view start, bool is_all) {
        signature = recognise(start, is_all);
        return signature.packing != Packing::undecided;
    });
    return signature;
}

// A client's last message is left for stock COPY to read, should that take over.
std::size_t slack_for(const ByteStream* stream, const Source& source) {
    return stream == &source && source.is_client() ? 0 : signature_limit;
}

// A download or a compressor that failed at once leaves such a file.
void refuse_cut_signature(const Source& source) {
    if (source.given_name() == nullptr || !source.is_exhausted())
        return;
    if (const char* format = format_cut_short(source.given_name(), source.unread()))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("%s data in %s is truncated", format, source.description()),
                errdetail("The file ends before the signature that its name calls for is complete."));
}

void refuse_what_psql_left(const Source& source) {
    if (const char* format = source.is_client() ? format_without_nuls(source.unread()) : nullptr)
        raise_corrupt(source, format, "bytes are missing");
}

Container container_of(const Signature& signature, const ByteStream& stream) {
    return signature.packing == Packing::binary ? identify_container(stream.unread()) : Container::none;
}

} // namespace

InputFile* InputFile::open(const char* name, bool is_program, Opening opening) {
    if (name == nullptr)
        return open_as<ClientSource>(opening);
    return is_program ? open_as<ProgramSource>(opening, name) : open_as<FileSource>(opening, name);
}

void InputFile::recognise() {
    if (std::exchange(is_recognised_, true))
        return;
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    encoding_ = opening_.given_encoding >= 0 ? opening_.given_encoding : opening_.client_encoding;
    if (opening_.recognises)
        unpack();
    if (opening_.recognises && opening_.has_text_rows && !is_archive())
        take_mark(opening_.given_encoding);
    MemoryContextSwitchTo(outer);
}

bool InputFile::accept_parquet(const Signature& signature) {
    return is_parquet_ = opening_.accepts_parquet && signature.packing == Packing::unreadable &&
                         content_->unread().starts_with("PAR1");
}

void InputFile::unpack() {
    Signature signature = signature_of(source_, slack_for(&source_, source_));
    if (accept_parquet(signature))
        return;
    if (signature.packing == Packing::unreadable)
        raise_unreadable(source_, signature.description, signature.remedy);
    const Container container = container_of(signature, source_);

    if (container == Container::zip || container == Container::tar) {
        container_ = container;
    } else if (container != Container::none) {
        decompress_with(*make<ArchiveUnpacker>(source_, container));
    } else if (signature.packing != Packing::plain && signature.packing != Packing::binary) {
        decompress_with(*make<Unpacker>(source_, signature.packing));
    } else {
        refuse_cut_signature(source_);
        refuse_what_psql_left(source_);
    }
}

void InputFile::decompress_with(ByteStream& unpacker) {
    is_compressed_ = true;
    content_ = &unpacker;
    if (lanes_ != nullptr)
        content_ = lane_ =
            make<LaneReader>(*lanes_, number_in_lanes_, static_cast<FileSource&>(source_).stamp(), unpacker);

    Signature inner = signature_of(*content_, signature_limit);
    if (accept_parquet(inner))
        return;
    if (inner.packing != Packing::plain && inner.packing != Packing::binary)
        raise_packed_twice(source_, inner.description, inner.remedy);
    container_ = container_of(inner, *content_);
    if (container_ == Container::xz || container_ == Container::bzip2)
        raise_packed_twice(source_, container_ == Container::xz ? "an xz file" : "a bzip2 file");
}

void InputFile::leave_lane() {
    if (lane_ != nullptr)
        lane_->leave_lane();
}

void InputFile::take_mark(int given_encoding) {
    if (given_encoding >= 0 && given_encoding != PG_UTF8)
        return;
    ByteOrderMark mark = ByteOrderMark::undecided;
    look_at_start(*content_, slack_for(content_, source_), [&](std::string_view start, bool is_all) {
        mark = recognise_mark(start, is_all);
        return mark != ByteOrderMark::undecided;
    });
    if (mark == ByteOrderMark::none || (given_encoding >= 0 && mark != ByteOrderMark::utf8))
        return;
    if (mark == ByteOrderMark::utf32)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s is in UTF-32, which COPY cannot read", source_.description()),
                errhint("Convert it to UTF-8."));

    has_mark_ = true;
    encoding_ = PG_UTF8;
    content_->skip(size_of(mark));
    if (mark != ByteOrderMark::utf8)
        content_ = utf16_ = make<Utf16Reader>(*content_, mark == ByteOrderMark::utf16_big);
}

// No encoding has CR or LF within a character.
void InputFile::skip_line() {
    lines_skipped_++;
    for (std::string_view text; !(text = content_->peek(1)).empty();) {
        const char* end =
            std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
        if (end == text.end()) {
            content_->skip(text.size());
            continue;
        }
        bool lf_may_follow = *end == '\r';
        content_->skip(end + 1 - text.begin());
        if (lf_may_follow && content_->peek(1).starts_with('\n'))
            content_->skip(1);
        return;
    }
}

void InputFile::skip_lines(uint64 total) {
    while (lines_skipped_ < total && !content_->peek(1).empty())
        skip_line();
}

void InputFile::skip_comments(const Dialect& dialect, bool and_blank_lines) {
    // The line is held in memory until it is known to be blank.
    constexpr std::size_t longest = std::size_t{1024} * 1024;
    for (bool is_skipped = and_blank_lines || !dialect.comment.empty(); is_skipped;) {
        std::string_view line;
        look_at_start(*content_, ByteStream::usual_piece, [&](std::string_view start, bool is_all) {
            line = start.substr(0, start.find_first_of("\r\n", line.size()));
            return line.size() < start.size() || is_all || line.size() > longest;
        });
        is_skipped = dialect.is_comment(line) ||
                     (and_blank_lines && line.size() < content_->unread().size() && dialect.is_blank(line));
        if (is_skipped)
            skip_line();
    }
}

void InputFile::check_for_damage() {
    constexpr std::size_t pieces = 512;
    leave_lane();
    for (std::size_t i = 0; is_compressed_ && i < pieces && content_->fetch_ahead(); i++)
        content_->skip(content_->unread().size());
}

void InputFile::finish() {
    while (is_compressed_ && !content_->peek(1).empty())
        content_->skip(content_->unread().size());
}

void InputFile::close() {
    leave_lane();
    source_.close();
    MemoryContextDelete(memory_);
}

} // namespace parallel_copy
