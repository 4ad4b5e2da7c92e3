// Splits the rows of a text or CSV chunk into fields, without their quotes and escapes.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "format/text/field_screen.hpp"
#include "model/error_position.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/simple_quotes.hpp"
#include "rows/column_defaults.hpp"

namespace parallel_copy {

// A row that has been found, but not yet read.
struct RowEnds {
    const FieldEnd* ends; // Preceded by one more, just before the row's first byte.
    std::size_t count;
    std::string_view text;
    uint64 line_before;
    uint32 delimiter_size;

    uint32 start_of(std::size_t field) const { return (ends + field - 1)->next_offset(delimiter_size); }
    uint32 size_of(std::size_t field) const { return ends[field].offset() - start_of(field); }
};

// What is a template on "tolerant" has that false only if the plan is strict.
class FieldSplitter {
public:
    FieldSplitter(const InputPlan& plan, TupleDesc columns, const ColumnDefaults& defaults,
                  ErrorPosition& position, EvidenceLog& log);

    void begin(const Chunk& chunk, const char* data);

    // Moves the error position to the next row, and returns its number of fields. Unescaped text is put at
    // "scratch", which moves past it.
    template <bool tolerant>
    [[gnu::always_inline]] std::size_t split_row(char*& scratch) {
        const std::size_t expected = expected_.size();
        const char* const data = data_;
        Field* const fields = fields_.data();
        FieldEnd* next = next_end_;
        std::size_t start = row_start_;
        std::size_t count = 0;
        FieldEnd end{};
        line_++;
        if constexpr (tolerant)
            screen_.begin_row(data + start, line_);
        do {
            if (unlikely(next == last_end_))
                next = scan_more(0);
            end = *next++;
            // Surplus fields share the last entry.
            Field& field = fields[std::min(count, expected)];
            field = {data + start, static_cast<uint32>(end.offset() - start), Field::value};
            if (!tolerant || !tidy(field, count, scratch)) {
                // Nulls come at random, so no branch depends on them.
                bool null = is_plain_null(field);
                field.kind = static_cast<Field::Kind>(null);
                if (unlikely((int{end.escaped()} | int{may_be_marker(field)}) > int{null}) &&
                    !strip_quotes(field))
                    interpret(field, count, end.escaped(), scratch);
            }
            start = end.offset() + (tolerant ? delimiter_size_ : 1);
            count++;
        } while (!end.ends_row());

        next_end_ = next;
        end_row(end);
        if (unlikely(has_fault()))
            raise_fault();
        return count;
    }

    const Field* fields() const { return fields_.data(); }

    const char* next_row() const { return data_ + row_start_; }

    // Whether the options forgive so many fields beyond the expected ones.
    bool forgives_surplus(std::string_view row, std::size_t fields, bool first_is_empty) const;
    // How many of the last row's fields to read.
    std::size_t forgive_surplus(std::size_t count) const {
        std::size_t expected = expected_.size();
        return count > expected && forgives_surplus(position_.row.value_or(""), count - expected,
                                                    fields_[expected].size == 0)
                   ? expected
                   : count;
    }

    void match_header(char* scratch);

    // Another way to take the next row, if has_plain_markers(): peek_row(), read_field() once for each field
    // in any order, and then pass_row() or unread_row(). A row with too many fields for that has a count of
    // 0.
    bool has_plain_markers() const { return null_size_ == unused_size && default_size_ == unused_size; }

    template <bool tolerant>
    [[gnu::always_inline]] RowEnds peek_row() {
        const FieldEnd* last = find_row_end();
        while (unlikely(last == last_end_)) {
            if (!scan_rest_of_row())
                return {};
            last = find_row_end();
        }
        const uint32 delimiter_size = tolerant ? delimiter_size_ : 1;
        next_end_[-1] = FieldEnd::at(row_start_ - delimiter_size, true, false);
        if constexpr (tolerant)
            screen_.begin_row(data_ + row_start_, line_ + 1);
        return {next_end_,
                static_cast<std::size_t>(last + 1 - next_end_),
                {data_ + row_start_, last->offset() - row_start_},
                line_,
                delimiter_size};
    }

    [[gnu::always_inline]] Field read_field(const RowEnds& row, std::size_t number, char* scratch,
                                            bool needs_tidying) {
        Field field{data_ + row.start_of(number), row.size_of(number), Field::value};
        if (char* room = scratch; needs_tidying && tidy(field, number, room))
            return field;
        bool escaped = row.ends[number].escaped();
        if (likely(!escaped && field.size != unescaped_null_size_))
            return field;
        if (is_plain_null(field))
            return {field.text, field.size, Field::null};
        if (!escaped || strip_quotes(field))
            return field;
        // Copies, so that the caller's can stay in registers.
        Field interpreted = field;
        char* room = scratch;
        interpret(interpreted, number, true, room);
        return interpreted;
    }

    // If not, a decoder of that kind declines all that the screen would be concerned with.
    bool needs_tidying(ColumnKind kind) const { return trims_ || screen_.concerns(kind); }

