#include "settle/insert_text.hpp"

#include "server/fed_statement.hpp"

extern "C" {
#include "access/genam.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

InsertText::InsertText(const Statement& statement, Relation target) : statement_(statement), target_(target) {
    TupleDesc all = RelationGetDescr(target);
    for (int i = 0; i < all->natts; i++) {
        if (!TupleDescAttr(all, i)->attisdropped && !TupleDescAttr(all, i)->attgenerated)
            attributes_.push(TupleDescAttr(all, i)->attnum);
    }
    columns_ = CreateTemplateTupleDesc(static_cast<int>(attributes_.size()));
    for (std::size_t i = 0; i < attributes_.size(); i++)
        TupleDescCopyEntry(columns_, static_cast<AttrNumber>(i + 1), all, attributes_[i]);

    // All arbiters have the same columns.
    if (!statement.policy.arbiters.empty()) {
        Relation index = index_open(statement.policy.arbiters[0], AccessShareLock);
        key_.append({index->rd_index->indkey.values, static_cast<std::size_t>(index->rd_index->indnkeyatts)});
        index_close(index, AccessShareLock);
    }
}

const char* InsertText::name_of(AttrNumber attribute) const {
    return quote_identifier(NameStr(TupleDescAttr(RelationGetDescr(target_), attribute - 1)->attname));
}

const char* InsertText::list(std::span<const AttrNumber> attributes, const char* qualifier) const {
    StringInfoData text;
    initStringInfo(&text);
    for (const AttrNumber attribute : attributes)
        appendStringInfo(&text, "%s%s%s", text.len > 0 ? ", " : "", qualifier, name_of(attribute));
    return text.data;
}

void InsertText::append_conflict_clause(StringInfo text, std::span<const bool> is_set) const {
    appendStringInfoString(text, " ON CONFLICT");
    if (!key_.empty())
        appendStringInfo(text, " (%s)", list(key_.span()));

    Array<AttrNumber> updated;
    for (const AttrNumber attribute : attributes_) {
        if (!is_set.empty() && is_set[attribute - 1])
            updated.push(attribute);
    }
    appendStringInfoString(text, updated.empty() ? " DO NOTHING" : " DO UPDATE SET ");
    for (const AttrNumber& attribute : updated)
        appendStringInfo(text, "%s%s = excluded.%s", &attribute != updated.begin() ? ", " : "",
                         name_of(attribute), name_of(attribute));
    if (!updated.empty() && statement_.policy.skips_unchanged)
        appendStringInfo(text, " WHERE NOT pg_catalog.record_image_eq(ROW(%s), ROW(%s))",
                         list(updated.span(), "stored."), list(updated.span(), "excluded."));

    // It would otherwise count the rows that it has sent.
    if (statement_.manager == Manager::citus)
        appendStringInfoString(text, " RETURNING true");
}

const char* InsertText::statement(std::span<const bool> is_set) const {
    StringInfoData text;
    initStringInfo(&text);
    appendStringInfo(&text, "INSERT INTO %s AS stored (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s",
                     quote_qualified_identifier(get_namespace_name(RelationGetNamespace(target_)),
                                                RelationGetRelationName(target_)),
                     list(attributes_.span()), quote_identifier(FedStatement::relation));
    if (statement_.policy.on_conflict != OnConflict::none)
        append_conflict_clause(&text, is_set);
    return text.data;
}

} // namespace parallel_copy
