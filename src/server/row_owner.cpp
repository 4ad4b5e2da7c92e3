#include "server/row_owner.hpp"

namespace parallel_copy {

void RowOwner::renew() {
    owner_ = ResourceOwnerCreate(parent_, "parallel_copy row");
}

void RowOwner::release(bool succeeded) {
    for (ResourceReleasePhase phase :
         {RESOURCE_RELEASE_BEFORE_LOCKS, RESOURCE_RELEASE_LOCKS, RESOURCE_RELEASE_AFTER_LOCKS}) {
        // Locks are handed to the parent in either case.
        ResourceOwnerRelease(owner_, phase, succeeded || phase == RESOURCE_RELEASE_LOCKS, false);
    }
    ResourceOwnerDelete(owner_);
}

void RowOwner::recover() {
    release(false);
    renew();
}

} // namespace parallel_copy
