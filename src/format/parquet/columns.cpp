#include "format/parquet/columns.hpp"

#include "format/name_matcher.hpp"
#include "format/parquet/converter.hpp"
#include "format/parquet/parquet_cutter.hpp"
#include "model/assignments.hpp"
#include "model/error_position.hpp"
#include "server/printable.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy::parquet {
namespace {

constexpr NameWording parquet_wording{
    .whole = "Parquet file",
    .name = "Parquet column",
    .if_misnamed = "Rename the column, or list the columns in the file's order and give match_by position."};

// Null for a program or the client.
const char* name_of_file(Input& input, std::size_t number) {
    const char* name =
        input.listed_files().empty() ? input.file().source().given_name() : input.listed_files()[number].name;
    return name != nullptr ? printable(name) : nullptr;
}

// Under "dialect auto" the client is asked for text, of which psql drops what follows a NUL on a line.
void hint_at_psql(void* /*argument*/) {
    if (geterrcode() == ERRCODE_BAD_COPY_FILE_FORMAT)
        errhint("psql's \\copy damages Parquet unless it is told the format. With it, give format parquet.");
}

ParquetFile* open_file(Input& input, std::size_t number) {
    const StoredFiles& stored = input.store();
    ErrorContextCallback callback{error_context_stack, hint_at_psql, nullptr};
    if (input.opening().has_text_rows && input.file().source().came_from_client())
        error_context_stack = &callback;
    ParquetFile* file =
        ParquetFile::open(stored.files()[number], stored.paths(), name_of_file(input, number), Extent::all);
    error_context_stack = callback.previous;
    return file;
}

const char* name_of(const Node& field) {
    const std::string_view name = from_utf8(field.name);
    return pnstrdup(name.data(), name.size());
}

// Lists within lists need not make a rectangle. A column of nothing but nulls has no type yet.
NewColumn describe(const Schema& schema, const Node& field) {
    const Node& value = field.shape == Shape::list ? field.children.front() : field;
    if (value.shape != Shape::value)
        return {name_of(field), JSONBOID, -1};
    const ValueType type = schema.type_of(value).as_duration();
    if (type.is_always_null)
        return {name_of(field), InvalidOid};
    const Oid element = natural_type(type);
    const int precision = type.logical == Logical::integer ? 20 : type.precision;
    const bool has_limits = element == NUMERICOID && precision > 0 && type.scale <= precision;
    return {name_of(field), &value == &field ? element : get_array_type(element),
            has_limits ? (precision << 16 | type.scale) + VARHDRSZ : -1};
}

// pandas writes a column as integers in one file, and as floats in the next if that has a null.
Oid common_type(Oid one, Oid other) {
    auto are_among = [&](std::initializer_list<Oid> types) {
        return std::ranges::count(types, one) > 0 && std::ranges::count(types, other) > 0;
    };
    if (one == other)
        return one;
    if (type_is_array(one) && type_is_array(other))
        return get_array_type(common_type(get_element_type(one), get_element_type(other)));
    if (are_among({INT2OID, INT4OID, INT8OID}))
        return INT8OID;
    if (are_among({INT2OID, INT4OID, INT8OID, FLOAT4OID, FLOAT8OID, NUMERICOID}))
        return NUMERICOID;
    return are_among({DATEOID, TIMESTAMPOID}) ? TIMESTAMPOID : InvalidOid;
}

void widen(NewColumn& column, const NewColumn& found, const char* hint) {
    if (!OidIsValid(found.type))
        return;
    if (!OidIsValid(column.type)) {
        column = {column.name, found.type, found.typmod};
        return;
    }
    const Oid type = common_type(column.type, found.type);
    if (!OidIsValid(type))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("Parquet column \"%s\" has type %s here, and %s in an earlier file",
                       shorten_for_display(column.name), format_type_be(found.type),
                       format_type_be(column.type)),
                errhint("%s", hint));
    column = {column.name, type,
              column.type == found.type && column.typmod == found.typmod ? found.typmod : -1};
}

std::span<const FieldPlan> match_by_position(const InputPlan& plan, std::size_t count) {
    const std::size_t wanted = plan.fields.size();
    if (count < wanted || (count > wanted && !plan.tolerance.ignore_extra_fields) || wanted == 0)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("number of columns in the Parquet file is %zu, expected %zu", count, wanted),
                errhint("List the columns in the file's order, or match them by name."));
    return plan.fields;
}

// A header's unnamed field is dropped only if its values show that it is worthless, and these are not read.
std::span<const FieldPlan> match_by_name(NameMatcher& matcher, const InputPlan& plan, const Schema& schema) {
    Array<std::string_view> names;
    for (const Node& field : schema.fields)
        names.push(name_of(field));
    const Array<FieldPlan> fields = matcher.fields_for(names.span());
    for (std::size_t i = 0; i < names.size() && !plan.tolerance.ignore_extra_fields; i++) {
        if (i >= fields.size() || fields[i].may_hold != Unnamed::anything)
            ereport(
                ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("Parquet column %zu, \"%s\", has no name to match", i + 1,
                       shorten_for_display(names[i])),
                errhint("Give match_by position. If its values are not wanted, give extra_fields ignore."));
    }
    return fields.span();
}

