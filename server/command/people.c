#include "server/command/people.h"

#include <strings.h>

#include "core/text.h"
#include "server/accounts/players.h"
#include "server/cluster/accounts/sharing.h"
#include "server/command/job.h"
#include "server/game/offline.h"
#include "server/game/presence.h"

/* Those that a call has looked up, since its function is run again and again. */
typedef struct vx_people {
    size_t count;
    struct {
        size_t word;
        vx_person person;
    } found[2];
    uint64_t loan;
} vx_people;

typedef struct search {
    vx_store *store;
    vx_person person;
} search;

static void clean_up(void *memory) {
    vx_store_release(((search *)memory)->store);
}

static vx_err look_up(void *memory, const vx_job_file *file) {
    (void)file;
    search *job = memory;
    vx_person *person = &job->person;
    vx_player player = {0};
    vx_err err = VX_OK;
    if (!person->has_key)
        err = vx_name_read(job->store, person->name, &person->key, person->name);
    person->has_key = !err;
    if (!err)
        err = vx_player_read(job->store, &person->key, &player);
    person->number = player.number;
    if (!err && !person->name[0])
        vx_text_copy(person->name, sizeof person->name, player.name);
    vx_player_free(&player);
    return err == VX_ERR_NOT_FOUND ? VX_OK : vx_context(err, "the player %s", person->name);
}

static vx_avatar *find_online(const vx_game *game, const vx_person *person) {
    return person->has_key ? vx_avatar_with_key(&game->common->avatars, &person->key)
                           : vx_avatar_named(&game->common->avatars, person->name);
}

static vx_err resolve(vx_call *call, const char *word, vx_person *person) {
    *person = (vx_person){.has_key = strlen(word) == VX_KEY_TEXT_SIZE - 1};
    if (person->has_key ? vx_public_key_parse(word, &person->key) : vx_player_check_name(word))
        return vx_context(VX_ERR_USAGE, "PLAYER");
    if (!person->has_key)
        vx_text_copy(person->name, sizeof person->name, word);
    const vx_avatar *online = find_online(call->game, person);
    if (online) {
        *person = (vx_person){
            .number = online->identity.number, .has_key = true, .key = online->identity.key};
        vx_text_copy(person->name, sizeof person->name, online->identity.name);
    } else {
        search *job = vx_call_job_memory(call, sizeof *job, clean_up);
        if (!job->store)
            *job = (search){vx_store_retain(vx_game_store(call->game)), *person};
        VX_TRY(vx_call_offload(call, look_up));
        *person = job->person;
    }
    vx_call_end_job(call);
    if (!person->number && vx_sharing_is_settling(call->commands->cluster))
        return vx_call_wait(call, "the cluster's accounts");
    return VX_OK;
}

vx_err vx_arg_anyone(vx_call *call, vx_person *person) {
    const char *word = vx_arg_word(call);
    if (!word)
        return VX_OK;
    vx_people *people = call->people = call->people ? call->people : VX_NEW(vx_people);
    size_t place = 0;
    while (place < people->count && people->found[place].word != call->next_word)
        place++;
    if (place == people->count) {
        VX_ASSERT(place < VX_COUNT(people->found));
        VX_TRY(resolve(call, word, &people->found[place].person));
        people->found[people->count++].word = call->next_word;
    }
    *person = people->found[place].person;
    person->online = person->has_key ? find_online(call->game, person) : NULL;
    return VX_OK;
}

vx_err vx_arg_person(vx_call *call, vx_person *person) {
    const char *word = vx_arg_peek(call);
    VX_TRY(vx_arg_anyone(call, person));
    if (word && !person->number)
        return vx_fail(VX_ERR_NOT_FOUND, "no player %s %s has ever joined",
                       person->name[0] ? "called" : "with the key", word);
    return VX_OK;
}

vx_err vx_call_borrow(vx_call *call, const vx_person *person) {
    /* A late server takes many steps between two runs of a command. */
    enum { STEPS = 2 * VX_MAX_FRAMES_PER_ADVANCE };
    const vx_err err =
        vx_offline_borrow(call->game->common, &person->key, STEPS, &call->people->loan);
    return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the player's belongings") : err;
}

static bool is_above(const vx_roles *roles, const vx_role *own, const vx_role *theirs) {
    return vx_role_covers(roles, own, theirs) && !vx_role_covers(roles, theirs, own);
}

/* A ban or a kick reaches every server, so the player's roles on the others count too. */
static vx_err check_outranks_elsewhere(const vx_call *call, const vx_role *own, uint32_t number,
                                       const char *name) {
    const vx_cluster *cluster = call->commands->cluster;
    const vx_roles *roles = &call->accounts->roles;
    const vx_assignment *all;
    const size_t count = vx_sharing_roles_of(cluster, number, &all);
    if (!count || number == call->caller.number ||
        vx_sharing_role_everywhere(cluster, call->caller.number) == roles->all.items[VX_RANK_ADMIN])
        return VX_OK;
    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].server, cluster->self.name) != 0 &&
            !is_above(roles, own, vx_role_or_lost(roles, all[i].role)))
            return vx_fail(VX_ERR_REFUSED, "%s has the role %s on %s, which is not below yours",
                           name, all[i].role, all[i].server[0] ? all[i].server : "other servers");
    return VX_OK;
}

vx_err vx_call_check_outranks(const vx_call *call, uint32_t player_number, const char *name) {
    if (!vx_call_by_player(call))
        return VX_OK;
    const vx_roles *roles = &call->accounts->roles;
    const vx_role *own = vx_player_role(call->accounts, call->caller.number);
    const vx_role *theirs = vx_player_role(call->accounts, player_number);
    if (own == roles->all.items[VX_RANK_ADMIN] || is_above(roles, own, theirs))
        return check_outranks_elsewhere(call, own, player_number, name);
    return vx_fail(VX_ERR_REFUSED, "%s has the role %s, which is not below yours", name,
                   theirs->name);
}

vx_err vx_call_check_may_change(const vx_call *call, const vx_actor *actor) {
    const vx_avatar *player = vx_avatar_of_actor(call->game, actor);
    return player && player->identity.number != call->caller.number
               ? vx_call_check_outranks(call, player->identity.number, player->identity.name)
               : VX_OK;
}
