// Reads the rows of a chunk of text or CSV.
#pragma once

#include "format/text/direct_decoder.hpp"

namespace parallel_copy {

class TextReader final : public RowReader {
public:
    explicit TextReader(const ReaderContext& context);

    void begin(const Chunk& chunk, const char* data) override;
    void end() override;
    void match_header() override { tools_.splitter.match_header(scratch_.data()); }
    Decoded read_row(Datum* values, bool* nulls) override;
    Decoded rehearse_row(Datum* values, bool* nulls) override;
    Decoded read_deferred(Datum* values, bool* nulls) override;
    DirectReader* direct_reader() override { return plan_.checks.is_closed ? nullptr : direct_; }
    // A row is split before any of it is decoded.
    bool abandon_row() override { return !tools_.log.is_looking_ahead(); }
    std::string_view row_text() const override { return position_.row.value_or(""); }

private:
    template <bool tolerant>
    Decoded decode_row(Datum* values, bool* nulls);
    bool is_data(std::string_view line) {
        return !tools_.tally.may_be_no_row(line) || tools_.tally.is_data(line);
    }
    void reach_tail();
    bool decode_field(const FieldColumn& column, const Field& field, char*& scratch, Datum* values,
                      bool* nulls);
    bool decode_echoes(std::span<const Field> fields, char* scratch, Datum* values, bool* nulls);
    bool decode_by_rule(const FieldColumn& column, const Field& field, char*& scratch, Datum* values,
                        bool* nulls);
    bool refuse(const FieldColumn& column, const Field& field);
    bool pad_row(std::size_t count, Datum* values, bool* nulls);
    // "text" is what the function gets in place of the field's own.
    bool call_input_function(const FieldColumn& column, const Field& field, std::string_view text,
                             Datum* values, bool* nulls);
    void point_at(const FieldColumn& column, const Field& field);
    bool skip_row(const FieldColumn& column, const Field& field);

    Outbox& leader_;
    TextTools tools_;
    DirectDecoder* direct_;
    const char* past_chunk_ = nullptr;
    bool is_strict_;
    bool is_verified_;
    bool tolerant_ = false;
    bool is_rehearsing_ = false;
    std::optional<int> marked_encoding_; // If the chunk has invalid bytes.
};

} // namespace parallel_copy
