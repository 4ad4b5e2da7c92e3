// The choice of a way, and the ways that go through the server.
#include "format/parquet/converter.hpp"

#include "format/parquet/parquet_file.hpp"
#include "format/parquet/value_text.hpp"
#include "format/text/column_kinds.hpp"
#include "model/casts.hpp"
#include "model/error_position.hpp"
#include "pure/decode/date_forms.hpp"
#include "pure/decode/number_forms.hpp"
#include "rows/types/table.hpp"

extern "C" {
#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy::parquet {
namespace {

bool is_integer(Oid type) {
    return type == INT2OID || type == INT4OID || type == INT8OID;
}

bool is_float(Oid type) {
    return type == FLOAT4OID || type == FLOAT8OID;
}

bool is_number(Oid type) {
    return is_integer(type) || is_float(type) || type == NUMERICOID;
}

bool has_two_readings(const DateShape& date) {
    const bool may_be_dmy = date.can_be(DateOrder::dmy);
    const bool may_be_mdy = date.can_be(DateOrder::mdy);
    return (may_be_dmy && may_be_mdy && date.parts[0] != date.parts[1]) ||
           ((may_be_dmy || may_be_mdy) && date.has_short_year && date.can_be(DateOrder::ymd));
}

[[noreturn]] void ask_for_date_order(std::string_view date) {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("cannot tell the order of day and month in the input's dates"),
            errdetail("The string \"%s\" has more than one reading.", shorten_for_display(date)),
            errhint("Run SET DateStyle = MDY, DMY or YMD first."));
    pg_unreachable();
}

// The server takes some counts of seconds or days for dates in far years. 20240131 can mean only one thing.
void refuse_count_as_date(std::string_view number, Oid type) {
    if (number.size() != 8 || !std::ranges::all_of(number, digits::is_digit))
        ereport(
            ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
            errmsg("the number %s is no value of type %s", shorten_for_display(number), format_type_be(type)),
            errhint("Convert it with the option set, as by to_timestamp()."));
}

} // namespace

Oid natural_type(const ValueType& type) {
    switch (type.logical) {
    case Logical::boolean:
        return BOOLOID;
    case Logical::integer: {
        const int bits = type.bits + (type.is_signed ? 0 : 1);
        return bits <= 16 ? INT2OID : bits <= 32 ? INT4OID : bits <= 64 ? INT8OID : NUMERICOID;
    }
    case Logical::floating:
        return type.bits == 64 ? FLOAT8OID : FLOAT4OID;
    case Logical::decimal:
        return NUMERICOID;
    case Logical::date:
        return DATEOID;
    case Logical::time:
        return type.zone == Zone::utc ? TIMETZOID : TIMEOID;
    case Logical::timestamp:
        return type.zone == Zone::local ? TIMESTAMPOID : TIMESTAMPTZOID;
    case Logical::interval:
    case Logical::duration:
        return INTERVALOID;
    case Logical::uuid:
        return UUIDOID;
    case Logical::string:
        return TEXTOID;
    case Logical::json:
        return JSONOID;
    default:
        return BYTEAOID;
    }
}

ConversionTools::ConversionTools(types::Surroundings& session, bool changing_types)
    : surroundings(session), types_may_change(changing_types) {
    initStringInfo(&text_);
}

void ConversionTools::forget_functions() {
    MemoryContextReset(function_memory);
    generation++;
}

StringInfo ConversionTools::text() {
    resetStringInfo(&text_);
    return &text_;
}

TargetType::TargetType(ConversionTools& tools, Oid type, int32 type_modifier)
    : typmod(type_modifier), base(getBaseTypeAndTypmod(type, &typmod)), tools_(tools) {
    get_typlenbyvalalign(base, &length, &is_by_value, &alignment);
    if (base != type && (tools.types_may_change || DomainHasConstraints(type)))
        domain_ = type;
}

void TargetType::check_domain(Datum value, bool is_null) {
    if (std::exchange(generation_, tools_.generation) != tools_.generation)
        domain_state_ = nullptr;
    domain_check(value, is_null, domain_, &domain_state_, tools_.function_memory);
}

