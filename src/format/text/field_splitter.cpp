#include "format/text/field_splitter.hpp"

#include "format/text/stray_quotes.hpp"
#include "pure/scan/cut.hpp"
#include "pure/scan/kernels/table.hpp"
#include "pure/scan/unescape.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t field_ends_per_scan = 2048;

bool spells(const Field& field, std::span<const char> marker) {
    if (field.size != marker.size())
        return false;
    for (std::size_t i = 0; i < marker.size(); i++) {
        if (field.text[i] != marker[i])
            return false;
    }
    return true;
}

bool ends_in_lone_backslash(const Field& field) {
    std::size_t run = 0;
    while (run < field.size && field.text[field.size - 1 - run] == '\\')
        run++;
    return run % 2 == 1;
}

} // namespace

FieldSplitter::FieldSplitter(const InputPlan& plan, TupleDesc columns, const ColumnDefaults& defaults,
                             ErrorPosition& position, EvidenceLog& log)
    : plan_(plan), columns_(columns), defaults_(defaults), position_(position), screen_(plan, columns, log),
      delimiter_size_(plan.dialect.whole_delimiter().size()), trims_(plan.dialect.trims),
      default_size_(plan.has_default_marker ? plan.default_marker.size() : unused_size),
      strips_quotes_(plan.dialect.format == FormatId::csv && !quotes_with_line_end(plan.dialect) &&
                     std::none_of(plan.fields.begin(), plan.fields.end(),
                                  [](const FieldPlan& field) { return field.force_null; })),
      fields_(make_span<Field>(plan.fields.size() + 1)),
      ends_(make_span<FieldEnd>(field_ends_per_scan + 2).subspan(1, field_ends_per_scan)) {
    for (char space : {' ', '\t'})
        is_space_[static_cast<uint8>(space)] = plan.dialect.is_space(space);
    std::span<const char> marker = plan.null_marker;
    bool forced = std::any_of(plan.fields.begin(), plan.fields.end(),
                              [](const FieldPlan& field) { return field.force_not_null; });
    // A backslash that ends the input is not part of its field.
    if (forced || marker.size() >= sizeof(uint64) || (!marker.empty() && marker.back() == '\\')) {
        null_size_ = marker.size();
        return;
    }
    plain_null_size_ = marker.size();
    if (plan.dialect.format == FormatId::csv || std::find(marker.begin(), marker.end(), '\\') == marker.end())
        unescaped_null_size_ = marker.size();
    plain_null_mask_ = (uint64{1} << marker.size() * BITS_PER_BYTE) - 1;
    std::memcpy(&plain_null_word_, marker.data(), marker.size());
}

void FieldSplitter::begin(const Chunk& chunk, const char* data) {
    const char* scanned =
        chunk.has_stray_quotes ? hide_stray_quotes({data, chunk.size}, plan_, without_strays_).data() : data;
    scanner_.emplace(plan_.dialect, plan_.kernel, chunk.line_end, scanned, chunk.size);
    screen_.begin_chunk({data, chunk.size});
    data_ = data;
    data_end_ = data + chunk.size;
    row_start_ = 0;
    line_end_ = chunk.line_end;
    terminator_size_ = terminator_size(line_end_);
    line_ = chunk.line_before;
    expected_ = plan_.fields_at(line_);
    starts_file_ = chunk.starts_file;
    position_.first_row = chunk.has_first_row ? data : nullptr;
    in_header_ = chunk.is_header;
    fault_ = Fault::none;

    // The header of an empty input is an empty row, of which the scanner sees nothing.
    ends_[0] = ends_[1] = FieldEnd::at(0, true, false);
    next_end_ = ends_.data();
    last_end_ = next_end_ + (chunk.size == 0 ? 1 : 0);
}

// Adds to the first "kept" entries.
FieldEnd* FieldSplitter::scan_more(std::size_t kept) {
    std::size_t count = scanner_->next(ends_.data() + kept, ends_.size() - kept);
    if (count == 0)
        elog(ERROR, "a chunk holds fewer rows than were counted");
    last_end_ = ends_.data() + kept + count;
    *last_end_ = FieldEnd::at(0, true, false);
    return ends_.data();
}

bool FieldSplitter::scan_rest_of_row() {
    std::size_t kept = last_end_ - next_end_;
    if (ends_.size() - kept < FieldScanner::min_capacity)
        return false;
    std::memmove(ends_.data(), next_end_, kept * sizeof(FieldEnd));
    next_end_ = scan_more(kept);
    return true;
}

bool FieldSplitter::forgives_surplus(std::string_view row, std::size_t fields, bool first_is_empty) const {
    const Dialect& dialect = plan_.dialect;
    if (plan_.tolerance.ignore_extra_fields || !plan_.tolerance.trailing_delimiter || fields == 1)
        return plan_.tolerance.ignore_extra_fields || (plan_.tolerance.trailing_delimiter && first_is_empty);
    for (; fields > 0; fields--) {
        while (!row.empty() && is_space_[static_cast<uint8>(row.back())] &&
               !row.ends_with(dialect.whole_delimiter()))
            row.remove_suffix(1);
        const std::array empty_string{dialect.quote, dialect.quote};
        if (dialect.format == FormatId::csv && row.ends_with(std::string_view(empty_string.data(), 2)))
            row.remove_suffix(2);
        if (!row.ends_with(dialect.whole_delimiter()))
            return false;
        row.remove_suffix(delimiter_size_);
    }
    return dialect.format == FormatId::csv ||
           !ends_in_lone_backslash({row.data(), static_cast<uint32>(row.size()), Field::value});
}

