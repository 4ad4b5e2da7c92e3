#include "settle/mending.hpp"

#include "format/given_cutter.hpp"
#include "format/text/marked_bytes.hpp"
#include "server/errors.hpp"

namespace parallel_copy {

std::string_view mended_text(StoredReject& row, RawDecoder& decoder, const FileEncoding& encoding) {
    const std::string_view decoded = decoder.decode(row.raw, encoding);
    const std::string_view shown = show_marked_bytes(decoded);
    const std::string_view text = row.text.value_or(shown);
    const bool raw_is_changed = row.hash && row.hash != reject_columns::hash_of(shown);
    const bool text_is_changed = text != shown && row.hash != reject_columns::hash_of(text);

    if (text_is_changed ? text.empty() : raw_is_changed && decoded.empty())
        raise_no_row();
    if (text_is_changed && raw_is_changed && !row.raw.empty())
        raise_bad_format("both row_text and raw were changed: set row_text to NULL or raw to '' to drop one");
    if (!text_is_changed && (raw_is_changed || !row.text)) {
        row.has_new_text = true;
        row.text = row.raw.size() <= reject_columns::max_text_size ? std::optional(shown) : std::nullopt;
    }
    // What stands for an invalid byte must not be stored in its place.
    if (text_is_changed ? keeps_marked_byte(decoded, text) : has_marked_bytes(decoded))
        raise_marked_bytes(decoded, encoding.encoding);
    return text_is_changed ? text : decoded;
}

std::string_view mended_bytes(const StoredReject& row) {
    if (row.text)
        raise_bad_format("a binary row has no row_text: mend raw instead");
    return row.raw;
}

} // namespace parallel_copy
