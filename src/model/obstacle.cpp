#include "model/obstacle.hpp"

#include "model/settings.hpp"

namespace parallel_copy {

void report_fallback(Relation target, const Obstacle& obstacle, bool asked_for_workers) {
    int level = DEBUG1;
    if (settings->on_fallback == fallback_error)
        level = ERROR;
    else if (settings->on_fallback == fallback_notice && asked_for_workers)
        level = NOTICE;

    ereport(
        level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg("COPY into \"%s\" cannot use workers: %s", RelationGetRelationName(target), obstacle.reason),
        errhint("%s", obstacle.remedy));
}

void report_parsing_only(Relation target, const Obstacle& obstacle, bool asked_for_workers) {
    ereport(settings->on_fallback != fallback_silent && asked_for_workers ? NOTICE : DEBUG1,
            errmsg("COPY into \"%s\" can use workers only to parse: %s", RelationGetRelationName(target),
                   obstacle.reason),
            errhint("%s", obstacle.remedy));
}

} // namespace parallel_copy