// Markers are compared with the field as it was written.
void FieldSplitter::interpret(Field& field, std::size_t number, bool escaped, char*& scratch) {
    bool csv = plan_.dialect.format == FormatId::csv;
    bool shortened = !csv && unlikely(field.text + field.size == data_end_) && ends_in_lone_backslash(field);
    field.size -= shortened ? 1 : 0;
    if (((shortened || may_be_marker(field)) && recognise_marker(field, number)) || !escaped)
        return;

    if (csv) {
        unquote(field, number, scratch);
    } else {
        screen_.weigh_escapes(field);
        unescape(field, scratch);
    }
    scratch += field.size;
}

bool FieldSplitter::recognise_marker(Field& field, std::size_t number) {
    const FieldPlan* column = number < expected_.size() && expected_[number].attribute != InvalidAttrNumber
                                  ? &expected_[number]
                                  : nullptr;
    if (spells(field, plan_.null_marker)) {
        if (column == nullptr || in_header_ || !column->force_not_null)
            field.kind = Field::null;
        return true;
    }
    if (!plan_.has_default_marker || column == nullptr || !spells(field, plan_.default_marker))
        return false;

    if (!defaults_.has_default(column->attribute))
        note_fault(Fault::no_default, field, number);
    field.kind = Field::default_marker;
    // The unescaped text still appears in error reports.
    return false;
}

void FieldSplitter::unquote(Field& field, std::size_t number, char* scratch) {
    const Dialect& dialect = plan_.dialect;
    if (dialect.keeps_stray_quotes)
        trim_end(field);
    // The sieve knows only the first and the last byte of a long delimiter, and so lets some of these
    // through.
    const bool is_enclosed = field.text[0] == dialect.quote && field.text[field.size - 1] == dialect.quote;
    // Stock COPY counts quoted CRs as lines until the first row has shown that lines end in LF.
    bool counts_lf = line_end_ == LineEnd::lf && !(starts_file_ && row_start_ == 0);
    char counted = line_end_ == LineEnd::any ? any_break : counts_lf ? '\n' : '\r';
    Unescaped value =
        unquote_csv(field.text, field.size, dialect.quote, dialect.escape, counted, scratch, plan_.kernel);
    field.text = scratch;
    field.size = value.size;
    line_ += value.line_breaks;

    if (unlikely(value.unterminated))
        note_fault(Fault::open_quote, field, number);
    if (unlikely(dialect.keeps_stray_quotes && !is_enclosed))
        note_fault(Fault::text_after_quote, field, number);
    if (number < expected_.size() && unlikely(expected_[number].force_null) && !in_header_ &&
        (spells(field, plan_.null_marker) || screen_.is_null_word(field)))
        field.kind = Field::null;
}

void FieldSplitter::unescape(Field& field, char* scratch) {
    Unescaped value = unescape_text(field.text, field.size, scratch, plan_.kernel);
    field.text = scratch;
    field.size = value.size;
    if (value.needs_verification && !pg_verifymbstr(field.text, static_cast<int>(field.size), true))
        note_fault(Fault::bad_escaped_bytes, field, 0);
}

void FieldSplitter::note_fault(Fault fault, const Field& field, std::size_t number) {
    if (fault_ != Fault::none)
        return;
    fault_ = fault;
    faulty_field_ = field;
    faulty_number_ = number;
}

const char* FieldSplitter::column_name(std::size_t field) const {
    return NameStr(TupleDescAttr(columns_, expected_[field].attribute - 1)->attname);
}

void FieldSplitter::raise_fault() {
    Fault fault = std::exchange(fault_, Fault::none);
    // Stock COPY does not split the rows of a table without columns.
    if (expected_.empty())
        raise_bad_format("extra data after last expected column");
    if (fault == Fault::bad_escaped_bytes)
        pg_verifymbstr(faulty_field_.text, static_cast<int>(faulty_field_.size), false);
    if (fault == Fault::text_after_quote)
        raise_text_after_quote();
    if (fault == Fault::no_default)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("unexpected default marker in COPY data"),
                errdetail("Column \"%s\" has no default value.", column_name(faulty_number_)));
    raise_bad_format("unterminated CSV quoted field");
}

void FieldSplitter::match_header(char* scratch) {
    int count = static_cast<int>(forgive_surplus(split_row<true>(scratch)));
    int expected = static_cast<int>(expected_.size());
    if (expected == 0) {
        if (!position_.row.value_or("").empty())
            raise_fault();
        return;
    }
    if (count != expected)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("wrong number of fields in header line: got %d, expected %d", count, expected));

    for (int i = 0; i < count; i++) {
        if (expected_[i].attribute == InvalidAttrNumber)
            continue;
        const char* name = pnstrdup(fields_[i].text, fields_[i].size);
        if (fields_[i].kind == Field::null)
            ereport(
                ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg(
                    "column name mismatch in header line field %d: got null value (\"%s\"), expected \"%s\"",
                    i + 1, name, column_name(i)));
        if (std::strncmp(name, column_name(i), NAMEDATALEN) != 0)
            ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                    errmsg("column name mismatch in header line field %d: got \"%s\", expected \"%s\"", i + 1,
                           name, column_name(i)));
    }
}

} // namespace parallel_copy
