#include "format/json/json_framer.hpp"

#include "format/json/remarks.hpp"
#include "format/text/sample.hpp"
#include "model/assignments.hpp"
#include "pure/json/survey.hpp"
#include "server/errors.hpp"
#include "source/damage.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t first_sample_size = std::size_t{64} * 1024;
constexpr std::size_t last_sample_size = std::size_t{4} * 1024 * 1024;

// Before version 18, psql sends the line \. that ends its data. Returns the size of as much of that line as
// the text ends in.
std::size_t marker_size_in(std::string_view text, bool is_at_line_start) {
    for (const std::string_view marker : {"\\", "\\.", "\\.\n", "\\.\r", "\\.\r\n"}) {
        if (text.ends_with(marker) &&
            (text.size() == marker.size() ? is_at_line_start : text[text.size() - marker.size() - 1] == '\n'))
            return marker.size();
    }
    return 0;
}

} // namespace

JsonFramer::JsonFramer(const CutterContext& context)
    : plan_(context.statement.input), input_(context.input), originals_(context.originals),
      text_(plan_.invalid_bytes, plan_.kernel, originals_), splitter_({}, plan_.kernel) {}

json::Layout choose_layout(InputFile& file, const InputPlan& plan) {
    if (file.is_parquet())
        raise_unreadable(file.source(), "a Parquet file among JSON files", "Load each kind by itself.");
    MemoryContext memory = make_context("parallel_copy sample");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    json::Survey found{json::Layout::lines, true};
    for (std::size_t size = first_sample_size; found.wants_more && size <= last_sample_size; size *= 4) {
        MemoryContextReset(memory);
        const FileSample sample(file, size, InvalidBytes::replace);
        std::string_view text = sample.text();
        text.remove_suffix(file.source().came_from_client() ? marker_size_in(text, true) : 0);
        found = json::survey(text, sample.is_whole_file(), !plan.whole_documents);
    }
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return found.layout;
}

void JsonFramer::begin_file() {
    InputFile& file = input_.file();
    const uint64 line_before = line_before_file(input_.file_number());
    chunk_start_ = {.layout = choose_layout(file, plan_), .line = line_before + 1, .last_row = line_before};
    splitter_ = json::Splitter(chunk_start_, plan_.kernel);
    if (originals_ != nullptr)
        originals_->begin_file(file);
    text_.begin(file.content(), file.encoding());
}

std::size_t JsonFramer::read(char* bytes, std::size_t size) {
    std::size_t count = held_.view().copy(bytes, size);
    count += text_.read(bytes + count, size - count);
    if (!input_.file().source().came_from_client())
        return count;
    const std::string_view text(bytes, count);
    const std::size_t marker_size = marker_size_in(text, is_at_line_start_);
    count -= marker_size == 1 && text_.at_end() ? 0 : marker_size;
    held_ = Token(text.substr(count));
    if (count > 0)
        is_at_line_start_ = bytes[count - 1] == '\n';
    return count;
}

void JsonFramer::raise_bad_framing(CutStatus /*status*/) const {
    using Fault = json::Splitter::Fault;
    switch (splitter_.fault()) {
    case Fault::open_string:
        raise_bad_format("invalid JSON: the line ends within a string");
    case Fault::open_value:
        raise_bad_format("invalid JSON: the document that begins here is never closed");
    case Fault::open_array:
        raise_bad_format("invalid JSON: the input ends within its outer array");
    case Fault::stray_brace:
        raise_bad_format("invalid JSON: \"}\" closes no object");
    default:
        raise_bad_format("invalid JSON: there is more after the outer array");
    }
}

void JsonFramer::describe(Chunk& chunk, uint64 unsent) {
    chunk.text_offset = text_.produced() - held_.size() - unsent;
    chunk.encoding = input_.file().encoding();
    chunk.json_start = std::exchange(chunk_start_, splitter_.bookmark());
}

void JsonFramer::note(std::span<const char> evidence) {
    const auto remark = static_cast<Remark>(evidence[0]);
    const std::string_view rest(evidence.data() + 1, evidence.size() - 1);
    if (remark == Remark::replacements)
        replaced_escapes_ += digits::load<uint64>(rest.data());
    for (std::size_t i = 0; remark == Remark::met_operands && i < rest.size(); i++)
        (i < met_operands_.size() ? met_operands_[i] : met_operands_.push(false)) |= rest[i] != 0;
    if (remark == Remark::dropped_key && dropped_keys_.size() <= max_named_keys &&
        std::find(dropped_keys_.begin(), dropped_keys_.end(), rest) == dropped_keys_.end())
        dropped_keys_.push(MemoryContextStrdup(memory_, pnstrdup(rest.data(), rest.size())));
}

void JsonFramer::report() const {
    StringInfoData list;
    initStringInfo(&list);
    for (const char* key : dropped_keys_.span().first(std::min(dropped_keys_.size(), max_named_keys)))
        appendStringInfo(&list, "%s\"%s\"", list.len > 0 ? ", " : "", key);
    if (!dropped_keys_.empty())
        ereport(NOTICE, errmsg("keys that were not loaded: %s%s", list.data,
                               dropped_keys_.size() > max_named_keys ? ", and others" : ""));
    report_replacements(text_.replacements() + replaced_escapes_);

    // Only now is it known that a name is no key.
    for (std::size_t i = 0; i < met_operands_.size(); i++) {
        const Operand& operand = plan_.assignments.operands[i];
        if (operand.is_first && !operand.may_be_absent && !met_operands_[i])
            raise_missing_field(operand, "If every record may lack that key, list it in option \"fields\".");
    }
}

} // namespace parallel_copy
