// All that it takes to read a rejected row again as its load did. It is stored with the row, as JSON.
#pragma once

#include "format/parquet/reread.hpp"
#include "format/text/raw_text.hpp"

namespace parallel_copy {

struct LoadDescription {
    // The settings that decide what values and names mean.
    static constexpr std::size_t setting_count = 15;

    // Raises an error unless the jsonb is a description.
    static LoadDescription from_json(Datum stored);
    Datum to_json() const;

    void capture_settings();
    // Call within a nest level of settings.
    void apply_settings() const;

    const char* statement = ""; // What follows the table's name in a COPY FROM STDIN.
    const char* role = "";
    const char* target_owner = "";
    const char* rejects_owner = "";
    std::array<const char*, setting_count> settings{}; // Null for the server's default.
    std::optional<Guesses> guesses;
    std::span<const Oid>
        operand_types; // Of a Parquet load with "set". They are built in, so their OIDs last.

    // These are the file's own.
    FileEncoding encoding;
    const char* header = nullptr;
    std::span<const parquet::SourceField> parquet_fields;
};

} // namespace parallel_copy
