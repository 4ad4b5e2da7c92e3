#include "model/trigger_program.hpp"

#include "model/proof.hpp"
#include "model/safety.hpp"
#include "model/trigger_translator.hpp"

namespace parallel_copy {
namespace {

// A debugger, profiler or security module expects to see each call.
bool is_watched(Oid function) {
    return *find_rendezvous_variable("PLpgSQL_plugin") != nullptr || FmgrHookIsNeeded(function);
}

// The steps keep the row as single values, where PL/pgSQL has a tuple.
void prove_expression(void* expression, bool must_recover) {
    bool measures_values = false;
    SafetyCheck check(must_recover, CodeUse::in_trigger, InvalidOid, &measures_values);
    if (!check.expression(static_cast<Node*>(expression)))
        give_up_proof(psprintf("%s.", check.obstacle("It").reason));
    if (measures_values)
        give_up_proof("It measures values.");
}

} // namespace

bool TriggerProgram::assigns(int column) const {
    return std::any_of(steps.begin(), steps.end(), [&](const TriggerStep& step) {
        return step.kind == TriggerStep::Kind::assign && variables[step.target].column == column;
    });
}

const TriggerProgram* prove_trigger(Relation table, const Trigger& trigger, CmdType event,
                                    bool must_recover) {
    FunctionTraits function(trigger.tgfoid);
    if (!function.is_in_plpgsql() || function->proretset || is_watched(trigger.tgfoid))
        return nullptr;
    auto* program = make<TriggerProgram>(function);
    auto prove = [&] {
        if (trigger.tgqual != nullptr)
            prove_expression(stringToNode(trigger.tgqual), must_recover);
        program->scope.run([&] {
            translate_trigger(table, trigger, event, *program);
            for (Expr* expression : program->expressions)
                prove_expression(expression, must_recover);
        });
    };
    return program->scope.is_harmless() && attempt_proof(prove) ? program : nullptr;
}

} // namespace parallel_copy
