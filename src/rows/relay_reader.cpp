#include "rows/relay_reader.hpp"

#include "server/versions/common.hpp"

namespace parallel_copy {

RelayReader::RelayReader(const ReaderContext& context, MakeReader make_own)
    : RowReader(context), leader_(context.leader), own_(*make<LaggingReader>(context, make_own)),
      layout_(context) {}

void RelayReader::begin(const Chunk& chunk, const char* data) {
    own_.expect(chunk, data);
    rows_given_ = 0;
    has_taken_over_ = false;
    fields_ = plan_.fields_at(chunk.line_before);
    defaults_.expect(fields_);
    layout_.begin(fields_, {data, chunk.size});
    position_.first_row = chunk.has_first_row ? data : nullptr;
}

void RelayReader::take_over(bool has_evidence_of_next) {
    has_taken_over_ = true;
    own_.resume_after(rows_given_, has_evidence_of_next);
}

Decoded RelayReader::read_row(Datum* values, bool* nulls) {
    rows_given_++;
    if (has_taken_over_)
        return own_.read_row(values, nulls);

    std::span<char> steps = layout_.unpack(*supplied_, position_, values, nulls);
    text_ = position_.row;
    while (!steps.empty()) {
        auto& step = *reinterpret_cast<DeferredStep*>(steps.data());
        if (!take_step(step, values, nulls))
            return Decoded::bad_row;
        steps = steps.subspan(step.size());
    }
    return values_in<DecodedRow>(supplied_->payload())[0].outcome;
}

// Returns false if ON_ERROR skips the row.
bool RelayReader::take_step(DeferredStep& step, Datum* values, bool* nulls) {
    if (step.kind == DeferredStep::Kind::skip_row) {
        leader_.send(Message::skipped_row, {step.argument(), step.argument_size});
        return false;
    }
    if (step.shown != DeferredStep::Shown::row)
        position_.column = NameStr(TupleDescAttr(descriptor_, step.attribute - 1)->attname);
    position_.value = step.shown_value();

    bool is_good = true;
    if (step.kind == DeferredStep::Kind::take_default) {
        defaults_.evaluate(step.attribute, values, nulls);
    } else {
        nulls[step.attribute - 1] = !step.has_argument;
        is_good = convert(step, values[step.attribute - 1]);
    }
    if (!is_good)
        leader_.send(Message::skipped_row,
                     bytes_of(SkippedRow{position_.line, step.attribute, !step.has_argument}),
                     position_.value.value_or("").substr(0, shown_value_bytes));
    position_.column = nullptr;
    return is_good;
}

bool RelayReader::convert(DeferredStep& step, Datum& value) {
    TypeFunction& reader = functions_[step.attribute - 1];
    const int32 typmod = TupleDescAttr(descriptor_, step.attribute - 1)->atttypmod;
    if (plan_.traits.values == ValueForm::text) {
        // The function may write to its argument, which an error has to show as it was.
        char* text = step.has_argument ? pnstrdup(step.argument(), step.argument_size) : nullptr;
        return versions::call_input_function(&reader.function, text, reader.parameter, typmod,
                                             policy_.skip_bad_rows, &value);
    }

    const auto size = static_cast<int>(step.argument_size);
    StringInfoData bytes{step.argument(), size, size + 1, 0};
    value =
        ReceiveFunctionCall(&reader.function, step.has_argument ? &bytes : nullptr, reader.parameter, typmod);
    if (bytes.cursor != bytes.len)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("incorrect binary data format"));
    return true;
}

// A format without text may have to compose it, which would be wasted on the rows that are not rejected.
std::string_view RelayReader::row_text() const {
    return !has_taken_over_ && plan_.traits.has_text_rows && text_ ? *text_
                                                                   : own_.after(rows_given_).row_text();
}

bool RelayReader::abandon_row() {
    if (!has_taken_over_)
        return true;
    RowReader& own = own_.after(rows_given_);
    own.look_up_functions();
    return own.abandon_row();
}

} // namespace parallel_copy
