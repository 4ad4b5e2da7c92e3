// What readers of JSON tell the leader for its notices. Each is the payload of a Message::evidence.
#pragma once

#include "format/text/evidence_log.hpp"

namespace parallel_copy {

// The first byte. A key follows it, a count as uint64, or a bool for each operand.
enum class Remark : char {
    dropped_key = static_cast<char>(Evidence::Kind::remark),
    replacements,
    met_operands
};

// A reader reports one more, which shows that there are others.
inline constexpr std::size_t max_named_keys = 100;

} // namespace parallel_copy
