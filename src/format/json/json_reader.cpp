#include "format/json/json_reader.hpp"

#include "format/json/json_errors.hpp"
#include "format/json/remarks.hpp"
#include "format/text/marked_bytes.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// The text of a value that fits its page uncompressed is seldom longer.
constexpr std::size_t longest_direct_value = BLCKSZ;

[[gnu::always_inline]] inline bool is_plain(unsigned plain_kinds, const json::Value& value) {
    return (plain_kinds >> static_cast<unsigned>(value.kind) & 1) != 0 && !value.has_escapes;
}

[[gnu::always_inline]] inline std::string_view plain_text(const json::Value& value) {
    const std::size_t quote_size = value.kind == json::Kind::string ? 1 : 0;
    return {value.text.data() + quote_size, value.text.size() - 2 * quote_size};
}

// The decoders of json and jsonb check a container themselves.
json::Value as_container(std::string_view row) {
    return {row, json::Kind::object};
}

} // namespace

JsonReader::JsonReader(const ReaderContext& context)
    : RowReader(context), leader_(context.leader), keys_(plan_, descriptor_), writer_(plan_),
      log_(plan_, descriptor_, leader_), respeller_(plan_, descriptor_, log_),
      targets_(make_span<Target>(all_columns_.size())), field_of_(make_span<int>(descriptor_->natts)),
      null_columns_(make_span<uint16>(descriptor_->natts)), splitter_({}, plan_.kernel),
      documents_(make_span<json::Value>(targets_.size())) {
    std::ranges::fill(field_of_, no_field);
    for (std::size_t field = 0; field < targets_.size(); field++) {
        targets_[field] = target_for(all_columns_[field]);
        field_of_[all_columns_[field].index] = static_cast<int>(field);
    }
    can_form_tuples_ = can_form_tuples();
}

JsonReader::Target JsonReader::target_for(const FieldColumn& column) const {
    Form_pg_attribute attribute = TupleDescAttr(descriptor_, column.index);
    Target target{JsonTarget::of(attribute->atttypid), column};
    target.plain_kinds = writer_.plain_kinds(target);
    if (respeller_.rule(column.index).is_respelled)
        target.plain_kinds &= ~(1U << static_cast<unsigned>(json::Kind::string));
    target.checks_null = !passes_null(column.fast_type) && get_typtype(attribute->atttypid) == TYPTYPE_DOMAIN;
    target.has_default = defaults_.has_default(attribute->attnum);
    target.is_required = attribute->attnotnull || target.checks_null;
    return target;
}

bool JsonReader::can_form_tuples() const {
    for (int i = 0; i < descriptor_->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(descriptor_, i);
        // Our decoders give short headers, which plain storage forbids.
        if (field_of_[i] == no_field ? defaults_.has_default(attribute->attnum) || attribute->attnotnull
                                     : attribute->attlen == -1 && attribute->attstorage == TYPSTORAGE_PLAIN)
            return false;
    }
    return true;
}

void JsonReader::begin(const Chunk& chunk, const char* data) {
    prepare_for(chunk, data);
    splitter_ = json::Splitter(chunk.json_start, plan_.kernel);
    next_ = data;
    end_ = data + chunk.size;
    const bool has_marks = plan_.invalid_bytes == InvalidBytes::mark && has_marked_bytes({data, chunk.size});
    marked_encoding_ = has_marks ? std::optional(chunk.encoding) : std::nullopt;
    is_peeked_ = is_rehearsing_ = false;
    replacements_ = 0;
    log_.forget_objection();
    begin_chunk(can_form_tuples_ && !plan_.checks.is_closed);
}

void JsonReader::end() {
    if (has_met_record_ && !keys_.met_operands().empty())
        leader_.send(Message::evidence, bytes_of(Remark::met_operands), bytes_of(keys_.met_operands()));
    if (replacements_ > 0)
        leader_.send(Message::evidence, bytes_of(Remark::replacements), bytes_of(replacements_));
}

inline const json::Row& JsonReader::peek_row() {
    if (!std::exchange(is_peeked_, true))
        row_ = splitter_.take_row(next_, end_);
    writer_.unescaper.replacements = 0;
    log_.line = row_.number;
    return row_;
}

inline void JsonReader::pass_row() {
    is_peeked_ = is_checked_ = false;
    position_.move_to(row_.number, row_.text);
}

// Comes before any error about a value, so that a row's error does not depend on the way that it took.
void JsonReader::check_row() {
    if (std::exchange(is_checked_, true))
        return;
    if (marked_encoding_ && has_marked_bytes(row_.text))
        raise_marked_bytes(row_.text, *marked_encoding_);
    check_json_row(row_.text, !plan_.whole_documents);
}

