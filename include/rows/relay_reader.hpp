// The leader's reader while workers decode for it. It gives the rows that they supply, and leaves any others
// to the format's own reader, which so words every error of the input.
#pragma once

#include "rows/decoded_row.hpp"
#include "rows/lagging_reader.hpp"

namespace parallel_copy {

class RelayReader final : public RowReader {
public:
    RelayReader(const ReaderContext& context, MakeReader make_own);

    // The next read_row() gives this row.
    void supply(RelayRecord& row) { supplied_ = &row; }
    // Has the format's reader read the rest of the chunk. Call it outside a row's subtransaction.
    void take_over(bool has_evidence_of_next);
    // If so, workers decode by other rules than the leader would.
    bool settings_have_changed() const { return own_.settings().have_changed(); }

    void begin(const Chunk& chunk, const char* data) override;
    // Only after take_over(), as the worker has ended any other chunk.
    void end() override { own_.end(); }
    void match_header() override { own_.after(0).match_header(); }
    Decoded read_row(Datum* values, bool* nulls) override;
    bool abandon_row() override;
    std::string_view row_text() const override;

private:
    bool take_step(DeferredStep& step, Datum* values, bool* nulls);
    bool convert(DeferredStep& step, Datum& value);

    Outbox& leader_;
    LaggingReader& own_;
    DecodedLayout layout_;
    RelayRecord* supplied_ = nullptr;
    std::optional<std::string_view> text_; // Of the supplied row, as errors show it.
    uint32 rows_given_ = 0;                // Of the chunk.
    bool has_taken_over_ = false;
};

} // namespace parallel_copy
