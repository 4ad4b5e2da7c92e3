#include "format/json/key_index.hpp"

#include "format/json/json_fields.hpp"
#include "format/text/column_kinds.hpp"
#include "model/error_position.hpp"
#include "pure/scan/kernels/table.hpp"

extern "C" {
#include "common/hashfn.h"
}

namespace parallel_copy {
namespace {

// Enough for the widest table, even with keys that are data, such as dates.
constexpr std::size_t max_leads = 8192;
constexpr std::size_t max_lead_size = 512;

Columns columns_of(const InputPlan& plan, TupleDesc table) {
    Array<FieldPlan> fields;
    fields.append(plan.fields.first(plan.fields.size() - plan.assignments.operands.size()));
    fields.append(plan.forbidden_fields);
    fields.append(plan.assignments.columns);
    return describe_columns(table, fields.span());
}

// Its memory is the C++ library's, and is released with the current context.
const sniff::ColumnNames* index_names(Columns columns) {
    auto* release = make<MemoryContextCallback>();
    auto* names = new (std::nothrow) sniff::ColumnNames(columns);
    if (names == nullptr)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
    release->func = [](void* held) { delete static_cast<sniff::ColumnNames*>(held); };
    release->arg = names;
    MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
    return names;
}

} // namespace

KeyIndex::KeyIndex(const InputPlan& plan, TupleDesc table)
    : plan_(plan), column_count_(plan.fields.size() - plan.assignments.operands.size()),
      columns_(columns_of(plan, table)),
      first_assigned_(static_cast<int>(column_count_ + plan.forbidden_fields.size())),
      holds_json_(make_span<bool>(plan.fields.size() + 1)), names_(index_names(columns_)),
      operand_names_(index_names(describe_operands(plan.assignments))),
      skim_(kernel_table(plan.kernel).skim_nesting), buckets_(make_span<Lead*>(2 * max_leads)),
      values_(make_span<json::Value>(plan.fields.size() + 1)), looseness_(make_span<int>(columns_.size())),
      operand_looseness_(make_span<int>(plan.assignments.operands.size())),
      met_operands_(make_span<bool>(operand_looseness_.size())) {
    for (std::size_t i = 0; i < plan.fields.size(); i++)
        holds_json_[i] = is_json_type(TupleDescAttr(table, plan.fields[i].attribute - 1)->atttypid);
}

// The text is at least as long. Both are padded.
[[gnu::always_inline]] inline bool KeyIndex::Lead::begins(const char* other) const {
    auto difference = [&](std::size_t offset) __attribute__((always_inline)) {
        return digits::load<uint64>(text.data() + offset) ^ digits::load<uint64>(other + offset);
    };
    std::size_t offset = 0;
    for (; offset + digits::word_size < text.size(); offset += digits::word_size) {
        if (difference(offset) != 0)
            return false;
    }
    return digits::align_right(difference(offset), text.size() - offset) == 0;
}

KeyIndex::Lead*& KeyIndex::bucket_of(std::string_view text) {
    std::size_t place =
        hash_bytes(reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
    while (buckets_[place %= 2 * max_leads] != nullptr && buckets_[place]->text != text)
        place++;
    return buckets_[place];
}

// Only valid leads are known, so this need not check what lies around the key.
[[gnu::noinline]] KeyIndex::Lead* KeyIndex::find_lead(const char* start, const char* end, bool is_first) {
    const char* mark = json::skip_spaces(start, end);
    if (mark == end || *mark != (is_first ? '{' : ','))
        return nullptr;
    const char* next = json::skip_spaces(mark + 1, end);
    json::Value key;
    if (next == end || (next = json::scan_string(next, end, key)) == nullptr ||
        (next = json::skip_spaces(next, end)) == end)
        return nullptr;
    next = json::skip_spaces(next + 1, end);
    Lead* lead = next < end ? bucket_of({start, next}) : nullptr;
    return lead != nullptr && lead->is_familiar ? lead : nullptr;
}

const char* KeyIndex::pass_nested(const char* start, const char* end, const Lead& lead,
                                  json::Value& value) const {
    std::size_t size = 0;
    if (Nesting nesting; lead.holds_json) {
        size = 1 + skim_(start + 1, end - start - 1, nesting);
        if (nesting.depth > 0)
            return nullptr;
    } else {
        const json::Checked checked =
            json::check_value({start, end}, json::max_depth - 1); // The record is a level.
        if (checked.problem != json::Problem::none)
            return nullptr;
        size = checked.offset;
    }
    value = {{start, size}, *start == '{' ? json::Kind::object : json::Kind::array};
    return start + size;
}

// Returns false if they have a value already.
bool KeyIndex::give_to_operands(int first, const json::Value& value) {
    const Assignments& assignments = plan_.assignments;
    if (values_[column_count_ + first].kind != json::Kind::absent)
        return false;
    assignments.each_use_of(
        {.echo = assignments.attribute_of(assignments.operands[first])},
        [&](AttrNumber use) { values_[column_count_ + (use - assignments.first_operand)] = value; });
    met_operands_[first] = true;
    return true;
}

bool KeyIndex::locate_quickly(std::string_view row) {
    if (row.size() < 2 || row.back() != '}')
        return false;
    const std::span<json::Value> values = values_;
    for (json::Value& value : values)
        value.kind = json::Kind::absent;
    const json::Value* const dropped = &values.back();
    const char* next = row.data();
    const char* const end = next + row.size() - 1;
    for (Lead** link = &first_lead_;;) {
        Lead* lead = *link;
        if (unlikely(lead == nullptr || lead->text.size() >= static_cast<std::size_t>(end - next) ||
                     !lead->begins(next) || next[lead->text.size()] == ' ')) {
            if (link != &first_lead_ && json::skip_spaces(next, end) == end)
                return true;
            lead = find_lead(next, end, link == &first_lead_);
            if (lead == nullptr)
                return false;
            *link = lead;
        }
        link = &lead->next;
        next += lead->text.size();

        json::Value* value = &values[lead->slot];
        if (unlikely(value->kind != json::Kind::absent && value != dropped))
            return false;
        next = (*next | 0x20) == '{' ? pass_nested(next, end, *lead, *value)
                                     : json::scan_scalar(next, end, *value);
        if (unlikely(lead->operand.column >= 0) &&
            (next == nullptr || !give_to_operands(lead->operand.column, *value)))
            return false;
        if (next == end || next == nullptr)
            return next == end;
    }
}

void KeyIndex::forget_leads() {
    MemoryContextReset(lead_memory_);
    std::ranges::fill(buckets_, nullptr);
    lead_count_ = 0;
    first_lead_ = nullptr;
}

KeyIndex::Member KeyIndex::identify(std::string_view lead_text, const json::Value& key,
                                    const json::Value& value) {
    Lead*& lead = bucket_of(lead_text);
    if (lead != nullptr)
        return {lead, lead->match, lead->operand, key, value};

    name_.clear();
    unescaper_.replacements = 0;
    unescaper_.append(key.contents(), name_);
    // Punctuation does not count in a name, so a replacement must not get that far.
    auto match_in = [&](const sniff::ColumnNames* names) {
        return unescaper_.replacements > 0 ? Match{} : names->match_alone({name_.data(), name_.size()});
    };
    const Match match = match_in(names_);
    const Match operand = plan_.assignments.operands.empty() ? Match{} : match_in(operand_names_);
    if (lead_count_ == max_leads || lead_text.size() > max_lead_size)
        return {nullptr, match, operand, key, value};

    MemoryContext outer = MemoryContextSwitchTo(lead_memory_);
    const std::span<char> copy = make_span<char>(lead_text.size() + digits::word_size);
    const bool has_field = match.column >= 0 && match.column < static_cast<int>(column_count_);
    const bool is_familiar = operand.column != sniff::several_columns &&
                             (has_field || (operand.column >= 0 && is_for_no_column(match)));
    const auto slot = static_cast<uint32>(has_field ? match.column : plan_.fields.size());
    lead = make<Lead>(Lead{{copy.data(), lead_text.copy(copy.data(), copy.size())},
                           match,
                           operand,
                           slot,
                           is_familiar,
                           holds_json_[slot]});
    lead_count_++;
    MemoryContextSwitchTo(outer);
    return {lead, match, operand, key, value};
}

void KeyIndex::locate(std::string_view row) {
    if (lead_count_ == max_leads)
        forget_leads();
    members_.clear();
    dropped_.clear();
    std::ranges::fill(values_, json::Value{});
    std::ranges::fill(looseness_, INT_MAX);
    std::ranges::fill(operand_looseness_, INT_MAX);
    const char* lead_start = row.data();
    for (json::Items items(row); items.next();) {
        CHECK_FOR_INTERRUPTS();
        const std::string_view text = items.value().text;
        const Member& member = members_.push(identify({lead_start, text.data()}, items.key(), items.value()));
        for (auto [match, closest] :
             {std::pair(member.match, looseness_), {member.operand, operand_looseness_}}) {
            if (match.column >= 0)
                closest[match.column] = std::min(closest[match.column], match.looseness);
        }
        lead_start = text.data() + text.size();
    }
    for (const Member& member : members_)
        place(member);
}

// Returns whether an expression reads the member.
bool KeyIndex::place_operand(const Member& member) {
    const int first = member.operand.column;
    if (first == sniff::several_columns)
        ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
                errmsg("key \"%s\" matches more than one name in COPY option \"set\"",
                       shorten_for_display(member.key.contents())));
    if (first < 0 || member.operand.looseness > operand_looseness_[first])
        return false;
    if (!give_to_operands(first, member.value))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("record names field \"%s\" more than once",
                       NameStr(plan_.assignments.operands[first].name)));
    return true;
}

