// Tells rows from the lines that are no data, and keeps the counts and sums that the verifier wants.
#pragma once

#include "format/text/evidence_log.hpp"
#include "pure/decode/floating.hpp"
#include "rows/types/table.hpp"

namespace parallel_copy {

class RowTally {
public:
    RowTally(const InputPlan& plan, EvidenceLog& log);

    // Whether the line needs is_data(). It is followed by a readable byte.
    [[gnu::always_inline]] bool may_be_no_row(std::string_view line) const {
        return line.empty() || may_begin_no_row_[static_cast<uint8>(line[0])];
    }
    bool is_plain_row(std::string_view line) const { return kind_of(line) == Line::row; }
    // Counts the line if it is not.
    bool is_data(std::string_view line);

    // A row's amounts count once it is whole.
    void begin_row() { counts_.rows_begun++; }
    // "type" is that of the decoder which made the value from the text, if one did.
    [[gnu::always_inline]] void note(int slot, FastType type, Datum value, std::string_view text) {
        if (type == FastType::Numeric)
            amounts_[slot] = approximate_numeric(VARDATA_SHORT(DatumGetPointer(value)),
                                                 VARSIZE_SHORT(DatumGetPointer(value)) - VARHDRSZ_SHORT);
        else if (type == FastType::Int || type == FastType::Bigint || type == FastType::Smallint)
            amounts_[slot] = static_cast<double>(DatumGetInt64(value));
        else if (type == FastType::DoublePrecision)
            amounts_[slot] = DatumGetFloat8(value);
        else
            amounts_[slot] = type == FastType::Real ? DatumGetFloat4(value) : amount_in(text);
    }
    [[gnu::always_inline]] void end_row() {
        counts_.rows_summed++;
        for (std::size_t i = 0; i < sums_.size(); i++)
            sums_[i] += std::exchange(amounts_[i], 0);
    }
    void forget_row() { std::ranges::fill(amounts_, 0); }

    void clear();
    void send(Evidence::Kind kind);

private:
    enum class Line : uint8 { row, blank, comment, heading, doubtful_blank, doubtful_comment };

    Line kind_of(std::string_view line) const;
    double amount_in(std::string_view text) const;

    const InputPlan& plan_;
    EvidenceLog& log_;
    Array<std::string_view> headings_;
    std::array<bool, 256> may_begin_no_row_{};
    Evidence::Counts counts_{};
    std::span<double> sums_;
    std::span<double> amounts_;
};

} // namespace parallel_copy