std::span<const json::Value> JsonReader::locate_values() {
    peek_row();
    pass_row();
    if (plan_.whole_documents) {
        // An operand's type need not be one that checks it.
        if (!plan_.assignments.operands.empty())
            check_row();
        std::ranges::fill(documents_, as_container(row_.text));
        return documents_;
    }
    if (!keys_.locate_quickly(row_.text)) {
        check_row();
        keys_.locate(row_.text);
        has_met_record_ = true;
        if (!is_rehearsing_)
            report_dropped_keys();
    }
    return keys_.values();
}

void JsonReader::report_dropped_keys() {
    for (const std::string_view key : keys_.dropped_keys()) {
        if (reported_keys_.size() > max_named_keys)
            break;
        const std::string_view shown = shorten_for_display(key);
        if (std::find(reported_keys_.begin(), reported_keys_.end(), shown) == reported_keys_.end()) {
            reported_keys_.push(MemoryContextStrdup(memory_, shown.data()));
            leader_.send(Message::evidence, bytes_of(Remark::dropped_key), shown);
        }
    }
    keys_.accept_dropped_keys();
}

Decoded JsonReader::read_row(Datum* values, bool* nulls) {
    const std::span<const json::Value> given = locate_values();
    char* scratch = scratch_.data();
    bool lacks_keys = false;
    for (std::size_t field = 0; field < given.size(); field++) {
        const json::Value& value = given[field];
        const Target& target = targets_[field];
        const FieldColumn column = target.column;
        nulls[column.index] = value.kind <= json::Kind::null;
        if (likely(is_plain(target.plain_kinds, value))) {
            const std::string_view text = plain_text(value);
            if (likely(decode_text(column.fast_type, {surroundings_, column.typmod, text.data(), text.size(),
                                                      scratch, values[column.index]})))
                continue;
        }
        if (value.kind == json::Kind::absent && target.has_default)
            lacks_keys = true;
        else if (value.kind > json::Kind::null || target.checks_null)
            read_slowly(field, value, values, nulls);
    }
    log_.end_row();
    // Last, so that a row with a bad value takes nothing from a sequence.
    if (lacks_keys)
        fill_absent(given, values, nulls);
    replacements_ += writer_.unescaper.replacements;
    return Decoded::row;
}

Decoded JsonReader::rehearse_row(Datum* values, bool* nulls) {
    is_rehearsing_ = true;
    if (policy_.survives_bad_values())
        return read_row(values, nulls);
    fill_absent(locate_values(), values, nulls);
    return Decoded::row;
}

void JsonReader::fill_absent(std::span<const json::Value> given, Datum* values, bool* nulls) {
    for (std::size_t field = 0; field < given.size(); field++) {
        if (given[field].kind == json::Kind::absent && targets_[field].has_default)
            defaults_.evaluate(fields_[field].attribute, values, nulls);
    }
}

// Offers the value's text to "decode", as the reading options have it. Returns nothing if that takes it, and
// else what is left for the server to do. It raises no error.
template <class Decode>
std::optional<Respelled> JsonReader::convert(const Target& target, const Written& written,
                                             const json::Value& value, Decode decode) {
    if (written.kind == Written::Kind::null)
        return Respelled{Respelled::Kind::null};
    const ValueRule& rule = respeller_.rule(target.column.index);
    Respelled respelled{Respelled::Kind::text, written.text};
    // JSON's own numbers are written alike everywhere.
    if (rule.is_respelled && !(value.is_number() && is_numeric(rule.kind))) {
        if (std::string_view text = written.text; respeller_.start(rule, text) && decode(text))
            return std::nullopt;
        respelled = respeller_.respell(rule.kind, written.text);
    }
    if (respelled.kind == Respelled::Kind::text && decode(respelled.text))
        return std::nullopt;
    return respelled;
}

// In the row's memory, since the text may be longer than it was in the chunk.
bool JsonReader::decode_aside(const Target& target, std::string_view text, Datum& datum) {
    const FieldColumn& column = target.column;
    const std::size_t room =
        text.size() + scratch_overhead(column.fast_type, column.typmod) + 4 * input_padding;
    auto* scratch = static_cast<char*>(palloc_extended(room, MCXT_ALLOC_HUGE));
    return decode_text(column.fast_type,
                       {surroundings_, column.typmod, text.data(), text.size(), scratch, datum});
}

