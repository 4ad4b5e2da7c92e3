// The rights that a load needs, and who checks them.
#pragma once

#include "command/request.hpp"
#include "command/utility_call.hpp"

namespace parallel_copy {

class Rights {
public:
    // "entry" is the target's in the range table of "parse".
    Rights(ParseState* parse, ParseNamespaceItem* entry, Relation target, const Request& request)
        : parse_(parse), entry_(entry), target_(target), request_(request) {}

    // Runs every check and hook, before anything is opened. Where a header will choose among the
    // columns, they are shown all that the user may load. Returns a number of rows only if another hook has
    // run the statement.
    std::optional<uint64> approve(const UtilityCall& call, List* columns);

    // Where each row names its own columns, those that the statement may not set become forbidden fields.
    void set_aside_forbidden(InputPlan& plan) const;

    // Checks the columns that the input has turned out to give. Returns the indexes for on_conflict.
    std::span<const Oid> confirm(std::span<const FieldPlan> fields);

private:
    bool may(AclMode mode, AttrNumber attribute) const;
    std::span<const FieldPlan> insertable(std::span<const FieldPlan> fields) const;
    std::span<const FieldPlan> updatable(std::span<const FieldPlan> fields) const;
    List* names_of(std::span<const FieldPlan> fields) const;
    std::span<const Oid> require(std::span<const FieldPlan> inserted, std::span<const FieldPlan> updated);

    ParseState* parse_;
    ParseNamespaceItem* entry_;
    Relation target_;
    const Request& request_;
};

} // namespace parallel_copy
