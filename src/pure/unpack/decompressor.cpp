// A library reads each member. What may come between and after members is decided here, alike for all three.
#include "pure/unpack/decompressor.hpp"

#include "pure/unpack/decompressor_libraries.hpp"

#include <algorithm>
#include <type_traits>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

constexpr const char* trailing_bytes = "other bytes follow the compressed data";

} // namespace

static_assert(std::is_trivially_destructible_v<Decompressor>);

Decompressor::Step Decompressor::decompress(std::span<const char> input, std::span<char> output) {
    Step step;
    for (bool goes_on = status_ == Status::good; goes_on && step.produced < output.size();) {
        const std::span<const char> rest = input.subspan(step.consumed);
        switch (place_) {
        case Place::between_members:
            goes_on = start_member(rest);
            break;
        case Place::in_member:
            goes_on = continue_member(rest, output.subspan(step.produced), step);
            break;
        case Place::in_padding:
            goes_on = skip_padding(rest, step);
            break;
        }
    }
    step.status = status_;
    return step;
}

bool Decompressor::start_member(std::span<const char> input) {
    if (input.empty())
        return false;
    // Tapes and some archivers fill up the last block of a gzip file with zeros.
    const bool is_padding = packing_ == Packing::gzip && has_whole_member_ && input.front() == '\0';
    place_ = is_padding ? Place::in_padding : Place::in_member;
    member_consumed_ = 0;
    return true;
}

bool Decompressor::continue_member(std::span<const char> input, std::span<char> output, Step& step) {
    // libzstd takes a series of calls that do nothing for an error.
    if (input.empty() && !may_hold_output_)
        return false;
    if (!accepts_magic(input))
        return fail(Status::corrupt, has_whole_member_ ? trailing_bytes : "the signature is wrong");

    const DecompressorLibrary& library = library_for(packing_);
    if (context_ == nullptr)
        context_ = library.open();
    if (context_ == nullptr)
        return fail(Status::out_of_memory, "out of memory");

    // libzstd takes a shortcut with fewer checks when it is given a small frame whole. Prevent that, or the
    // size of the pieces would decide whether an odd frame is accepted.
    if (member_consumed_ == 0 && !input.empty())
        input = input.first(1);
    const LibraryStep done = library.run(context_, input, output);
    step.consumed += done.consumed;
    step.produced += done.produced;
    if (done.status != Status::good)
        return fail(done.status, done.problem);
    member_consumed_ += done.consumed;
    may_hold_output_ = done.produced > 0;
    if (done.ended_member) {
        place_ = Place::between_members;
        has_whole_member_ = true;
    }
    return done.consumed > 0 || done.produced > 0;
}

// The libraries wait for a whole header, so a stray byte at the end would pass for a truncated member. And
// libzstd may be built to read its pre-release formats, to which its limit on the window does not apply.
bool Decompressor::accepts_magic(std::span<const char> input) {
    if (member_consumed_ >= magic_size)
        return true;
    const std::size_t added = std::min(input.size(), magic_size - member_consumed_);
    std::copy_n(input.begin(), added, magic_.begin() + member_consumed_);
    return may_start_member(packing_, {magic_.data(), member_consumed_ + added});
}

bool Decompressor::skip_padding(std::span<const char> input, Step& step) {
    if (std::any_of(input.begin(), input.end(), [](char byte) { return byte != '\0'; }))
        return fail(Status::corrupt, trailing_bytes);
    step.consumed += input.size();
    return false;
}

bool Decompressor::fail(Status status, const char* problem) {
    status_ = status;
    problem_ = problem;
    return false;
}

bool Decompressor::is_between_members() const {
    return status_ == Status::good && place_ != Place::in_member;
}

const char* Decompressor::problem() const {
    return problem_;
}

void Decompressor::close() {
    if (context_ != nullptr)
        library_for(packing_).close(context_);
    context_ = nullptr;
}

} // namespace parallel_copy
