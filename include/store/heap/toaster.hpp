// Shrinks a wide row by the server's rules, with a faster compressor. Values that move out of line become
// chunk tuples, which are written later with their row.
#pragma once

#include "store/heap/toast_table.hpp"

#include "pure/pglz/encoder.hpp"

extern "C" {
#include "access/toast_helper.h"
}

namespace parallel_copy {

class Toaster {
public:
    struct Output {
        ToastTable& table;
        uint32 leaf;
        Arena& memory;
        Array<HeapRow>& chunks;
    };

    // Returns the values to store, in the current memory context.
    Datum* toast(Relation table, const TupleFormer& former, const Datum* values, bool* nulls, Output output);

private:
    void shrink(std::size_t header_size, const Output& output);
    bool exceeds(std::size_t limit) const;
    void compress(int column);
    varlena* compress_with_pglz(const varlena* value);
    void move_out_of_line(int column, const Output& output);

    ToastTupleContext row_{};
    PglzEncoder* encoder_ = nullptr;
    MemoryContext context_ = CurrentMemoryContext;
    Array<char> compressed_;
};

} // namespace parallel_copy
