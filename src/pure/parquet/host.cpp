#include "pure/parquet/host.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {

std::string_view Host::window_at(std::uint64_t offset) {
    constexpr std::uint64_t window_size = 4096;
    if (offset - window_offset_ >= window_.size()) {
        window_.renew(*this, std::min(window_size, size_ - offset));
        window_offset_ = offset;
        read(offset, window_.span());
    }
    return std::string_view(window_.data(), window_.size()).substr(offset - window_offset_);
}

bool Host::fail(const char* problem, FaultKind kind) {
    if (!has_failed())
        fault_ = {kind, problem};
    return false;
}

} // namespace parallel_copy::parquet