void JsonReader::read_slowly(std::size_t field, const json::Value& value, Datum* values, bool* nulls) {
    const Target& target = targets_[field];
    const int index = target.column.index;
    const Oid type = TupleDescAttr(descriptor_, index)->atttypid;
    const bool is_document = target.takes_json && !target.is_array;
    auto point_at_value = [&] {
        check_row();
        position_.column = column_name(field);
        position_.value = value.kind > json::Kind::null ? std::optional(plain_text(value)) : std::nullopt;
    };

    Written written =
        value.kind == json::Kind::absent ? Written{Written::Kind::null} : writer_.write(target, value);
    if (written.kind > Written::Kind::null) {
        point_at_value();
        raise_unwritten(written.kind, writer_, type);
    }
    // The decoder has declined a container already.
    auto decode = [&](std::string_view text) {
        return !(is_document && value.is_nested()) && decode_aside(target, text, values[index]);
    };
    std::optional<Respelled> rest = convert(target, written, value, decode);
    if (!rest)
        return;
    nulls[index] = rest->kind == Respelled::Kind::null;
    if (nulls[index] && !target.checks_null)
        return;

    point_at_value();
    if (rest->kind == Respelled::Kind::for_template)
        rest = respeller_.apply_template(target.kind, rest->text, false);
    if (rest->kind == Respelled::Kind::refused)
        raise_misspelt(plain_text(value), type, is_dated(target.kind));
    const std::string_view text = is_document ? writer_.mend(rest->text) : rest->text;
    TypeFunction& reader = functions_[index];
    values[index] =
        InputFunctionCall(&reader.function, nulls[index] ? nullptr : pnstrdup(text.data(), text.size()),
                          reader.parameter, target.column.typmod);
    position_.column = nullptr;
}

bool JsonReader::try_row(TupleData& data) {
    const std::string_view row = peek_row().text;
    if (plan_.whole_documents)
        documents_[0] = as_container(row);
    else if (!keys_.locate_quickly(row))
        return false;
    const json::Value* const given = plan_.whole_documents ? documents_.data() : keys_.values().data();

    // One value, with any blanks, cannot go from the limit to the end of the room.
    static_assert(TOAST_TUPLE_THRESHOLD + types::Bpchar::max_typmod + 2 * longest_direct_value <
                  TupleData::room);
    const char* const limit = data.start + data.limit;
    surroundings_.limit_tuple(limit);
    char* out = data.start;
    uint16 infomask = 0;
    uint16* next_null = null_columns_.data();
    for (const int& field : field_of_) {
        if (field != no_field) {
            const json::Value& value = given[field];
            const Target& target = targets_[field];
            if (likely(is_plain(target.plain_kinds, value))) {
                const std::string_view text = plain_text(value);
                Datum datum = 0;
                clear_padding(out);
                if (unlikely(text.size() > longest_direct_value ||
                             !append_text(
                                 target.column.fast_type,
                                 {surroundings_, target.column.typmod, text.data(), text.size(), out, datum},
                                 infomask) ||
                             out > limit))
                    return false;
                continue;
            }
            if (value.kind > json::Kind::null) {
                // Copies, so that the loop's own can stay in registers.
                char* end = out;
                uint16 flags = infomask;
                const Appended appended = append_slowly(target, value, end, flags);
                out = end;
                infomask = flags;
                if (appended == Appended::nothing || out > limit)
                    return false;
                if (appended == Appended::value)
                    continue;
            }
            if (target.is_required || (value.kind == json::Kind::absent && target.has_default))
                return false;
        }
        *next_null++ = &field - field_of_.data();
    }
    clear_padding(out);
    data.size = out - data.start;
    data.infomask = infomask;
    data.null_columns = {null_columns_.data(), next_null};
    replacements_ += writer_.unescaper.replacements;
    pass_row();
    return true;
}

[[gnu::noinline]] JsonReader::Appended
JsonReader::append_slowly(const Target& target, const json::Value& value, char*& out, uint16& infomask) {
    if (value.text.size() > longest_direct_value)
        return Appended::nothing;
    const Written written = writer_.write(target, value);
    if (written.kind > Written::Kind::null)
        return Appended::nothing;
    auto append = [&](std::string_view text) __attribute__((noinline)) {
        char* end = out;
        uint16 flags = infomask;
        Datum datum = 0;
        clear_padding(end);
        if (text.size() > longest_direct_value ||
            !append_text(target.column.fast_type,
                         {surroundings_, target.column.typmod, text.data(), text.size(), end, datum}, flags))
            return false;
        out = end;
        infomask = flags;
        return true;
    };
    const std::optional<Respelled> rest = convert(target, written, value, append);
    return !rest ? Appended::value : rest->kind == Respelled::Kind::null ? Appended::null : Appended::nothing;
}

} // namespace parallel_copy
