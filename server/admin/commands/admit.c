/* `admit`: closes the server to strangers, and opens it again. */
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/admission.h"
#include "server/admin/commands/table.h"

static vx_err set_rule(vx_call *call, const char *word) {
    vx_admit_rule rule = {.since_ms = vx_accounts_latest_date(call->accounts)};
    while (vx_admit_words[rule.admit] && strcasecmp(vx_admit_words[rule.admit], word) != 0)
        rule.admit++;
    if (!vx_admit_words[rule.admit])
        return vx_fail(VX_ERR_USAGE, "WHOM: \"%.64s\" is not everyone, known or listed", word);
    vx_text_copy(rule.by, sizeof rule.by, call->caller.name);
    call->accounts->admit_rule = rule;
    vx_admit_rule_write(call->accounts->store, &rule);
    return VX_OK;
}

vx_err vx_command_admit(vx_call *call) {
    static const char *const meanings[] = {
        [VX_ADMIT_EVERYONE] = "everyone who is not banned may join",
        [VX_ADMIT_KNOWN] = ("only those who have joined before, are allowed or have an invite may "
                            "join"),
        [VX_ADMIT_LISTED] = "only staff, and those who are allowed or have an invite, may join"};
    const char *word = vx_arg_word(call);
    call->only_reads = !word;
    if (word)
        VX_TRY(set_rule(call, word));
    const vx_admit_rule *rule = &call->accounts->admit_rule;
    const vx_admit admit = vx_admission_in_force(call->accounts);
    const bool by_command = rule->admit && rule->admit == admit;
    char since[VX_DATE_TEXT_SIZE];
    vx_date_text(rule->since_ms, since);
    vx_call_say(call, "%s", meanings[admit]);
    if (by_command)
        vx_call_say(call, "set by %s at %s; \"admit everyone\" ends it", rule->by, since);
    if (*call->accounts->settings->allow_list)
        vx_call_say(call, "server.allow_list is on, which no command overrides");
    if (word && call->commands->cluster)
        vx_call_say(call, "this is for this server alone");
    json_t *answer = json_pack("{ss ss ss? ss?}", "admit", vx_admit_words[admit], "source",
                               by_command ? "command" : "setting", "by",
                               by_command ? rule->by : NULL, "since", by_command ? since : NULL);
    return word ? vx_call_answer_when_durable(call, answer) : vx_call_answer(call, answer);
}