void KeyIndex::place(const Member& member) {
    const bool is_read = place_operand(member);
    const int column = member.match.column;
    if (column == sniff::several_columns)
        ereport(
            ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
            errmsg("key \"%s\" matches more than one column", shorten_for_display(member.key.contents())));
    if (is_for_no_column(member.match) || member.match.looseness > looseness_[column]) {
        if (is_read)
            return;
        const bool is_overridden = column >= first_assigned_ && member.match.looseness == looseness_[column];
        if (!plan_.tolerance.ignore_extra_fields && !is_overridden)
            raise_unknown(member);
        dropped_.push(member.key.contents());
        return;
    }
    const char* name = columns_[column].name.data();
    if (column >= static_cast<int>(column_count_))
        ereport(
            ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("permission denied to set column \"%s\"", name),
            errdetail(
                "You lack a right on it, or on_conflict update meets an identity that is GENERATED ALWAYS."));
    if (values_[column].kind != json::Kind::absent)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("record names column \"%s\" more than once", name));
    values_[column] = member.value;
}

// While a column goes without a key, this one may be meant for it, and dropping it would lose that.
void KeyIndex::raise_unknown(const Member& member) const {
    Array<TargetColumn> unnamed;
    bool has_any = false;
    for (std::size_t i = 0; i < column_count_; i++) {
        has_any |= looseness_[i] != INT_MAX;
        if (looseness_[i] == INT_MAX)
            unnamed.push(columns_[i]);
    }
    const int likely_column = sniff::column_pointed_to(member.key.contents(), SIZE_MAX, unnamed.span());
    const char* hint = "Add a column for it. If its values are not wanted, give extra_fields ignore.";
    if (!plan_.assignments.empty())
        hint = "Assign it to a column in option \"set\". If its values are not wanted, give extra_fields "
               "ignore.";
    else if (likely_column >= 0)
        hint = "Rename the key or the column.";
    else if (!has_any)
        hint = "To load each document whole into a json or jsonb column, give records false.";
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("key \"%s\" is not a column to load", shorten_for_display(member.key.contents())),
            likely_column >= 0 ? errdetail("It may mean column \"%s\".", unnamed[likely_column].name.data())
                               : 0,
            errhint("%s", hint));
    pg_unreachable();
}

void KeyIndex::accept_dropped_keys() {
    for (const Member& member : members_) {
        if (member.lead != nullptr &&
            (member.match.column == sniff::no_column ||
             (member.match.column >= first_assigned_ && member.match.looseness == 0)))
            member.lead->is_familiar = true;
    }
}

std::span<const FieldPlan> KeyIndex::fields_given_by(std::string_view row) {
    if (!locate_quickly(row)) {
        locate(row);
        accept_dropped_keys();
    }
    given_.clear();
    for (std::size_t i = 0; i < column_count_; i++) {
        if (values_[i].kind != json::Kind::absent)
            given_.push(plan_.fields[i]);
    }
    return given_.span();
}

} // namespace parallel_copy
