// The steps of reading a row that only the leader may take. A worker's reader lists them in place of taking
// them, so the leader takes them in the order in which its own reader would.
#pragma once

#include "rows/row_reader.hpp"

namespace parallel_copy {

// It is followed by its argument and a NUL, and by the value that errors show if that is another.
struct DeferredStep {
    enum class Kind : uint8 {
        convert,      // Call the type's function.
        take_default, // It has no argument.
        skip_row,     // The argument is the payload of Message::skipped_row.
    };
    enum class Shown : uint8 { row, null, argument, other };

    Kind kind;
    Shown shown;
    AttrNumber attribute;
    bool has_argument;
    uint32 argument_size;
    uint32 shown_size;

    char* argument() { return has_argument ? reinterpret_cast<char*>(this + 1) : nullptr; }
    std::optional<std::string_view> shown_value() const;
    std::size_t size() const { return MAXALIGN(sizeof(*this) + argument_size + 1 + shown_size); }
};

class DeferredSteps final : DefaultTaker {
public:
    DeferredSteps(const ReaderContext& context, RowReader& reader);

    // The reader defers from the first of these until the second.
    void step_in();
    void step_out();

    void note_skipped_row(std::span<const char> head, std::span<const char> tail);
    // Makes null the columns whose value a step will give.
    void hide_values(bool* nulls) const;
    std::span<const char> list() const { return steps_.span(); }
    void clear() { recycle(steps_); }

private:
    struct StandIn {
        DeferredSteps* steps;
        AttrNumber attribute;
        FmgrInfo function; // Changes places with the reader's.
    };

    static Datum defer_call(FunctionCallInfo call);
    void take_default(AttrNumber attribute) override;
    void add(DeferredStep::Kind kind, AttrNumber attribute, std::optional<std::string_view> argument);
    void swap_functions();

    RowReader& reader_;
    ColumnDefaults& defaults_;
    const ErrorPosition& position_;
    ValueForm form_;
    Array<StandIn> stand_ins_;
    Array<char> steps_;
};

} // namespace parallel_copy
