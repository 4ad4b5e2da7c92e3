#include "format/text/original_bytes.hpp"

#include "format/text/marked_bytes.hpp"
#include "pure/unpack/utf16.hpp"
#include "server/bypass/data_errors.hpp"

namespace parallel_copy {

void OriginalBytes::begin_file(const InputFile& file) {
    RoundTrip*& conversion = conversions_[file.encoding()];
    if (conversion == nullptr && needs_conversion(file.encoding())) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        conversion = make<RoundTrip>(file.encoding());
        MemoryContextSwitchTo(outer);
    }
    utf16_ = file.utf16();
    forms_.push(
        {conversion, utf16_ != nullptr, utf16_ != nullptr && utf16_->is_big_endian(), file.encoding()});
}

void OriginalBytes::note_header(std::string_view text) {
    text = show_marked_bytes(text.substr(0, text.find_last_not_of("\r\n") + 1));
    const char* earlier = forms_.size() > 1 ? forms_[forms_.size() - 2].header : nullptr;
    MemoryContext outer = MemoryContextSwitchTo(context_);
    forms_.back().header =
        earlier != nullptr && text == earlier ? earlier : pnstrdup(text.data(), text.size());
    MemoryContextSwitchTo(outer);
}

void OriginalBytes::note_conversion(std::string_view source, uint64 offset, std::string_view text) {
    RoundTrip& conversion = *forms_.back().conversion;
    auto pass = [&](RoundTrip::Sizes sizes) {
        source.remove_prefix(sizes.source);
        text.remove_prefix(sizes.text);
        offset += sizes.text;
    };
    for (pass(conversion.faithful_start(source, text)); !source.empty();
         pass(conversion.faithful_start(source, text))) {
        RoundTrip::Sizes piece = conversion.first_piece(source, text);
        add_content_patch(offset, piece.text, source.substr(0, piece.source));
        pass(piece);
    }
}

void OriginalBytes::note_substitute(uint64 position, std::string_view invalid, uint64 offset,
                                    std::size_t size) {
    if (std::optional<std::string_view> unit =
            utf16_ != nullptr ? utf16_->broken_unit_at(position) : std::nullopt)
        add_patch(offset, size, *unit);
    else
        add_content_patch(offset, size, invalid);
}

void OriginalBytes::add_content_patch(uint64 offset, std::size_t text_size, std::string_view content) {
    std::array<char, 2 * sizeof(Patch::bytes)> units{};
    if (utf16_ != nullptr)
        content = {units.data(), utf8_to_utf16(content, utf16_->is_big_endian(), units.data())};
    add_patch(offset, text_size, content);
}

void OriginalBytes::add_patch(uint64 offset, std::size_t text_size, std::string_view original) {
    Patch patch{offset, static_cast<uint8>(text_size), 0, {}};
    patch.size = original.copy(patch.bytes, sizeof(patch.bytes));
    // The file allocates as it grows.
    MemoryContext outer = MemoryContextSwitchTo(context_);
    if (patches_ == nullptr)
        patches_ = BufFileCreateTemp(false);
    turn_to(false);
    BufFileWrite(patches_, &patch, sizeof(patch));
    written_++;
    MemoryContextSwitchTo(outer);
}

void OriginalBytes::turn_to(bool reading) {
    auto place = static_cast<off_t>((reading ? read_ : written_) * sizeof(Patch));
    if (std::exchange(is_reading_, reading) != reading && BufFileSeek(patches_, 0, place, SEEK_SET) != 0)
        raise_storage_error("could not seek in temporary file");
}

const OriginalBytes::Patch* OriginalBytes::patch_from(uint64 offset) {
    for (; read_ == 0 || last_read_.offset < offset; read_++) {
        CHECK_FOR_INTERRUPTS();
        if (read_ == written_)
            return nullptr;
        // Turning writes out the buffer, for which the file may grow.
        MemoryContext outer = MemoryContextSwitchTo(context_);
        turn_to(true);
        MemoryContextSwitchTo(outer);
        if (BufFileRead(patches_, &last_read_, sizeof(last_read_)) != sizeof(last_read_))
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("temporary file ends within a record"));
    }
    return &last_read_;
}

void OriginalBytes::append_content(StringInfo bytes, const Form& form, std::string_view content) {
    int size = static_cast<int>(content.size());
    if (!form.is_utf16) {
        appendBinaryStringInfo(bytes, content.data(), size);
        return;
    }
    enlargeStringInfo(bytes, 2 * size);
    bytes->len += static_cast<int>(utf8_to_utf16(content, form.is_big_endian, bytes->data + bytes->len));
}

// Characters go back singly, as they were checked: two together may have a code of their own.
void OriginalBytes::append_text(StringInfo bytes, const Form& form, std::string_view text) {
    while (!text.empty()) {
        CHECK_FOR_INTERRUPTS();
        const char* converted =
            form.conversion == nullptr
                ? text.end()
                : std::find_if(text.begin(), text.end(), [](char byte) { return IS_HIGHBIT_SET(byte); });
        append_content(bytes, form, {text.begin(), converted});
        text = {converted, text.end()};
        if (!text.empty()) {
            std::string_view character =
                text.substr(0, pg_encoding_mblen(GetDatabaseEncoding(), text.data()));
            append_content(bytes, form, form.conversion->back(character));
            text.remove_prefix(character.size());
        }
    }
}

const bytea* OriginalBytes::restore(std::size_t file, uint64 offset, std::string_view text) {
    Form form = forms_.empty() ? Form{} : forms_[file];
    StringInfoData bytes;
    initStringInfo(&bytes);
    appendStringInfoSpaces(&bytes, VARHDRSZ);
    while (!text.empty()) {
        const Patch* patch = patch_from(offset);
        if (patch == nullptr || patch->offset >= offset + text.size())
            break;
        append_text(&bytes, form, text.substr(0, patch->offset - offset));
        appendBinaryStringInfo(&bytes, patch->bytes, patch->size);
        uint64 end = patch->offset + patch->text_size;
        text.remove_prefix(std::min<uint64>(end - offset, text.size()));
        offset = end;
    }
    append_text(&bytes, form, text);
    SET_VARSIZE(bytes.data, bytes.len);
    return reinterpret_cast<bytea*>(bytes.data);
}

void OriginalBytes::close() {
    if (patches_ != nullptr)
        BufFileClose(std::exchange(patches_, nullptr));
}

} // namespace parallel_copy
