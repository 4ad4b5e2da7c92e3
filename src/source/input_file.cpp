#include "source/input_file.hpp"

#include "source/client_source.hpp"
#include "source/file_source.hpp"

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

Source& open_source(const char* name, bool is_program) {
    if (name == nullptr)
        return *make<ClientSource>();
    if (is_program)
        return *make<ProgramSource>(name);
    return *make<FileSource>(name);
}

// A client's last message is left for stock COPY to read, should that take over.
std::size_t slack_for(const ByteStream* stream, const Source& source) {
    return stream == &source && source.is_client() ? 0 : signature_limit;
}

// A download or a compressor that failed at once leaves such a file.
void refuse_cut_signature(const Source& source) {
    if (source.file_name() == nullptr || !source.is_exhausted())
        return;
    if (const char* format = format_cut_short(source.file_name(), source.unread()))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("%s data in %s is truncated", format, source.description()),
                errdetail("The file ends before the signature that its name calls for is complete."));
}

} // namespace

InputFile* InputFile::open(const char* name, bool is_program, Opening opening) {
    MemoryContext outer = MemoryContextSwitchTo(make_context("parallel_copy file"));
    auto* file = make<InputFile>(open_source(name, is_program), opening);
    MemoryContextSwitchTo(outer);
    return file;
}

void InputFile::recognise() {
    if (std::exchange(is_recognised_, true))
        return;
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    encoding_ = opening_.given_encoding >= 0 ? opening_.given_encoding : opening_.client_encoding;
    if (opening_.recognises)
        unpack();
    if (opening_.recognises && opening_.has_text_rows)
        take_mark(opening_.given_encoding);
    MemoryContextSwitchTo(outer);
}

void InputFile::unpack() {
    Signature signature = signature_of(source_, slack_for(&source_, source_));
    if (signature.packing == Packing::plain) {
        refuse_cut_signature(source_);
        return;
    }
    auto is_accepted = [&](const ByteStream& stream) {
        return opening_.accepts_parquet && stream.unread().starts_with("PAR1");
    };
    if (is_accepted(source_))
        return;
    if (signature.packing == Packing::unreadable)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s is %s, which COPY cannot read", source_.description(), signature.description),
                errhint("%s", signature.remedy));

    is_compressed_ = true;
    content_ = make<Unpacker>(source_, signature.packing);
    Signature inner = signature_of(*content_, signature_limit);
    if (inner.packing != Packing::plain && !is_accepted(*content_))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s holds %s once decompressed, which COPY cannot read", source_.description(),
                       inner.description),
                errhint("%s", inner.remedy != nullptr ? inner.remedy : "Decompress it once beforehand."));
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
    for (std::size_t i = 0; is_compressed_ && i < pieces && content_->fetch_ahead(); i++)
        content_->skip(content_->unread().size());
}

void InputFile::finish() {
    while (is_compressed_ && !content_->peek(1).empty())
        content_->skip(content_->unread().size());
}

void InputFile::close() {
    source_.close();
    MemoryContextDelete(memory_);
}

} // namespace parallel_copy
