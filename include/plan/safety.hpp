// Decides which code may run in a worker.
#pragma once

#include "plan/obstacle.hpp"

namespace parallel_copy {

// Remembers the first thing that it is shown which a worker must not run.
class SafetyCheck {
public:
    // With "must_recover", the code must also be such that a process can go on after its errors.
    explicit SafetyCheck(bool must_recover) : must_recover_(must_recover) {}

    // Each returns true if all is safe so far.
    bool function(Oid function);
    bool expression(Node* node);
    bool input_of(Oid type, bool binary);
    bool index(Relation index);

    // "owner" names what the unsafe code belongs to, such as a constraint.
    Obstacle obstacle(const char* owner) const;

private:
    static bool walk(Node* node, void* self);
    bool domain_checks(Oid type);
    bool fail(const char* problem, const char* remedy);

    bool must_recover_;
    List* domains_seen_ = NIL;
    List* types_seen_ = NIL;
    const char* problem_ = nullptr;
    const char* remedy_ = nullptr;
};

} // namespace parallel_copy
