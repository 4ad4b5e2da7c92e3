// Decides which code may run in a worker.
#pragma once

#include "model/function_traits.hpp"
#include "model/input_plan.hpp"
#include "model/obstacle.hpp"

namespace parallel_copy {

// What a load does with a piece of code.
enum class CodeUse : uint8 {
    tests_rows,
    makes_values, // They are stored, so the order of the calls can show.
    in_trigger,   // So too, and under stock COPY its queries would see the earlier rows.
    runs_late,    // The leader runs it, but when later rows are stored already.
};

// Remembers the first thing that it is shown which a worker must not run.
class SafetyCheck {
public:
    // With "must_recover", the code must also be such that a process can go on after its errors. "target" is
    // the table that is loaded, and "measures_values" is set if the code does.
    explicit SafetyCheck(bool must_recover, CodeUse use = CodeUse::tests_rows, Oid target = InvalidOid,
                         bool* measures_values = nullptr)
        : must_recover_(must_recover), use_(use), target_(target), measures_values_(measures_values) {}

    // Each returns true if all is safe so far.
    bool function(Oid id);
    bool expression(Node* node);
    bool input_of(Oid type, ValueForm form);
    bool index(Relation index);

    // "owner" names what the unsafe code belongs to, such as a constraint.
    Obstacle obstacle(const char* owner) const;

private:
    static bool walk(Node* node, void* self);
    bool is_marked_as_needed(const FunctionTraits& function) const;
    bool is_proved_safe(const FunctionTraits& function);
    bool behaves_alike(const FunctionTraits& function);
    bool body_behaves_alike(const char* source);
    bool may_read(Oid relation);
    bool domain_checks(Oid type);
    bool fail(const char* problem, const char* remedy);
    bool blame(const FunctionTraits& function, const char* fault, const char* remedy = nullptr);

    bool must_recover_;
    CodeUse use_;
    Oid target_;
    bool* measures_values_;
    int depth_ = 0; // Within the bodies of functions.
    // These three are about the outermost function.
    bool marking_is_harmless_ = true;
    List* functions_seen_ = NIL;
    List* relations_seen_ = NIL;

    List* functions_in_proof_ = NIL;
    List* domains_seen_ = NIL;
    List* types_seen_ = NIL;
    const char* problem_ = nullptr;
    const char* remedy_ = nullptr;
};

} // namespace parallel_copy