Converter::Converter(ConversionTools& tools, const ValueType& source, Oid type, int32 typmod)
    : tools_(tools), source_(source), target_(tools, type, typmod),
      is_to_json_(target_.base == JSONOID || target_.base == JSONBOID),
      is_utf8_(GetDatabaseEncoding() == PG_UTF8), numerics_(source.scale, target_.typmod) {
    resolve_source();
    way_ = choose_way();
    if (!goes_through_text()) {
        before_cast_ = make<Converter>(tools, source_, natural_type(source_), -1);
        before_cast_->cuts_nanoseconds_ = target_.base == DATEOID;
    } else if (!tools.types_may_change || !can_be_redefined(target_.base)) {
        decoder_ = types::make_decoder({target_.base, target_.typmod, ValueForm::text});
    }
    if (tools.doubts_date_order && is_string(source_)) {
        const ColumnKind kind = kind_of_type(target_.base);
        doubts_date_order_ = is_dated(kind) || holds_dates(kind);
    }
}

// Where the file leaves the meaning of its values open, the column's type decides.
void Converter::resolve_source() {
    const Oid base = target_.base;
    if (base == INTERVALOID)
        source_ = source_.as_duration();
    if (source_.logical == Logical::timestamp && source_.zone == Zone::unstated)
        source_.zone = base == TIMESTAMPOID || base == DATEOID || base == TIMEOID ? Zone::local : Zone::utc;
    if (source_.logical == Logical::time && base != TIMETZOID)
        source_.zone = Zone::local;
    if (source_.logical == Logical::bytes && base == UUIDOID && source_.length == 16)
        source_.logical = Logical::uuid;
    if (source_.logical == Logical::bytes && base != BYTEAOID &&
        assignment_cast(BYTEAOID, base, -1) == nullptr)
        source_.logical = Logical::string;
    if (is_string(source_) && base == BYTEAOID)
        source_.logical = Logical::binary;
}

Converter::Way Converter::choose_way() const {
    const Oid base = target_.base;
    const bool is_own_type = natural_type(source_) == base;
    auto only_if = [](bool holds, Way way) { return holds ? way : Way::none; };
    switch (source_.logical) {
    case Logical::boolean:
        return only_if(is_own_type, Way::same);
    case Logical::integer:
        if (is_integer(base))
            return source_.is_signed && source_.length <= uint32(target_.length) ? Way::same : Way::integer;
        return is_float(base) ? Way::floating
                              : only_if(base == NUMERICOID && source_.is_signed, Way::numeric);
    case Logical::floating:
        if (is_float(base))
            return source_.bits == 8 * target_.length ? Way::same : Way::floating;
        return only_if(is_integer(base), Way::whole_float);
    case Logical::decimal:
        return only_if(is_own_type, Way::numeric);
    case Logical::date:
        return only_if(is_own_type, Way::date);
    case Logical::time:
        return only_if(base == TIMEOID, Way::time);
    case Logical::timestamp:
        return only_if(base == TIMESTAMPOID || base == TIMESTAMPTZOID, Way::timestamp);
    case Logical::string:
    case Logical::json:
        return only_if(base == TEXTOID || base == VARCHAROID, Way::string);
    default:
        return only_if(is_own_type && base != INTERVALOID, Way::bytes);
    }
}

// The casts among numbers lose digits: a fraction on the way to an integer, and all but 15 of a float on the
// way to a numeric.
bool Converter::goes_through_text() const {
    const Oid own = natural_type(source_);
    return is_string(source_) || own == target_.base || (is_number(own) && is_number(target_.base)) ||
           assignment_cast(own, target_.base, -1) == nullptr ||
           TypeCategory(target_.base) == TYPCATEGORY_STRING;
}

// In UTF-8 that is not verified, and padded. Nothing for a decimal of too many digits.
std::optional<std::string_view> Converter::text_of(Value value) {
    if (is_string(source_))
        return value.bytes();
    StringInfo out = tools_.text();
    if (is_to_json_ && source_.logical != Logical::decimal)
        JsonWriter(out, JsonWriter::Purpose::load).write(source_, value);
    else if (!append_text(out, source_, value))
        return std::nullopt;
    enlargeStringInfo(out, input_padding);
    std::string_view text(out->data, out->len);
    if (source_.logical == Logical::decimal && is_integer(target_.base) &&
        text[text.find_last_not_of('0') % text.size()] == '.')
        text = text.substr(0, text.find('.'));
    return text;
}

