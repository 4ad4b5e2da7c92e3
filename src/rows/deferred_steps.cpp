#include "rows/deferred_steps.hpp"

#include "rows/input_settings.hpp"

namespace parallel_copy {

static_assert(sizeof(DeferredStep) % MAXIMUM_ALIGNOF == 0, "a message's payload must be aligned");

std::optional<std::string_view> DeferredStep::shown_value() const {
    const auto* start = reinterpret_cast<const char*>(this + 1);
    if (shown == Shown::argument)
        return std::string_view(start, argument_size);
    if (shown == Shown::other)
        return std::string_view(start + argument_size + 1, shown_size);
    return std::nullopt;
}

DeferredSteps::DeferredSteps(const ReaderContext& context, RowReader& reader)
    : reader_(reader), defaults_(context.defaults), position_(context.position),
      form_(context.statement.input.traits.values) {
    for (int i = 0; i < context.columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(context.columns, i);
        if (context.statement.input.reads(column->attnum) && !workers_may_call_function_of(column->atttypid))
            stand_ins_.push({this, column->attnum});
    }
    // It is not strict, as a domain may refuse nulls.
    for (StandIn& stand_in : stand_ins_)
        stand_in.function = {.fn_addr = defer_call, .fn_extra = &stand_in};
}

void DeferredSteps::step_in() {
    swap_functions();
    defaults_.divert_to(this);
}

void DeferredSteps::step_out() {
    swap_functions();
    defaults_.divert_to(nullptr);
}

void DeferredSteps::swap_functions() {
    for (StandIn& stand_in : stand_ins_)
        std::swap(stand_in.function, reader_.function_of(stand_in.attribute));
}

Datum DeferredSteps::defer_call(FunctionCallInfo call) {
    const auto& stand_in = *static_cast<const StandIn*>(call->flinfo->fn_extra);
    char* given = DatumGetPointer(call->args[0].value);
    std::optional<std::string_view> argument;
    if (given == nullptr) {
        call->isnull = true;
    } else if (stand_in.steps->form_ == ValueForm::text) {
        argument = given;
    } else {
        auto* bytes = reinterpret_cast<StringInfo>(given);
        argument.emplace(bytes->data, bytes->len);
        bytes->cursor = bytes->len;
    }
    stand_in.steps->add(DeferredStep::Kind::convert, stand_in.attribute, argument);
    return 0;
}

void DeferredSteps::take_default(AttrNumber attribute) {
    add(DeferredStep::Kind::take_default, attribute, std::nullopt);
}

void DeferredSteps::note_skipped_row(std::span<const char> head, std::span<const char> tail) {
    Array<char> payload;
    payload.append(head);
    payload.append(tail);
    add(DeferredStep::Kind::skip_row, values_in<SkippedRow>(head)[0].attribute,
        std::string_view(payload.data(), payload.size()));
    payload.release();
}

void DeferredSteps::add(DeferredStep::Kind kind, AttrNumber attribute,
                        std::optional<std::string_view> argument) {
    using Shown = DeferredStep::Shown;
    Shown shown = Shown::other;
    if (position_.column == nullptr || kind == DeferredStep::Kind::skip_row)
        shown = Shown::row;
    else if (!position_.value)
        shown = Shown::null;
    else if (position_.value == argument)
        shown = Shown::argument;
    const std::string_view given = argument.value_or("");
    const std::string_view other = shown == Shown::other ? position_.value.value_or("") : "";

    const DeferredStep step{kind,
                            shown,
                            attribute,
                            argument.has_value(),
                            static_cast<uint32>(given.size()),
                            static_cast<uint32>(other.size())};
    const std::size_t end = steps_.size() + step.size();
    steps_.append(bytes_of(step));
    append_string(steps_, given);
    steps_.append(other);
    steps_.resize(end);
}

void DeferredSteps::hide_values(bool* nulls) const {
    for (std::span<const char> rest = list(); !rest.empty();) {
        const DeferredStep& step = values_in<DeferredStep>(rest)[0];
        nulls[step.attribute - 1] = true;
        rest = rest.subspan(step.size());
    }
}

} // namespace parallel_copy
