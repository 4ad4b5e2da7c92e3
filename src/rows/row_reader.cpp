#include "rows/row_reader.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy {

RowReader::RowReader(const ReaderContext& context)
    : plan_(context.statement.input), policy_(context.statement.policy), descriptor_(context.columns),
      defaults_(context.defaults), position_(context.position),
      all_columns_(make_span<FieldColumn>(plan_.fields.size())),
      functions_(make_span<TypeFunction>(descriptor_->natts)), surroundings_(plan_),
      function_memory_(make_context("parallel_copy input functions")) {
    // The files of a pattern may each have a field for the same column.
    const std::span<const FieldColumn*> first_fields = make_span<const FieldColumn*>(descriptor_->natts);
    for (std::size_t i = 0; i < all_columns_.size(); i++) {
        FieldColumn& column = all_columns_[i];
        column.index = static_cast<AttrNumber>(plan_.fields[i].attribute - 1);
        if (column.index < 0)
            continue;
        if (const FieldColumn* earlier = first_fields[column.index]) {
            column = *earlier;
            continue;
        }
        first_fields[column.index] = &column;
        Form_pg_attribute attribute = TupleDescAttr(descriptor_, column.index);
        column.typmod = attribute->atttypmod;
        column.fast_type =
            context.types_may_change && can_be_redefined(attribute->atttypid)
                ? FastType::none
                : choose_decoder(attribute->atttypid, column.typmod, plan_.traits.values, surroundings_);
        counts_characters_ |= padding_of(column.fast_type, column.typmod) > 0;
        scratch_overhead_ += scratch_overhead(column.fast_type, column.typmod);
    }
    look_up_functions();
}

void RowReader::look_up_functions() {
    MemoryContextReset(function_memory_);
    auto* look_up = plan_.traits.values == ValueForm::binary ? getTypeBinaryInputInfo : getTypeInputInfo;
    for (const FieldColumn& column : all_columns_) {
        if (column.index < 0)
            continue;
        Oid function = InvalidOid;
        TypeFunction& reader = functions_[column.index];
        look_up(TupleDescAttr(descriptor_, column.index)->atttypid, &function, &reader.parameter);
        fmgr_info_cxt(function, &reader.function, function_memory_);
    }
}

bool RowReader::prepare_for(const Chunk& chunk, const char* data) {
    // Room for any row, once unescaped and once as values. Only what a row uses is ever touched.
    std::size_t room = 2 * chunk.size + scratch_overhead_;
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
    return true;
}

const char* RowReader::column_name(std::size_t field) const {
    return NameStr(TupleDescAttr(descriptor_, columns_[field].index)->attname);
}

} // namespace parallel_copy
