// Reads the rows of a chunk of JSON.
#pragma once

#include "format/json/key_index.hpp"
#include "format/json/value_writer.hpp"
#include "format/text/respeller.hpp"
#include "pure/json/splitter.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

class JsonReader final : public RowReader, DirectReader {
public:
    explicit JsonReader(const ReaderContext& context);

    void begin(const Chunk& chunk, const char* data) override;
    void end() override;
    Decoded read_row(Datum* values, bool* nulls) override;
    Decoded rehearse_row(Datum* values, bool* nulls) override;
    DirectReader* direct_reader() override { return this; }

    // A row's end is found before any of it is decoded.
    bool abandon_row() override { return true; }
    std::string_view row_text() const override { return row_.text; }

private:
    struct Target : JsonTarget {
        FieldColumn column;
        unsigned plain_kinds;
        bool checks_null; // It is a domain that may refuse a null.
        bool has_default;
        bool is_required;
    };

    enum class Appended : uint8 { value, null, nothing };

    static constexpr int no_field = -1;

    Target target_for(const FieldColumn& column) const;
    bool can_form_tuples() const;
    const json::Row& peek_row();
    void pass_row();
    std::span<const json::Value> locate_values();
    void check_row();
    void report_dropped_keys();

    template <class Decode>
    std::optional<Respelled> convert(const Target& target, const Written& written, const json::Value& value,
                                     Decode decode);
    bool decode_aside(const Target& target, std::string_view text, Datum& datum);
    void read_slowly(std::size_t field, const json::Value& value, Datum* values, bool* nulls);
    void fill_absent(std::span<const json::Value> given, Datum* values, bool* nulls);

    bool try_row(TupleData& data) override;
    Appended append_slowly(const Target& target, const json::Value& value, char*& out, uint16& infomask);

    Outbox& leader_;
    KeyIndex keys_;
    ValueWriter writer_;
    EvidenceLog log_;
    Respeller respeller_;
    std::span<Target> targets_; // By field.
    std::span<int> field_of_;   // By column.
    std::span<uint16> null_columns_;
    bool can_form_tuples_ = false;

    json::Splitter splitter_;
    const char* next_ = nullptr;
    const char* end_ = nullptr;
    std::optional<int> marked_encoding_; // If the chunk has invalid bytes.
    bool is_rehearsing_ = false;
    uint64 replacements_ = 0; // In the rows that have been read.
    Array<const char*> reported_keys_;
    MemoryContext memory_ = CurrentMemoryContext;

    json::Row row_;
    std::span<json::Value> documents_; // The whole row, for each field.
    bool has_met_record_ = false;
    bool is_peeked_ = false; // The row is found, and not yet read.
    bool is_checked_ = false;
};

} // namespace parallel_copy
