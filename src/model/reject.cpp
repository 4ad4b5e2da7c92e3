#include "model/reject.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

struct Head {
    uint64 line;
    uint64 offset;
    int sqlstate;
    uint32 column_size;
    uint64 message_size;
};

// Both ends stay, as the reason may come after the value.
std::string_view abridge(const char* message) {
    constexpr int head_bytes = 800;
    constexpr int tail_bytes = 200;
    int size = static_cast<int>(std::strlen(message));
    if (size <= head_bytes + tail_bytes)
        return message;
    return psprintf("%s...%s", pnstrdup(message, pg_mbcliplen(message, size, head_bytes)),
                    message + pg_mbcliplen(message, size, size - tail_bytes));
}

} // namespace

bool is_rejectable(const ErrorData& error) {
    switch (ERRCODE_TO_CATEGORY(error.sqlerrcode)) {
    case ERRCODE_DATA_EXCEPTION:
        return error.sqlerrcode != ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED;
    case ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION:
    case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
        return true;
    default:
        return false;
    }
}

Reject reject_for(const ErrorData& error) {
    return {.sqlstate = error.sqlerrcode,
            .column = error.column_name != nullptr ? error.column_name : "",
            .message = error.message != nullptr ? abridge(error.message) : ""};
}

std::span<const char> pack_reject(const Reject& reject) {
    Array<char> bytes;
    bytes.reserve(sizeof(Head) + reject.column.size() + reject.message.size());
    bytes.append(bytes_of(Head{reject.line, reject.row.offset, reject.sqlstate,
                               static_cast<uint32>(reject.column.size()), reject.message.size()}));
    for (std::string_view part : {reject.column, reject.message})
        bytes.append(part);
    return bytes.span();
}

Reject unpack_reject(std::span<const char> bytes) {
    Head head{};
    std::memcpy(&head, bytes.data(), sizeof(head));
    std::string_view parts(bytes.data() + sizeof(head), bytes.size() - sizeof(head));
    return {head.line,
            head.sqlstate,
            parts.substr(0, head.column_size),
            parts.substr(head.column_size, head.message_size),
            {parts.substr(head.column_size + head.message_size), head.offset}};
}

} // namespace parallel_copy