    // For fields that have been read once, so that their line breaks are not counted again.
    template <class Work>
    void read_again(Work work) {
        const uint64 line = line_;
        work();
        line_ = line;
    }

    bool has_fault() const { return fault_ != Fault::none; }

    [[gnu::always_inline]] void pass_row(const RowEnds& row) {
        line_++;
        next_end_ += row.count;
        end_row(next_end_[-1]);
    }

    void unread_row(const RowEnds& row) {
        line_ = row.line_before;
        fault_ = Fault::none;
    }

private:
    enum class Fault : uint8 { none, open_quote, text_after_quote, bad_escaped_bytes, no_default };

    static constexpr uint32 unused_size = UINT32_MAX; // Matches no field.

    const FieldEnd* find_row_end() const {
        const FieldEnd* end = next_end_;
        while (!end->ends_row())
            end++;
        return end;
    }

    [[gnu::always_inline]] void end_row(FieldEnd last) {
        const std::size_t start = std::exchange(row_start_, last.offset() + terminator_size_);
        if (unlikely(line_end_ == LineEnd::any) && data_ + row_start_ < data_end_)
            row_start_ += int{data_[row_start_ - 1] == '\r'} & int{data_[row_start_] == '\n'};
        position_.move_to(line_, std::string_view(data_ + start, last.offset() - start));
    }

    // Returns true if the field is read with that.
    [[gnu::always_inline]] bool tidy(Field& field, std::size_t number, char*& scratch) {
        if (unlikely(trims_))
            trim(field);
        if (likely(!screen_.may_concern(field)) || number >= expected_.size() || in_header_)
            return false;
        // Copies, so that the caller's can stay in registers.
        Field examined = field;
        char* room = scratch;
        const bool is_read = screen_.examine(examined, expected_[number], room);
        field = examined;
        scratch = room;
        return is_read;
    }

    [[gnu::always_inline]] void trim(Field& field) const {
        for (; is_space_[static_cast<uint8>(field.text[0])] && field.size > 0; field.size--)
            field.text++;
        trim_end(field);
    }

    // A space after a backslash may be escaped.
    [[gnu::always_inline]] void trim_end(Field& field) const {
        while (field.size > 1 && is_space_[static_cast<uint8>(field.text[field.size - 1])] &&
               (field.text[field.size - 2] != '\\' || plan_.dialect.format == FormatId::csv))
            field.size--;
    }

    bool is_plain_null(const Field& field) const {
        uint64 word = 0;
        std::memcpy(&word, field.text, sizeof(word));
        return ((field.size ^ plain_null_size_) | ((word & plain_null_mask_) ^ plain_null_word_)) == 0;
    }

    bool may_be_marker(const Field& field) const {
        return field.size == null_size_ || field.size == default_size_;
    }

    // Most quoted fields are short and merely enclosed in quotes, and can stay where they are.
    [[gnu::always_inline]] bool strip_quotes(Field& field) const {
        if (!strips_quotes_ || !is_simply_quoted(field.text, field.size, plan_.dialect))
            return false;
        field.text++;
        field.size -= 2;
        return true;
    }

    FieldEnd* scan_more(std::size_t kept);
    bool scan_rest_of_row();
    void interpret(Field& field, std::size_t number, bool escaped, char*& scratch);
    bool recognise_marker(Field& field, std::size_t number);
    void unquote(Field& field, std::size_t number, char* scratch);
    void unescape(Field& field, char* scratch);
    void note_fault(Fault fault, const Field& field, std::size_t number);
    [[noreturn]] void raise_fault();
    const char* column_name(std::size_t field) const;

    const InputPlan& plan_;
    TupleDesc columns_;
    const ColumnDefaults& defaults_;
    ErrorPosition& position_;
    FieldScreen screen_;
    uint32 delimiter_size_;
    bool trims_;
    std::array<bool, 256> is_space_{};
    // The null marker is "plain" if it fits a word and no option modifies it.
    uint32 plain_null_size_ = unused_size;
    uint32 unescaped_null_size_ = unused_size; // If a field that spells it does not count as escaped.
    uint64 plain_null_mask_ = 0;
    uint64 plain_null_word_ = 0;
    uint32 null_size_ = unused_size;
    uint32 default_size_;
    bool strips_quotes_;
    std::span<const FieldPlan> expected_;
    std::span<Field> fields_;
    std::span<FieldEnd> ends_; // With a spare entry on either side.

    Array<char> without_strays_; // What the scanner gets in place of a chunk that has any.
    std::optional<FieldScanner> scanner_;
    FieldEnd* next_end_ = nullptr;
    FieldEnd* last_end_ = nullptr; // Past the last, at an entry that stops the search for a row's end.
    const char* data_ = nullptr;
    const char* data_end_ = nullptr;
    std::size_t row_start_ = 0;
    std::size_t terminator_size_ = 1;
    uint64 line_ = 0;
    LineEnd line_end_ = LineEnd::unknown;
    bool starts_file_ = false;
    bool in_header_ = false;

    // A row's first fault waits until its line number is known.
    Fault fault_ = Fault::none;
    Field faulty_field_{};
    std::size_t faulty_number_ = 0;
};

} // namespace parallel_copy