void check_field(const ParquetFile& file, const Node& field, Form_pg_attribute column) {
    if (field.problem != nullptr)
        file.raise(
            {FaultKind::unsupported, psprintf("Column \"%s\": %s", NameStr(column->attname), field.problem)});
}

// An expression is analysed once, so each of its fields gets a type that holds the values of all files.
class FieldChecker {
public:
    FieldChecker(Relation target, const InputPlan& plan)
        : assignments_(plan.assignments), columns_(reading_columns(plan, target)) {
        for (const Operand& operand : assignments_.operands)
            types_.push({NameStr(operand.name), InvalidOid});
    }

    void check(const ParquetFile& file, std::span<const FieldPlan> fields) {
        for (std::size_t i = 0; i < fields.size(); i++) {
            assignments_.each_use_of(fields[i], [&](AttrNumber use) {
                const Node& field = file.schema().fields[i];
                check_field(file, field, TupleDescAttr(columns_, use - 1));
                if (assignments_.is_operand(use) && assignments_.operand(use).column == InvalidAttrNumber)
                    widen(types_[use - assignments_.first_operand], describe(file.schema(), field),
                          "Load each kind of file by itself, or assign the field to a column as it is.");
            });
        }
    }

    std::span<const Operand> typed_operands() const {
        Array<Oid> types;
        for (const NewColumn& found : types_)
            types.push(OidIsValid(found.type) ? found.type : TEXTOID);
        return with_operand_types(assignments_, types.span()).operands;
    }

private:
    const Assignments& assignments_;
    TupleDesc columns_;
    Array<NewColumn> types_; // By operand.
};

uint64 check_groups(ParquetFile& file, std::span<const FieldPlan> fields) {
    const Footer& footer = file.footer();
    if (footer.rows >= line_before_file(1) || (footer.rows > 0 && fields.empty()))
        file.raise({FaultKind::damaged, "It claims an impossible number of rows."});
    uint64 size = 0;
    uint64 offset = footer.first_group;
    for (uint64 number = 0; number < footer.groups; number++) {
        const RowGroup& group = file.row_group_at(offset);
        offset = group.next;
        size += decoded_size(footer.schema, group, fields);
    }
    return size;
}

} // namespace

std::span<const NewColumn> survey(const SurveyContext& context) {
    Input& input = context.input;
    NewColumns columns;
    for (std::size_t number = 0; number < input.store().files().size(); number++) {
        ParquetFile* file = open_file(input, number);
        MemoryContext outer = MemoryContextSwitchTo(file->memory());
        input.naming_file(number, [&] {
            Array<NewColumn> found;
            Array<std::string_view> names;
            for (const Node& field : file->schema().fields)
                names.push(found.push(describe(file->schema(), field)).name);
            const bool is_by_name = !context.plan.matches_by_position;
            const auto numbers =
                is_by_name ? columns.find_or_add(names.span()) : std::span<const std::size_t>();
            for (std::size_t i = 0; i < found.size(); i++) {
                if (!is_by_name && i == columns.all().size())
                    columns.add(names[i]);
                widen(columns.all()[is_by_name ? numbers[i] : i], found[i], "Create the table first.");
            }
        });
        MemoryContextSwitchTo(outer);
        file->close();
    }
    for (NewColumn& column : columns.all())
        column.type = OidIsValid(column.type) ? column.type : TEXTOID;
    return columns.all();
}

void map_fields(Input& input, Relation target, InputPlan& plan) {
    const StoredFiles& stored = input.store();
    plan.stored_files = stored.files();
    plan.stored_paths = stored.paths();
    if (const char* name = plan.file_name_starts.empty() ? name_of_file(input, 0) : nullptr) {
        plan.file_names = {name, std::strlen(name) + 1};
        plan.file_name_starts = make_span<uint32>(1);
    }

    NameMatcher matcher(target, plan, parquet_wording);
    FieldChecker checker(target, plan);
    uint64 size = 0;
    uint64 rows = 0;
    for (std::size_t number = 0; number < plan.stored_files.size(); number++) {
        ParquetFile* file = open_file(input, number);
        MemoryContext outer = MemoryContextSwitchTo(file->memory());
        input.naming_file(number, [&] {
            const std::span<const FieldPlan> fields =
                plan.matches_by_position ? match_by_position(plan, file->schema().fields.size())
                                         : match_by_name(matcher, plan, file->schema());
            checker.check(*file, fields);
            size += check_groups(*file, fields);
            rows += file->footer().rows;
            matcher.assign(number, fields);
        });
        MemoryContextSwitchTo(outer);
        file->close();
    }
    plan.decoded_size = std::min<uint64>(size, INT64_MAX);
    plan.row_count = rows;
    matcher.complete(plan);
    plan.assignments.operands = checker.typed_operands();
}

} // namespace parallel_copy::parquet
