/* `rekey`: two keys exchange all their records, so nothing is lost if the new one has played
 * too. */
#include <stdio.h>

#include "server/accounts/players.h"
#include "server/admin/commands/shared_accounts.h"
#include "server/admin/commands/table.h"
#include "server/cluster/accounts/sharing.h"
#include "server/command/job.h"
#include "server/command/people.h"
#include "server/game/offline.h"
#include "server/sessions/moderation.h"

#define KICK_REASON "an admin is moving a name to or from your key; join again"

typedef struct trade {
    vx_store *store;
    vx_public_key keys[2];
    vx_player players[2]; /* all zeroes for a key that has never joined */
    vx_notes notes[2];
} trade;

static void clean_up(void *memory) {
    trade *job = memory;
    if (job->store)
        vx_store_release(job->store);
    for (int i = 0; i < 2; i++) {
        vx_player_free(&job->players[i]);
        vx_array_free(&job->notes[i]);
    }
}

static vx_err read_both(void *memory, const vx_job_file *file) {
    (void)file;
    trade *job = memory;
    for (int i = 0; i < 2; i++) {
        vx_err err = vx_player_read(job->store, &job->keys[i], &job->players[i]);
        if (err && err != VX_ERR_NOT_FOUND)
            return err;
        VX_TRY(vx_notes_read(job->store, &job->keys[i], &job->notes[i]));
    }
    return VX_OK;
}

static vx_err check_pair(const vx_call *call, const vx_person *owner, const vx_person *heir) {
    if (!heir->has_key)
        return vx_fail(VX_ERR_USAGE, "KEY: give its 64 hexadecimal digits, or a name that it owns");
    if (heir->number == owner->number)
        return vx_fail(VX_ERR_EXISTS, "%s has that key already", owner->name);
    if (vx_call_by_player(call) &&
        (owner->number == call->caller.number || heir->number == call->caller.number))
        return vx_fail(VX_ERR_REFUSED, "you cannot move a name to or from your own key");
    VX_TRY(vx_call_check_outranks(call, owner->number, owner->name));
    return vx_call_check_outranks(call, heir->number, heir->name);
}

/* `other` is the name of who had the new key, or empty. */
static vx_err answer(vx_call *call, const vx_person *owner, const vx_person *heir,
                     const char *other) {
    char old_key[VX_KEY_TEXT_SIZE], new_key[VX_KEY_TEXT_SIZE];
    vx_call_say(call, "%s now has the key %s", owner->name,
                vx_public_key_text(&heir->key, new_key));
    vx_call_say(call, "the old key was %s", vx_public_key_text(&owner->key, old_key));
    snprintf(call->audit_note, sizeof call->audit_note, ", from the key %s", old_key);
    if (*other)
        vx_call_say(call, "%s, who had it, now has the old one", other);
    if (vx_list_find(&call->accounts->lists, VX_BANS, new_key))
        vx_call_say(call, "%s is still banned", owner->name);
    return vx_call_answer_when_durable(
        call, json_pack("{ss ss ss}", "player", owner->name, "key", new_key, "previous", old_key));
}

vx_err vx_command_rekey(vx_call *call, vx_sessions *sessions) {
    vx_person owner = {0}, heir = {0};
    VX_TRY(vx_await_shared_accounts(call));
    VX_TRY(vx_arg_person(call, &owner));
    VX_TRY(vx_arg_anyone(call, &heir));
    VX_TRY(check_pair(call, &owner, &heir));
    const vx_public_key keys[2] = {owner.key, heir.key};
    if (vx_sharing_is_on(call->commands->cluster)) {
        VX_TRY(vx_rekey_in_cluster(call, keys, owner.name, KICK_REASON));
        return answer(call, &owner, &heir, heir.name);
    }
    if (!vx_sessions_hold_logins(sessions, call, keys))
        return vx_call_wait(call, "another player's move to a new key");
    trade *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        for (int i = 0; i < 2; i++)
            vx_sessions_disconnect(sessions, &keys[i], KICK_REASON);
        job->store = vx_store_retain(vx_game_store(call->game));
        memcpy(job->keys, keys, sizeof keys);
    }
    VX_TRY(vx_call_offload(call, read_both));
    vx_sessions_release_logins(sessions);
    if (job->players[0].number != owner.number)
        return vx_fail(VX_ERR_BUSY, "%s has just been moved by someone else", owner.name);

    char old_key[VX_KEY_TEXT_SIZE], new_key[VX_KEY_TEXT_SIZE];
    vx_players_exchange(call->accounts, keys, job->players);
    vx_notes_exchange(call->accounts, keys, job->notes);
    vx_offline_outdate_reads(&call->game->common->offline);
    vx_lists_swap(&call->accounts->lists, vx_public_key_text(&owner.key, old_key),
                  vx_public_key_text(&heir.key, new_key));
    return answer(call, &owner, &heir, job->players[1].name);
}
