// Looks at fields as they are written, for further markers of NULL and for what would disprove a guessed
// dialect.
#pragma once

#include "format/text/evidence_log.hpp"
#include "format/text/field.hpp"

namespace parallel_copy {

class FieldScreen {
public:
    FieldScreen(const InputPlan& plan, TupleDesc columns, EvidenceLog& log);

    void begin_chunk(std::string_view text);
    [[gnu::always_inline]] void begin_row(const char* start, uint64 line) {
        log_.line = line;
        row_start_ = start;
        if (unlikely(next_backslash_ < start))
            find_backslash(start);
    }

    bool concerns(ColumnKind kind) const {
        return !plan_.spelling.null_words.empty() ||
               (plan_.checks.dialect_is_guessed && (!is_typed(kind) || may_be_text_));
    }
    [[gnu::always_inline]] bool may_concern(const Field& field) const {
        return ((sizes_by_first_byte_[static_cast<uint8>(field.text[0])] >> (field.size % 64) & 1) |
                uint64{field.text + field.size > next_backslash_}) != 0;
    }
    // Returns true if the field is read with that. A new text is put at "scratch", which moves past it.
    bool examine(Field& field, const FieldPlan& column, char*& scratch);
    // For a field of text format that has backslashes.
    void weigh_escapes(const Field& field);
    bool is_null_word(const Field& field) const;

private:
    void mark_concerns();
    void note_csv(Clue clue, std::string_view raw);
    bool is_in_blank_line() const;
    void find_backslash(const char* from);
    bool weigh_format(Field& field, ColumnKind kind, char*& scratch);

    const InputPlan& plan_;
    const Guesses& guesses_;
    EvidenceLog& log_;
    std::span<ColumnKind> kinds_; // By attribute.
    bool is_csv_;
    bool may_be_text_; // It is read as CSV for want of a sign, and a field may still show escapes.
    // A bit for each size, modulo 64.
    std::array<uint64, 256> sizes_by_first_byte_{};
    const char* row_start_ = nullptr;
    const char* next_backslash_ = nullptr;
    const char* chunk_end_ = nullptr;
};

} // namespace parallel_copy
