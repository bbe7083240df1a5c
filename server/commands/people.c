#include "server/commands/people.h"

#include <strings.h>

#include "core/text.h"
#include "server/clients/players.h"
#include "server/commands/job.h"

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
    vx_public_key key;
    vx_player player = {0};
    vx_err err = vx_name_read(job->store, job->person.name, &key, job->person.name);
    if (!err)
        err = vx_player_read(job->store, &key, &player);
    job->person.number = player.number;
    vx_player_free(&player);
    if (err == VX_ERR_NOT_FOUND)
        return vx_fail(err, "no player called %s has ever joined", job->person.name);
    return vx_context(err, "the player %s", job->person.name);
}

vx_err vx_arg_person(vx_call *call, vx_person *person) {
    const char *name = vx_arg_word(call);
    if (!name)
        return VX_OK;
    if (vx_player_check_name(name))
        return vx_context(VX_ERR_USAGE, "PLAYER");
    VX_EACH (client, &call->server->clients.all)
        if (vx_connection_is_player(*client) && strcasecmp((*client)->player.name, name) == 0) {
            *person = (vx_person){.number = (*client)->player.number, .online = *client};
            vx_text_copy(person->name, sizeof person->name, (*client)->player.name);
            return VX_OK;
        }
    search *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        job->store = vx_store_retain(vx_save_store(call->server->save));
        vx_text_copy(job->person.name, sizeof job->person.name, name);
    }
    VX_TRY(vx_call_offload(call, look_up));
    *person = job->person;
    /* One key may own several names. */
    VX_EACH (client, &call->server->clients.all)
        if (vx_connection_is_player(*client) && (*client)->player.number == person->number)
            person->online = *client;
    return VX_OK;
}
