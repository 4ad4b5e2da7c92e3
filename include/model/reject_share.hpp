// A reject_limit that is a percentage of the rows read. Its arithmetic is exact.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

class RejectShare {
public:
    static constexpr int max_decimals = 6;

    // Takes the likes of "1%" and "0.25%", up to "100%". The text must last, and be a C string.
    static std::optional<RejectShare> parse(std::string_view text);

    const char* text() const { return text_; }
    // How many of so many rows may be rejected.
    uint64 of_rows(uint64 rows) const;
    // More rejects than this exceed the share, whatever the rest of the input holds. "plain_size" is that of
    // all files, if it is known and none is compressed.
    std::optional<uint64> ceiling(const InputPlan& plan, std::optional<uint64> plain_size) const;

private:
    static constexpr uint64 parts_in_percent = 1'000'000;
    static constexpr uint64 whole = 100 * parts_in_percent;

    RejectShare(const char* text, uint64 parts) : text_(text), parts_(parts) {}

    const char* text_;
    uint64 parts_;
};

} // namespace parallel_copy
