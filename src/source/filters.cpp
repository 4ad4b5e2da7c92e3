#include "source/filters.hpp"

#include "model/stages.hpp"
#include "pure/unpack/utf16.hpp"
#include "source/damage.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

Unpacker::Unpacker(Source& source, Packing packing)
    : Filter(source), source_(source), method_(packing == Packing::gzip   ? "gzip"
                                               : packing == Packing::zstd ? "zstd"
                                                                          : "lz4"),
      decompressor_(packing) {
    cleanup_.func = [](void* decompressor) { static_cast<Decompressor*>(decompressor)->close(); };
    cleanup_.arg = &decompressor_;
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &cleanup_);
}

std::size_t Unpacker::fetch(char* bytes, std::size_t size) {
    std::size_t count = 0;
    in_stage(Stage::decompress, [&] { count = decompress(bytes, size); });
    return count;
}

std::size_t Unpacker::decompress(char* bytes, std::size_t size) {
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        Decompressor::Step step = decompressor_.decompress(input_.unread(), {bytes, size});
        input_.skip(step.consumed);
        if (step.status != Decompressor::Status::good)
            raise(step.status);
        if (step.produced > 0)
            return step.produced;
        if (step.consumed == 0 && !input_.fetch_ahead())
            break;
    }
    if (input_.is_exhausted())
        finish();
    return 0;
}

void Unpacker::finish() {
    exhausted_ = true;
    if (!was_abandoned() && !(input_.at_end() && decompressor_.is_between_members()))
        raise_truncated(source_, method_);
}

void Unpacker::raise(Decompressor::Status status) const {
    if (status == Decompressor::Status::out_of_memory)
        raise_out_of_memory(source_);
    if (status == Decompressor::Status::window_too_large)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("%s data in %s needs too much memory to decompress", method_, source_.description()),
                errhint("Load it FROM PROGRAM 'zstd -dc --long=31 ...'."));
    raise_corrupt(source_, method_, decompressor_.problem());
}

std::size_t ArchiveUnpacker::fetch(char* bytes, std::size_t size) {
    std::size_t count = 0;
    in_stage(Stage::decompress, [&] {
        if (std::exchange(has_begun_, true) || reader_.next_entry())
            count = reader_.read(bytes, size, source_);
    });
    exhausted_ = count == 0;
    return count;
}

Utf16Reader::BrokenUnit* Utf16Reader::first_from(uint64 position) const {
    return std::partition_point(broken_.begin(), broken_.end(),
                                [&](const BrokenUnit& unit) { return unit.position < position; });
}

std::optional<std::string_view> Utf16Reader::broken_unit_at(uint64 position) const {
    const BrokenUnit* unit = first_from(position);
    if (unit == broken_.end() || unit->position != position)
        return std::nullopt;
    return std::string_view(unit->bytes.data(), unit->size);
}

void Utf16Reader::note_broken_units(std::string_view units, std::string_view text) {
    if (text.find(broken_unit_byte) == std::string_view::npos)
        return;
    // The reader may hold back what looks like the start of a character.
    BrokenUnit* wanted = first_from(position() - std::min<uint64>(position(), MAX_CONVERSION_INPUT_LENGTH));
    if (wanted != broken_.begin())
        broken_.resize(std::copy(wanted, broken_.end(), broken_.begin()) - broken_.begin());

    for (std::size_t at = 0, unit = 0; at < text.size();) {
        if (text[at] == broken_unit_byte) {
            BrokenUnit& broken = broken_.push({produced_ + at, {}, 0});
            broken.size = units.copy(broken.bytes.data(), broken.bytes.size(), unit);
        }
        int size = pg_utf_mblen(reinterpret_cast<const unsigned char*>(&text[at]));
        at += size;
        unit += size == 4 ? 4 : 2;
    }
}

std::size_t Utf16Reader::fetch(char* bytes, std::size_t size) {
    Assert(size >= 4);
    for (;;) {
        bool is_all = input_.is_exhausted();
        Utf16Step step =
            utf16_to_utf8(input_.unread(), big_endian_, is_all && !was_abandoned(), {bytes, size});
        note_broken_units(input_.unread().substr(0, step.consumed), {bytes, step.produced});
        produced_ += step.produced;
        input_.skip(step.consumed);
        if (step.produced > 0)
            return step.produced;
        exhausted_ = is_all;
        if (is_all || (!input_.fetch_ahead() && !input_.is_exhausted()))
            return 0;
    }
}

} // namespace parallel_copy
