// Bytes that are at hand.
#pragma once

#include "source/source.hpp"

namespace parallel_copy {

class MemorySource final : public Source {
public:
    explicit MemorySource(std::string_view bytes) : rest_(bytes), size_(bytes.size()) {}

    const char* description() const override { return "the reject table"; }
    pgsocket descriptor() const override { return PGINVALID_SOCKET; }
    std::optional<uint64> size() const override { return size_; }
    bool is_exhausted() const override { return rest_.empty(); }

private:
    std::size_t fetch_raw(char* bytes, std::size_t size) override {
        const std::size_t count = rest_.copy(bytes, size);
        rest_.remove_prefix(count);
        return count;
    }

    std::string_view rest_;
    uint64 size_;
};

} // namespace parallel_copy
