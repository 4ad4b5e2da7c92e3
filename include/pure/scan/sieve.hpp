// Finds the stray quotes and the comments of text, which COPY's own syntax lacks. Once those are hidden, the
// scanners can follow COPY's rules.
#pragma once

#include "pure/scan/kernel.hpp"
#include "pure/scan/syntax.hpp"

#include <span>

namespace parallel_copy {

// What the bytes so far make of the next one.
struct SieveState {
    bool at_row_start = true;
    bool at_field_start = true;
    bool in_quotes = false;
    bool is_escaped = false;
    bool after_closing_quote = false;
    bool must_end_field = false; // Only spaces have followed a closing quote.
    bool is_malformed = false;   // The byte is text after a closing quote.
};

struct Sifted {
    std::size_t size = 0;
    std::size_t strays = 0;
};

// It means nothing in any dialect.
inline constexpr char hidden_byte = '\0';

// The text may come in pieces of any size.
class Sieve {
public:
    Sieve(const Dialect& dialect, Kernel kernel) : dialect_(dialect), kernel_(kernel) {}

    static bool is_needed(const Dialect& dialect) {
        return dialect.keeps_stray_quotes || !dialect.comment.empty();
    }

    // Wipes out the text of comments, and shows "note" the offset of each stray quote. Returns how many bytes
    // it took. The rest are malformed, or may begin a comment and are to be passed again with more.
    template <class Note>
    std::size_t sift(std::span<char> text, bool is_last, Note note) {
        std::array<std::uint32_t, 1024> strays;
        for (std::size_t done = 0;;) {
            const Sifted step = sift_some(text.subspan(done), is_last, strays);
            for (const std::uint32_t offset : std::span(strays).first(step.strays))
                note(done + offset);
            done += step.size;
            if (step.size == 0 || state_.is_malformed)
                return done;
        }
    }

    bool is_malformed() const { return state_.is_malformed; }

private:
    Sifted sift_some(std::span<char> text, bool is_last, std::span<std::uint32_t> strays);

    Dialect dialect_;
    Kernel kernel_;
    SieveState state_;
    bool in_comment_ = false;
};

} // namespace parallel_copy
