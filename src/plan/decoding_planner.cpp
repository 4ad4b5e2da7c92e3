// Whether workers decode the rows of a load that only the leader can store.
#include "plan/planner.hpp"

#include "model/assignments.hpp"
#include "model/casts.hpp"
#include "rows/input_settings.hpp"
#include "rows/types/table.hpp"

extern "C" {
#include "catalog/catalog.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// With fewer, and all of these types, what the leader does for each row dwarfs the decoding.
constexpr int least_plain_columns = 4;
constexpr std::array<Oid, 7> plain_types = {BOOLOID, INT2OID,    INT4OID,  INT8OID,
                                            TEXTOID, VARCHAROID, BPCHAROID};

bool workers_decode(const FormData_pg_attribute& column, ValueForm form) {
    return workers_may_call_function_of(column.atttypid) ||
           (!can_be_redefined(column.atttypid) && has_decoder(column.atttypid, column.atttypmod, form));
}

Array<Form_pg_attribute> columns_read(Relation table, const InputPlan& input) {
    Array<Form_pg_attribute> columns;
    TupleDesc all = reading_columns(input, table);
    for (int i = 0; i < all->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(all, i);
        if (input.reads(column->attnum) && !input.assignments.assigns(column->attnum))
            columns.push(column);
    }
    return columns;
}

} // namespace

bool Planner::workers_can_decode() const {
    if ((check_target_kind(target_) && !is_indirect(target_)) || IsCatalogRelation(target_) ||
        needs_client_encoding())
        return false;
    // A format with types of its own may convert a value by a cast, and only a type's function is deferred.
    auto workers_may_convert = [](Form_pg_attribute column) {
        return workers_may_call_function_of(column->atttypid) && !may_need_added_cast(column->atttypid);
    };
    return !statement_.input.traits.has_typed_values ||
           std::ranges::all_of(columns_read(target_, statement_.input), workers_may_convert);
}

bool Planner::decoding_repays() const {
    int plain = 0;
    for (Form_pg_attribute column : columns_read(target_, statement_.input)) {
        if (std::ranges::count(plain_types, column->atttypid) > 0)
            plain++;
        else if (workers_decode(*column, statement_.input.traits.values))
            return true;
    }
    return plain >= least_plain_columns;
}

void Planner::plan_decoding() {
    // Stock COPY would not send a foreign table's rows in our batches.
    if (!route_.batches_freely && !decoding_repays()) {
        note({"input", target_, "parsing"},
             {Place::leader, std::nullopt,
              "too few columns are costly to parse, so workers would gain nothing"});
        return;
    }

    route_.sink = SinkKind::rows;
    route_.is_temporary = false;
    route_.workers_decode = true;
    for (Finding& finding : findings_ != nullptr ? findings_->span() : std::span<Finding>()) {
        Verdict& verdict = finding.verdict;
        if (std::string_view(finding.kind) == "column" &&
            workers_decode(
                *TupleDescAttr(RelationGetDescr(target_), get_attnum(finding.relation, finding.name) - 1),
                statement_.input.traits.values))
            continue;
        if (verdict.place == Place::serial)
            verdict = {Place::leader, false, verdict.reason, verdict.remedy};
        else
            verdict = {Place::leader, false, "the leader inserts the rows, and workers only parse"};
    }
    note({"input", target_, "parsing"},
         {Place::workers, std::nullopt, "workers parse while the leader inserts"});
}

} // namespace parallel_copy
