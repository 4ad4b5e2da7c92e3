// Gives back the bytes of the file from which a row's text was made.
//
// Nearly all text can simply be converted back. For each place where it cannot, such as a replaced byte or a
// character that has two codes, a patch goes to a temporary file. So clean input leaves nothing.
#pragma once

#include "format/text/raw_text.hpp"
#include "format/text/round_trip.hpp"
#include "source/input_file.hpp"

extern "C" {
#include "storage/buffile.h"
}

namespace parallel_copy {

// An "offset" counts the text of all the input.
class OriginalBytes {
public:
    // Call for each file in turn, unless they are binary.
    void begin_file(const InputFile& file);
    void note_header(std::string_view text);
    void note_conversion(std::string_view source, uint64 offset, std::string_view text);
    // "size" bytes of text stand for invalid ones at "position" in the file's content.
    void note_substitute(uint64 position, std::string_view invalid, uint64 offset, std::size_t size);

    // Rows must be asked for in the order of the input.
    const bytea* restore(std::size_t file, uint64 offset, std::string_view text);
    void close();

    // For a file that has begun. Files that follow one another share the string of a like header.
    FileEncoding encoding_of(std::size_t file) const {
        return {forms_[file].encoding, forms_[file].is_utf16, forms_[file].is_big_endian};
    }
    const char* header_of(std::size_t file) const { return forms_[file].header; }

private:
    // How a file's bytes differ from its text.
    struct Form {
        RoundTrip* conversion = nullptr;
        bool is_utf16 = false;
        bool is_big_endian = false;
        int encoding = -1;
        const char* header = nullptr;
    };

    struct [[gnu::packed]] Patch {
        uint64 offset;
        uint8 text_size;
        uint8 size;
        char bytes[2 * MAX_MULTIBYTE_CHAR_LEN];
    };

    void add_patch(uint64 offset, std::size_t text_size, std::string_view original);
    void add_content_patch(uint64 offset, std::size_t text_size, std::string_view content);
    // The first that is not before "offset", if there is one yet.
    const Patch* patch_from(uint64 offset);
    void turn_to(bool reading);
    static void append_content(StringInfo bytes, const Form& form, std::string_view content);
    static void append_text(StringInfo bytes, const Form& form, std::string_view text);

    MemoryContext context_ = CurrentMemoryContext;
    std::array<RoundTrip*, _PG_LAST_ENCODING_> conversions_{};
    Array<Form> forms_;
    const Utf16Reader* utf16_ = nullptr; // Of the latest file.

    BufFile* patches_ = nullptr;
    uint64 written_ = 0;
    uint64 read_ = 0;
    bool is_reading_ = false;
    Patch last_read_{};
};

} // namespace parallel_copy
