#include "server/command/audit.h"
#include "core/log.h"
#include "proto/control.h"
#include "server/accounts/audit.h"
#include "server/game/presence.h"

#define BY_WEB "[web] "

/* Read-only commands, and those open to every player, are not audited. Neither are refusals, or
 * anyone could fill the audit log. */
static bool is_admin_action(const vx_call *call) {
    const char *permission = call->command->permission;
    if (call->only_reads)
        return false;
    if (!call->permitted || strcmp(permission, "inspect") == 0 ||
        strcmp(permission, "watch") == 0 || strcmp(permission, "audit") == 0 ||
        strcmp(permission, "server.travel") == 0 || strcmp(permission, "server.transfer") == 0)
        return false;
    const vx_roles *roles = &call->accounts->roles;
    return call->acts_as_admin ||
           (strcmp(permission, VX_ANYONE) != 0 &&
            !vx_role_allows(roles, roles->all.items[VX_RANK_PLAYER], permission));
}

static void spell_out(const vx_call *call, vx_writer *line) {
    if (call->by_web) /* first, where no argument can forge it or push it out */
        vx_write_raw(line, BY_WEB, strlen(BY_WEB));
    if (strcmp(call->world, VX_MAIN_WORLD) != 0) {
        vx_write_raw(line, VX_WORLD_OPTION " ", strlen(VX_WORLD_OPTION " "));
        vx_write_raw(line, call->world, strlen(call->world));
        vx_write_u8(line, ' ');
    }
    for (size_t i = 0; i < call->word_count; i++) {
        const char *word = call->words[i];
        const size_t quotes = !*word || strchr(word, ' ');
        vx_write_raw(line, "\"", quotes);
        vx_write_raw(line, word, strlen(word));
        vx_write_raw(line, "\"", quotes);
        vx_write_raw(line, " ", i + 1 < call->word_count);
    }
    vx_write_raw(line, call->audit_note, strlen(call->audit_note) + 1);
}

static bool did_nothing(const char *outcome) {
    static const vx_err refusals[] = {VX_ERR_USAGE, VX_ERR_REFUSED, VX_ERR_NOT_FOUND, VX_ERR_EXISTS,
                                      VX_ERR_INVALID};
    for (size_t i = 0; i < VX_COUNT(refusals); i++)
        if (strcmp(outcome, vx_error_name(refusals[i])) == 0)
            return true;
    return false;
}

/* False if the caller has had too many such lines. */
static bool log_use(const vx_call *call, bool audited, const char *line, const char *outcome) {
    const bool refused = did_nothing(outcome);
    vx_log_share *share = vx_call_in_chat(call) ? &vx_call_avatar(call)->limits.log_share
                                                : &call->commands->web_log_share;
    if (vx_call_by_player(call) && (refused || !audited))
        return vx_log_within_budget(&call->game->stats->log_budget, share, vx_game_ms(call->game),
                                    refused ? VX_LOG_REFUSALS : VX_LOG_COMMANDS,
                                    "%s used /%.200s (%s)", call->caller.name, line, outcome);
    if (vx_call_in_chat(call))
        vx_log_share_charge_audit(share, vx_game_ms(call->game), strlen(line));
    vx_log_info("%s used /%.400s (%s)", call->caller.name, line, outcome);
    return true;
}

void vx_call_record(const vx_call *call, const char *outcome) {
    if (!call->command)
        return;
    const bool audited = is_admin_action(call);
    /* Those open to everyone are the most frequent, and may hold private words. */
    if (!audited && (!vx_call_by_player(call) || strcmp(call->command->permission, VX_ANYONE) == 0))
        return;
    if (!audited && call->by_web && (call->permitted || call->anonymous)) /* pages poll */
        return;
    vx_writer line = {0};
    spell_out(call, &line);
    const bool logged = log_use(call, audited, (const char *)line.data, outcome);
    /* While the store's queue is full, only commands that write to it anyway are audited. */
    if (audited && logged &&
        (!call->game->common->saving.status.full || !vx_call_by_player(call) ||
         call->wants_durable))
        vx_audit_write(call->accounts, call->caller.name, (const char *)line.data, outcome);
    vx_writer_free(&line);
}
