// Turns the values of one Parquet type into those of one PostgreSQL type.
//
// Common pairs of types are converted in batches, by code that raises no error and declines what it is not
// sure of. The rest goes one by one through an assignment cast or the type's input function.
#pragma once

#include "rows/types/decoder_object.hpp"

#include "pure/parquet/values.hpp"

namespace parallel_copy::parquet {

// The type that holds any such value.
Oid natural_type(const ValueType& type);

// A converted value: a datum, or the address of its bytes without any header, which are padded. The size is
// that in a tuple, counting a header as one byte, and 0 for a null.
using Cell = Value;
inline constexpr uint32 unconverted = UINT32_MAX;

// What all converters of a reader share.
class ConversionTools {
public:
    ConversionTools(types::Surroundings& session, bool changing_types);

    // Drops what the server's functions have kept, as is needed after an error.
    void forget_functions();
    // Empty, and in use until the next call.
    StringInfo text();

    types::Surroundings& surroundings;
    bool types_may_change;
    bool doubts_date_order = false; // Under "dialect auto", unless the connection has chosen one.
    bool has_asked = false;         // About that order, which no rejected row answers.
    MemoryContext function_memory = make_context("parallel_copy casts");
    uint64 generation = 1; // Of that memory.
    ExprContext* cast_context = CreateStandaloneExprContext();
    Arena single_value;

private:
    StringInfoData text_;
};

// A type as its base type and its domain's checks.
class TargetType {
public:
    TargetType(ConversionTools& tools, Oid type, int32 type_modifier);

    bool has_checks() const { return OidIsValid(domain_); }
    void check(Datum value, bool is_null) {
        if (unlikely(has_checks()))
            check_domain(value, is_null);
    }

    int32 typmod;
    Oid base;
    int16 length = 0;
    bool is_by_value = false;
    char alignment = 0;

private:
    void check_domain(Datum value, bool is_null);

    ConversionTools& tools_;
    Oid domain_ = InvalidOid;
    void* domain_state_ = nullptr;
    uint64 generation_ = 0;
};

class Converter {
public:
    Converter(ConversionTools& tools, const ValueType& source, Oid type, int32 typmod);

    TargetType& target() { return target_; }
    // Whether looking a converted value up beats converting it.
    bool is_costly() const { return source_.is_by_reference() || way_ == Way::none; }

    // Up to max_batch_size values. Cells may point into them, or into "memory".
    void convert(std::span<const Value> values, Cell* cells, Arena& memory);

    // These give a value of the base type, in the current memory context.
    Datum datum_of(Cell cell) const { return target_.is_by_value ? cell.word : copy_of(cell); }
    Datum convert(Value value);

private:
    enum class Way : uint8 {
        none,
        same,
        integer,
        whole_float,
        floating,
        numeric,
        date,
        time,
        timestamp,
        bytes,
        string
    };

    void resolve_source();
    Way choose_way() const;
    bool goes_through_text() const;
    bool convert_quickly(std::span<const Value> values, Cell* cells, Arena& memory);
    bool convert_numbers(std::span<const Value> values, Cell* cells);
    bool convert_timestamps(std::span<const Value> values, Cell* cells);
    bool convert_strings(std::span<const Value> values, Cell* cells);
    bool is_plain_text(std::string_view text) const;
    std::optional<std::string_view> text_of(Value value);
    std::optional<std::string_view> ambiguous_date_in(std::string_view text) const;
    Cell decode_text(Value value, Arena& memory);
    Datum copy_of(Cell cell) const;
    void look_up_functions();

    ConversionTools& tools_;
    ValueType source_;
    TargetType target_;
    Way way_ = Way::none;
    bool is_to_json_;
    bool is_utf8_;
    bool doubts_date_order_ = false;
    bool cuts_nanoseconds_ = false; // On the way to a date, where rounding could reach the next day.
    NumericWriter numerics_;
    types::DecoderObject* decoder_ = nullptr;
    Converter* before_cast_ = nullptr; // Null if the way is through text.

    uint64 generation_ = 0;
    ExprState* cast_ = nullptr;
    FmgrInfo input_function_{};
    Oid input_parameter_ = InvalidOid;
};

} // namespace parallel_copy::parquet
