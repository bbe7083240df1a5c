/* Commands that move players to other servers of the cluster. */
#include "server/transfers/transfers.h"

#include "server/admin/commands/table.h"
#include "server/command/people.h"
#include "server/transfers/drain.h"

typedef struct errand {
    vx_call_attachment attachment;
    vx_transfer *transfer;
    vx_drain *drain;
} errand;

static void end_errand(vx_call_attachment *attachment) {
    vx_transfer_release(((errand *)attachment)->transfer);
    vx_drain_end(((errand *)attachment)->drain);
}

static errand *errand_of(vx_call *call) {
    errand *self = vx_call_memory(call, sizeof *self);
    self->attachment.end = end_errand;
    call->attachment = &self->attachment;
    return self;
}

/* A caller who sends themself gets the answer before they go, since it could not follow them. */
static vx_err send_player(vx_call *call, const vx_public_key *key, const char *name,
                          bool is_caller) {
    errand *self = errand_of(call);
    if (!self->transfer) {
        vx_transfer_def def = {.to = vx_arg_word(call)};
        def.world = vx_arg_word(call);
        if (def.world && is_caller)
            VX_TRY(vx_call_check_permission(call, "server.travel"));
        VX_TRY(vx_transfer_begin(call->commands->cluster, key, &def, &self->transfer));
    }
    const vx_err err = vx_transfer_outcome(self->transfer);
    const char *target = vx_transfer_target(self->transfer);
    if (err == VX_ERR_NOT_LOADED && !(is_caller && *target))
        return vx_call_wait(call, "the transfer");
    if (err && err != VX_ERR_NOT_LOADED)
        return err;
    vx_call_say(call, "%s is %s %s", name, err ? "going to" : "on", target);
    return vx_call_answer(
        call, json_pack("{ss ss sb}", "player", name, "server", target, "arrived", !err));
}

vx_err vx_command_cluster_go(vx_call *call) {
    if (!vx_call_in_chat(call))
        return vx_fail(VX_ERR_USAGE, "only a player can go; use \"cluster send\"");
    vx_call_leave_world(call);
    return send_player(call, &call->caller.key, call->caller.name, true);
}

vx_err vx_command_cluster_send(vx_call *call) {
    vx_person person;
    vx_call_leave_world(call);
    VX_TRY(vx_arg_person(call, &person));
    const bool is_caller = call->caller.number == person.number;
    if (!is_caller)
        VX_TRY(vx_call_check_outranks(call, person.number, person.name));
    if (!call->attachment && person.online && person.online->state != VX_AVATAR_PLAYING)
        return vx_call_wait(call, "the player to finish joining");
    return send_player(call, &person.key, person.name, is_caller);
}

vx_err vx_command_cluster_drain(vx_call *call) {
    vx_cluster *cluster = call->commands->cluster;
    errand *self = errand_of(call);
    vx_call_leave_world(call);
    if (!self->drain) {
        VX_TRY(vx_cluster_check_up(cluster));
        const char *to = vx_args_left(call) ? vx_arg_word(call) : vx_drain_default_target(cluster);
        VX_TRY(vx_drain_begin(cluster, *to ? to : VX_ANY_SERVER, &self->drain));
    }
    const vx_err err = vx_drain_advance(self->drain);
    const size_t moved = vx_drain_moved(self->drain);
    if (err == VX_ERR_NOT_LOADED) {
        vx_call_progress(call, moved, moved + cluster->common->avatars.present);
        return vx_call_wait(call, "the players to move");
    }
    call->result.stops_server = !err;
    return err;
}
