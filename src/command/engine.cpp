// The engine's side of preload/interface.hpp.
#include "command/copy_command.hpp"
#include "command/feed.hpp"
#include "command/functions.hpp"
#include "command/load_log.hpp"
#include "command/retry.hpp"
#include "model/settings.hpp"
#include "preload/interface.hpp"
#include "run/load_record.hpp"
#include "run/worker.hpp"
#include "server/library.hpp"

extern "C" {
#include "access/xact.h"
}

namespace parallel_copy {
namespace {

void start(const Settings* preloaded_settings, const char* preloaded_library) {
    settings = preloaded_settings;
    stamp_library(preloaded_library);
}

std::optional<uint64> run_and_log(ParseState* parse, const UtilityCall& call, Request request) {
    request.feed = Feed::for_statement(call.copy(), request);
    request.log = LoadLog::for_statement(call.copy(), request.feed);
    if (request.log == nullptr)
        return run_copy(parse, call, request);
    std::optional<uint64> rows;
    request.log->follow([&] { rows = run_copy(parse, call, request); }, rows);
    return rows;
}

void process_copy(const HookCall& hook_call) {
    UtilityCall call{hook_call};
    ParseState* parse = make_parsestate(nullptr);
    parse->p_sourcetext = call.text;
    parse->p_queryEnv = call.environment;

    std::optional<Request> request = read_request(parse, call.copy());
    if (request)
        request->rejects.retried = take_retried_rows();
    if (!request) {
        call.pass_on();
    } else if (std::optional<uint64> rows = run_and_log(parse, call, *request)) {
        if (call.completion != nullptr)
            SetQueryCompletion(call.completion, CMDTAG_COPY, *rows);
        CommandCounterIncrement();
    } else if (request->rejects.retried != nullptr) {
        raise_not_retryable(call.copy());
    } else {
        call.pass_on_with(request->server_options);
        // The server was expected to refuse it.
        if (request->own_option != nullptr)
            ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("COPY option \"%s\" cannot be used for this statement", request->own_option));
    }
}

} // namespace

PARALLEL_COPY_EXPORT constinit const Engine parallel_copy_engine{
    .version = interface_version,
    .start = start,
    .copy = process_copy,
    .run_worker = run_worker,
    .explain = explain_function,
    .last_load = last_load_function,
    .discard_all = LoadRecord::forget_last,
    .retry = retry_function,
};

} // namespace parallel_copy
