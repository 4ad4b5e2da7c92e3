#include "rows/row_reader.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// A decoder is chosen once. Binary values may hold text in the client's encoding, which a command can change.
bool decoder_may_go_stale(const FormData_pg_attribute& column, ValueForm form) {
    return can_be_redefined(column.atttypid) || (form == ValueForm::binary && column.attlen < 0);
}

} // namespace

RowReader::RowReader(const ReaderContext& context)
    : plan_(context.statement.input), policy_(context.statement.policy), descriptor_(context.columns),
      defaults_(context.defaults), position_(context.position),
      all_columns_(make_span<FieldColumn>(plan_.fields.size())),
      functions_(make_span<TypeFunction>(descriptor_->natts)), surroundings_(plan_),
      used_columns_(make_span<FieldColumn>(descriptor_->natts)),
      function_memory_(make_context("parallel_copy input functions")) {
    constexpr FieldColumn unused{.index = -1};
    std::ranges::fill(used_columns_, unused);
    // The files of a pattern may each have a field for the same column.
    auto prepare = [&](AttrNumber number) {
        FieldColumn& column = used_columns_[number - 1];
        if (column.index >= 0)
            return;
        column.index = static_cast<AttrNumber>(number - 1);
        Form_pg_attribute attribute = TupleDescAttr(descriptor_, column.index);
        column.typmod = attribute->atttypmod;
        column.fast_type =
            context.types_may_change && decoder_may_go_stale(*attribute, plan_.traits.values)
                ? FastType::none
                : choose_decoder(attribute->atttypid, column.typmod, plan_.traits.values, surroundings_);
        counts_characters_ |= padding_of(column.fast_type, column.typmod) > 0;
        scratch_overhead_ += scratch_overhead(column.fast_type, column.typmod);
    };
    for (std::size_t i = 0; i < all_columns_.size(); i++) {
        const FieldPlan& field = plan_.fields[i];
        plan_.assignments.each_use_of(field, prepare);
        all_columns_[i] = field.attribute != InvalidAttrNumber ? used_columns_[field.attribute - 1] : unused;
    }
    // A field goes to at most one column, and to the operands of one name.
    for (const Operand& operand : plan_.assignments.operands) {
        std::size_t uses = 1;
        plan_.assignments.each_use_of({.echo = plan_.assignments.attribute_of(operand)},
                                      [&](AttrNumber) { uses++; });
        most_uses_ = std::max(most_uses_, uses);
    }
    look_up_functions();
}

void RowReader::look_up_functions() {
    MemoryContextReset(function_memory_);
    auto* look_up = plan_.traits.values == ValueForm::binary ? getTypeBinaryInputInfo : getTypeInputInfo;
    for (const FieldColumn& column : used_columns_) {
        if (column.index < 0)
            continue;
        Oid function = InvalidOid;
        TypeFunction& reader = functions_[column.index];
        look_up(TupleDescAttr(descriptor_, column.index)->atttypid, &function, &reader.parameter);
        fmgr_info_cxt(function, &reader.function, function_memory_);
    }
}

bool RowReader::prepare_for(const Chunk& chunk, const char* data) {
    // Room for any row, once unescaped and once for each use. Only what a row uses is ever touched.
    std::size_t room = (1 + most_uses_) * chunk.size + scratch_overhead_;
    if (room > scratch_.capacity()) {
        scratch_.release();
        scratch_.reserve(room + room / 4);
    }
    if (counts_characters_)
        surroundings_.survey({data, chunk.size});

    std::span<const FieldPlan> fields = plan_.fields_at(chunk.line_before);
    if (std::exchange(has_file_, true) && fields.data() == fields_.data() && fields.size() == fields_.size())
        return false;
    fields_ = fields;
    columns_ = all_columns_.subspan(fields.data() - plan_.fields.data(), fields.size());
    defaults_.expect(fields);
    echoes_.clear();
    for (std::size_t i = 0; i < fields.size(); i++)
        plan_.assignments.each_use_of({.echo = fields[i].echo}, [&](AttrNumber use) {
            echoes_.push({i, used_columns_[use - 1]});
        });
    return true;
}

const char* RowReader::name_of(const FieldColumn& column) const {
    return NameStr(TupleDescAttr(descriptor_, column.index)->attname);
}

} // namespace parallel_copy
