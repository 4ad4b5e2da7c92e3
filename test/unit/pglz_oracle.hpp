// The server's own pglz, which its client libraries include.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

extern "C" std::int32_t pglz_compress(const char* source, std::int32_t size, char* out, const void* strategy);

namespace parallel_copy {

inline std::optional<std::string> compress_as_server(std::string_view value) {
    std::string out(value.size() + 4, '\0');
    const std::int32_t size =
        pglz_compress(value.data(), static_cast<std::int32_t>(value.size()), out.data(), nullptr);
    if (size < 0)
        return std::nullopt;
    out.resize(size);
    return out;
}

} // namespace parallel_copy
