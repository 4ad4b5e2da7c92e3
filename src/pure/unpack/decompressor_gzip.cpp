// ISA-L inflates the data of a member, several times as fast as zlib. The header and the trailer (RFC 1952)
// are read here: ISA-L forgets a header's flags when it comes in pieces, and on ARM some releases end a
// stream too early if they are asked for its checksum.
#include "pure/unpack/decompressor_libraries.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

class GzipReader {
public:
    GzipReader() { isal_inflate_init(&inflater_); }

    LibraryStep run(std::span<const char> input, std::span<char> output) {
        step_ = {};
        while (step_.problem == nullptr && !step_.ended_member) {
            if (part_ == Part::data) {
                if (!inflate(input.subspan(step_.consumed), output))
                    break;
            } else if (step_.consumed < input.size()) {
                take(static_cast<std::uint8_t>(input[step_.consumed++]));
            } else {
                break;
            }
        }
        return step_;
    }

private:
    enum class Part : std::uint8_t {
        magic_and_flags,
        time_and_system,
        extra_size,
        extra,
        name,
        comment,
        header_check,
        data,
        data_check,
        data_size,
    };

    static constexpr std::uint8_t has_header_check = 0x02;
    static constexpr std::uint8_t has_extra = 0x04;
    static constexpr std::uint8_t has_name = 0x08;
    static constexpr std::uint8_t has_comment = 0x10;
    static constexpr std::uint8_t reserved_flags = 0xE0;

    void require(bool holds, const char* problem) {
        if (!holds && step_.problem == nullptr) {
            step_.status = Decompressor::Status::corrupt;
            step_.problem = problem;
        }
    }

    bool is_present(Part part) const {
        switch (part) {
        case Part::extra_size:
            return (flags_ & has_extra) != 0;
        case Part::extra:
            return extra_size_ > 0;
        case Part::name:
            return (flags_ & has_name) != 0;
        case Part::comment:
            return (flags_ & has_comment) != 0;
        case Part::header_check:
            return (flags_ & has_header_check) != 0;
        default:
            return true;
        }
    }

    bool is_complete(std::uint8_t last_byte) const {
        switch (part_) {
        case Part::time_and_system:
            return taken_ == 6;
        case Part::extra_size:
        case Part::header_check:
            return taken_ == 2;
        case Part::extra:
            return taken_ == extra_size_;
        case Part::name:
        case Part::comment:
            return last_byte == 0;
        default:
            return taken_ == 4;
        }
    }

    void begin_next_part() {
        taken_ = 0;
        number_ = 0;
        do {
            part_ = static_cast<Part>(static_cast<int>(part_) + 1);
        } while (!is_present(part_));
    }

    // A byte of the header or the trailer.
    void take(std::uint8_t byte) {
        if (part_ < Part::header_check)
            header_crc_ = crc32_gzip_refl(header_crc_, &byte, 1);
        if (taken_ < sizeof number_)
            number_ |= std::uint32_t{byte} << 8 * taken_;
        taken_++;
        if (!is_complete(byte))
            return;

        switch (part_) {
        case Part::magic_and_flags: // Decompressor has checked the magic.
            flags_ = byte;
            require((flags_ & reserved_flags) == 0, "unknown header flags set");
            break;
        case Part::extra_size:
            extra_size_ = number_;
            break;
        case Part::header_check:
            require(number_ == (header_crc_ & 0xFFFF), "header crc mismatch");
            break;
        case Part::data_check:
            require(number_ == data_crc_, "incorrect data check");
            break;
        case Part::data_size:
            require(number_ == data_size_, "incorrect length check");
            end_member();
            return;
        default:
            break;
        }
        begin_next_part();
    }

    void end_member() {
        step_.ended_member = true;
        part_ = Part::magic_and_flags;
        taken_ = number_ = extra_size_ = header_crc_ = data_crc_ = data_size_ = 0;
        isal_inflate_reset(&inflater_);
    }

    // Returns true at the end of the data.
    bool inflate(std::span<const char> input, std::span<char> output) {
        constexpr std::size_t most = std::size_t{1} << 30; // ISA-L counts in 32 bits.
        const std::size_t offered = std::min(input.size(), most);
        auto* const out = reinterpret_cast<std::uint8_t*>(output.data());
        inflater_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
        inflater_.avail_in = offered;
        inflater_.next_out = out;
        inflater_.avail_out = std::min(output.size(), most);

        const int result = isal_inflate(&inflater_);
        require(result != ISAL_INVALID_LOOKBACK, "invalid distance too far back");
        require(result != ISAL_INVALID_SYMBOL, "invalid code");
        require(result == ISAL_DECOMP_OK, "invalid block");
        if (result != ISAL_DECOMP_OK)
            return false;
        step_.produced = inflater_.next_out - out;
        data_crc_ = crc32_gzip_refl(data_crc_, out, step_.produced);
        data_size_ += step_.produced;

        if (inflater_.block_state != ISAL_BLOCK_FINISH) {
            consume(input.first(offered - inflater_.avail_in));
            return false;
        }
        begin_next_part();
        // ISA-L reads up to eight bytes ahead, which may have come with earlier input. Depending on its
        // release, they are now in its bit buffer or counted as available.
        const std::size_t unused = inflater_.avail_in + inflater_.read_in_length / 8;
        step_.consumed += offered - std::min(unused, offered);
        for (std::size_t back = unused - std::min(unused, offered); back > 0; --back)
            take(latest_[latest_.size() - back]);
        return true;
    }

    void consume(std::span<const char> bytes) {
        step_.consumed += bytes.size();
        const std::span<const char> added = bytes.last(std::min(bytes.size(), latest_.size()));
        std::copy(added.begin(), added.end(),
                  std::shift_left(latest_.begin(), latest_.end(), std::ssize(added)));
    }

    inflate_state inflater_;
    LibraryStep step_;
    Part part_ = Part::magic_and_flags;
    std::uint8_t flags_ = 0;
    std::uint64_t taken_ = 0;  // Bytes of the part.
    std::uint32_t number_ = 0; // The first four of them.
    std::uint32_t extra_size_ = 0;
    std::uint32_t header_crc_ = 0;
    std::uint32_t data_crc_ = 0;
    std::uint32_t data_size_ = 0;          // Modulo 4 GB, as in the trailer.
    std::array<std::uint8_t, 8> latest_{}; // The last bytes that ISA-L has consumed.
};

} // namespace

constinit const DecompressorLibrary gzip_library{
    .open = []() -> void* { return new (std::nothrow) GzipReader; },
    .run = [](void* context, std::span<const char> input,
              std::span<char> output) { return static_cast<GzipReader*>(context)->run(input, output); },
    .close = [](void* context) { delete static_cast<GzipReader*>(context); },
};

} // namespace parallel_copy
