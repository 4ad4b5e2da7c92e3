#include "rows/types/decoding.hpp"

#include "pure/scan/verify.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy::types {

Surroundings::Surroundings(const InputPlan& plan)
    : kernel_(plan.kernel), utf8_(GetDatabaseEncoding() == PG_UTF8),
      follows_date_style_(!plan.checks.dialect_is_guessed && plan.spelling.date_format.empty() &&
                          plan.spelling.timestamp_format.empty()) {}

void Surroundings::survey(std::string_view rows) {
    ascii_ = rows.substr(0, valid_ascii_prefix(rows.data(), rows.size(), kernel_));
}

std::size_t Surroundings::count_other_characters(const char* text, std::size_t size) {
    return pg_mbstrlen_with_len(text, static_cast<int>(size));
}

bool Surroundings::is_valid_text(const char* text, std::size_t size) const {
    std::size_t valid = valid_ascii_prefix(text, size, kernel_);
    if (valid < size && utf8_)
        valid += valid_utf8_prefix(text + valid, size - valid, kernel_);
    return valid == size || pg_verifymbstr(text + valid, static_cast<int>(size - valid), true);
}

} // namespace parallel_copy::types