// The text may be that of an array or range. Any other date the server reads rightly or not at all.
std::optional<std::string_view> Converter::ambiguous_date_in(std::string_view text) const {
    while (doubts_date_order_ && !text.empty()) {
        const std::string_view part = without_spaces(take_part(text));
        if (const std::optional<DateShape> date = date_shape(part); date && has_two_readings(*date))
            return part;
    }
    return std::nullopt;
}

Cell Converter::decode_text(Value value, Arena& memory) {
    constexpr std::size_t largest = Arena::block_size / 4;
    const std::optional<std::string_view> text = value.size <= largest ? text_of(value) : std::nullopt;
    Datum datum = 0;
    if (!text || (is_string(source_) && !is_plain_text(*text)) || ambiguous_date_in(*text) ||
        !decoder_->decode(tools_.surroundings, *text, datum))
        return {0, unconverted};
    if (target_.is_by_value)
        return {datum, static_cast<uint32>(target_.length)};

    const char* stored = DatumGetPointer(datum);
    const bool is_varlena = target_.length < 0;
    const std::size_t size = is_varlena ? VARSIZE_ANY_EXHDR(stored) : target_.length;
    if (size > largest)
        return {0, unconverted};
    char* copy = memory.reserve(size + input_padding);
    memory.commit(size);
    std::memcpy(copy, is_varlena ? VARDATA_ANY(stored) : stored, size);
    return Cell::of(copy, size + (is_varlena ? VARHDRSZ_SHORT : 0));
}

void Converter::convert(std::span<const Value> values, Cell* cells, Arena& memory) {
    if (convert_quickly(values, cells, memory) || decoder_ == nullptr)
        return;
    for (std::size_t i = 0; i < values.size(); i++) {
        if (cells[i].size == unconverted)
            cells[i] = decode_text(values[i], memory);
    }
}

Datum Converter::copy_of(Cell cell) const {
    if (target_.length > 0)
        return PointerGetDatum(std::memcpy(palloc(cell.size), cell.data(), cell.size));
    return PointerGetDatum(
        cstring_to_text_with_len(cell.data(), static_cast<int>(cell.size - VARHDRSZ_SHORT)));
}

void Converter::look_up_functions() {
    MemoryContext outer = MemoryContextSwitchTo(tools_.function_memory);
    if (before_cast_ != nullptr) {
        auto* cast = assignment_cast(before_cast_->target_.base, target_.base, target_.typmod);
        if (cast == nullptr)
            ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                    errmsg("a cast was dropped during the load"));
        cast_ = ExecInitExpr(expression_planner(reinterpret_cast<Expr*>(cast)), nullptr);
    } else {
        Oid function = InvalidOid;
        getTypeInputInfo(target_.base, &function, &input_parameter_);
        fmgr_info(function, &input_function_);
    }
    MemoryContextSwitchTo(outer);
    generation_ = tools_.generation;
}

Datum Converter::convert(Value value) {
    Cell cell{};
    tools_.single_value.reset(Arena::block_size);
    convert({&value, 1}, &cell, tools_.single_value);
    if (cell.size != unconverted)
        return datum_of(cell);

    if (generation_ != tools_.generation)
        look_up_functions();
    if (before_cast_ != nullptr) {
        ExprContext* context = tools_.cast_context;
        context->caseValue_datum = before_cast_->convert(value);
        context->caseValue_isNull = false;
        bool is_null = false;
        const Datum result = ExecEvalExpr(cast_, context, &is_null);
        if (is_null)
            ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                    errmsg("cast to type %s made the value null", format_type_be(target_.base)));
        return result;
    }
    const std::optional<std::string_view> utf8 = text_of(value);
    if (!utf8)
        raise_long_decimal();
    const std::string_view text = from_utf8(*utf8);
    if (is_number(natural_type(source_)) && is_dated(kind_of_type(target_.base)))
        refuse_count_as_date(text, target_.base);
    if (const std::optional<std::string_view> date = ambiguous_date_in(text)) {
        tools_.has_asked = true;
        ask_for_date_order(*date);
    }
    return InputFunctionCall(&input_function_, pnstrdup(text.data(), text.size()), input_parameter_,
                             target_.typmod);
}

} // namespace parallel_copy::parquet
