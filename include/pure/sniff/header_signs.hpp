// A header with few or none of the columns' names shows by having words where the rows below have values.
#pragma once

#include "pure/sniff/inquiry.hpp"

namespace parallel_copy::sniff {

enum class Likelihood : std::uint8_t { data, doubtful, header };

struct HeaderSigns {
    Likelihood likelihood = Likelihood::data;
    Evidence misfits_below; // Set if most rows below do not suit the columns by position.
};

// `below` stands behind the row, whose fields are taken to be the target's columns in their order.
HeaderSigns weigh_header_signs(const Inquiry& inquiry, const Row& row, const RowReader& below);

} // namespace parallel_copy::sniff
