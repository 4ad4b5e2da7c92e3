// Tells which characters of a file's encoding come back as they were from the database's. Some do not: SJIS,
// for one, has several codes for one character.
#pragma once

#include "server/memory.hpp"

extern "C" {
#include "fmgr.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

class RoundTrip {
public:
    // Bytes of the file, and the text that was made of them.
    struct Sizes {
        std::size_t source = 0;
        std::size_t text = 0;
    };

    // The encoding must need conversion.
    explicit RoundTrip(int encoding);

    // How far back() gives the source again, for one character of the text after another.
    Sizes faithful_start(std::string_view source, std::string_view text);
    // The least that was converted as one piece.
    Sizes first_piece(std::string_view source, std::string_view text);
    // Empty if the character has no equivalent. The result lasts until the next call.
    std::string_view back(std::string_view character) { return convert(backward_, character); }

private:
    struct Conversion {
        int from;
        int to;
        FmgrInfo function;
    };

    static Conversion look_up(int from, int to);
    std::string_view convert(Conversion& conversion, std::string_view character);
    std::optional<Sizes> check_character(std::string_view source, std::string_view text);
    bool all_bytes_come_back();

    Conversion forward_;
    Conversion backward_;
    std::array<char, MAX_CONVERSION_INPUT_LENGTH * MAX_CONVERSION_GROWTH + 1> result_{};
    bool is_always_faithful_;
    std::span<uint8> text_sizes_; // For each character of two bytes that is known to come back, or else 0.
    std::span<uint64> faithful_pairs_; // A cache of other characters, in both encodings.
};

} // namespace parallel_copy
