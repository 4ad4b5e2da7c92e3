// Splits the rows of a text or CSV chunk into fields, without their quotes and escapes.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "rows/column_defaults.hpp"
#include "rows/error_position.hpp"
#include "scan/field_scanner.hpp"
#include "scan/simple_quotes.hpp"

namespace parallel_copy {

struct Field {
    enum Kind : uint32 { value = 0, null = 1, default_marker };

    const char* text;
    uint32 size;
    Kind kind;
};

class FieldSplitter {
public:
    FieldSplitter(const LoadPlan& plan, TupleDesc columns, const ColumnDefaults& defaults,
                  ErrorPosition& position);

    void begin(const Chunk& chunk, const char* data);

    // Moves the error position to the next row, and returns its number of fields. Unescaped text is put at
    // "scratch", which moves past it.
    [[gnu::always_inline]] std::size_t split_row(char*& scratch) {
        const std::size_t row_start = row_start_;
        const std::size_t expected = expected_.size();
        const char* const data = data_;
        Field* const fields = fields_.data();
        const FieldEnd* next = next_end_;
        std::size_t start = row_start;
        std::size_t count = 0;
        FieldEnd end{};
        line_++;
        do {
            if (unlikely(next == last_end_))
                next = scan_more();
            end = *next++;
            // Surplus fields share the last entry.
            Field& field = fields[std::min(count, expected)];
            field = {data + start, static_cast<uint32>(end.offset() - start), Field::value};
            // Nulls come at random, so no branch depends on them.
            bool null = is_plain_null(field);
            field.kind = static_cast<Field::Kind>(null);
            if (unlikely((int{end.escaped()} | int{may_be_marker(field)}) > int{null}) &&
                !strip_quotes(field))
                interpret(field, count, end.escaped(), scratch);
            start = end.offset() + 1;
            count++;
        } while (!end.ends_row());

        next_end_ = next;
        row_start_ = end.offset() + terminator_size_;
        if (unlikely(line_end_ == LineEnd::any) && data + row_start_ < data_end_)
            row_start_ += int{data[row_start_ - 1] == '\r'} & int{data[row_start_] == '\n'};
        position_.move_to(line_, std::string_view(data + row_start, end.offset() - row_start));
        if (unlikely(fault_ != Fault::none))
            raise_fault();
        return count;
    }

    const Field* fields() const { return fields_.data(); }

    // How many of the last row's fields to read, if the options forgive its surplus ones.
    std::size_t forgive_surplus(std::size_t count) const {
        std::size_t expected = expected_.size();
        bool trailing =
            plan_.tolerance.trailing_delimiter && count == expected + 1 && fields_[expected].size == 0;
        return trailing || plan_.tolerance.ignore_extra_fields ? std::min(count, expected) : count;
    }

    void match_header(char* scratch);

private:
    enum class Fault : uint8 { none, open_quote, bad_escaped_bytes, no_default };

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

    const FieldEnd* scan_more();
    void interpret(Field& field, std::size_t number, bool escaped, char*& scratch);
    bool recognise_marker(Field& field, std::size_t number);
    void unquote(Field& field, std::size_t number, char* scratch);
    void unescape(Field& field, char* scratch);
    void note_fault(Fault fault, const Field& field, std::size_t number);
    [[noreturn]] void raise_fault();
    const char* column_name(std::size_t field) const;

    const LoadPlan& plan_;
    TupleDesc columns_;
    const ColumnDefaults& defaults_;
    ErrorPosition& position_;
    // The null marker is "plain" if it fits a word and no option modifies it. Sizes that are not in use match
    // no field.
    uint32 plain_null_size_ = UINT32_MAX;
    uint64 plain_null_mask_ = 0;
    uint64 plain_null_word_ = 0;
    uint32 null_size_ = UINT32_MAX;
    uint32 default_size_;
    bool strips_quotes_;
    std::span<const FieldPlan> expected_;
    std::span<Field> fields_;
    std::span<FieldEnd> ends_;

    std::optional<FieldScanner> scanner_;
    const FieldEnd* next_end_ = nullptr;
    const FieldEnd* last_end_ = nullptr;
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
