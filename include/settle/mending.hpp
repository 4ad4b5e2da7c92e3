// Decides what a user's changes to a rejected row come to.
#pragma once

#include "format/text/raw_text.hpp"
#include "settle/reject_rows.hpp"

namespace parallel_copy {

// Of the row's text and its bytes, whichever was changed counts. Raises an error if there is nothing sure to
// load. Where the bytes count, it renews the row's text.
std::string_view mended_text(StoredReject& row, RawDecoder& decoder, const FileEncoding& encoding);

// For the binary format.
std::string_view mended_bytes(const StoredReject& row);

} // namespace parallel_copy
