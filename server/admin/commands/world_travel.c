/* Commands that move a player to another world. */
#include "server/admin/commands/table.h"
#include "server/admin/commands/world_arguments.h"
#include "server/command/job.h"
#include "server/command/people.h"
#include "server/game/saving.h"
#include "server/sessions/sessions.h"
#include "server/worlds/travel.h"
#include "world/level/describe.h"

typedef struct trip {
    vx_call_attachment attachment;
    vx_journey *journey;
} trip;

static void end_trip(vx_call_attachment *attachment) {
    vx_journey_release(((trip *)attachment)->journey);
}

static vx_err read_destination(vx_call *call, vx_world_entry **to, vx_destination *destination) {
    bool has_position;
    *destination = (vx_destination){0};
    VX_TRY(vx_arg_world(call, to));
    VX_TRY(vx_arg_optional_pos(call, &has_position, &destination->position));
    destination->kind = has_position ? VX_TO_POSITION : VX_TO_LAST_PLACE;
    return VX_OK;
}

/* ---- One who is online ---- */

static vx_err answer_arrival(vx_call *call, const vx_avatar *avatar) {
    const vx_actor *actor = avatar ? vx_actor_deref(avatar->actor) : NULL;
    if (!actor)
        return vx_fail(VX_ERR_CANCELLED, "the player has left");
    const vx_pos at = actor->motion.position;
    const char *name = avatar->identity.name, *world = avatar->game->record->name;
    vx_call_say(call, "%s is in the world %s, at %.1f %.1f %.1f", name, world, vx_pos_metres(at, 0),
                vx_pos_metres(at, 1), vx_pos_metres(at, 2));
    return vx_call_answer_when_durable(call,
                                       json_pack("{ss ss so sb}", "player", name, "world", world,
                                                 "position", vx_pos_json(at), "online", true));
}

/* `avatar` is NULL once they have left. */
static vx_err send_online(vx_call *call, vx_avatar *avatar) {
    vx_worlds *worlds = call->commands->worlds;
    trip *self = vx_call_memory(call, sizeof *self);
    if (!self->journey) {
        vx_world_entry *to;
        vx_destination destination;
        VX_TRY(read_destination(call, &to, &destination));
        if (avatar->state != VX_AVATAR_PLAYING)
            return vx_call_wait(call, "the player to finish joining");
        if (avatar->game == to->game && destination.kind == VX_TO_LAST_PLACE &&
            !vx_is_travelling(worlds, avatar))
            return answer_arrival(call, avatar);
        VX_TRY(vx_travel_begin(worlds, avatar, to, &destination, &self->journey));
        self->attachment.end = end_trip;
        call->attachment = &self->attachment;
    }
    const vx_err err = vx_journey_outcome(self->journey);
    if (err)
        return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the move") : err;
    return answer_arrival(call, avatar);
}

vx_err vx_command_world_go(vx_call *call) {
    if (!vx_call_in_chat(call))
        return vx_fail(VX_ERR_USAGE, "only a player can go; use \"world send\" or --world");
    vx_call_leave_world(call);
    return send_online(call, vx_call_avatar(call));
}

/* ---- One who is not ---- */

typedef struct stored_player {
    vx_store *store;
    vx_public_key key;
    vx_player record;
} stored_player;

static void clean_up(void *memory) {
    stored_player *job = memory;
    if (job->store)
        vx_store_release(job->store);
    vx_player_free(&job->record);
}

static vx_err read_record(void *memory, const vx_job_file *file) {
    (void)file;
    stored_player *job = memory;
    VX_TRY(vx_player_read(job->store, &job->key, &job->record));
    return vx_parked_read(job->store, job->record.number, &job->record.parked);
}

static vx_err move_record(vx_call *call, stored_player *job, const vx_world_entry *to,
                          const vx_destination *destination) {
    vx_player *record = &job->record;
    const vx_group group = vx_group_of(&to->record);
    const vx_parked_belongings *parked = vx_parked_belongings_in(&record->parked, &group);
    if (parked && parked->damaged)
        return vx_fail(VX_ERR_CORRUPT, "the stored inventory of the group %s is damaged",
                       group.name);
    vx_player_change_world(job->store, record, &to->record);
    vx_player_change_group(job->store, record, &group);
    if (destination->kind == VX_TO_POSITION) {
        const vx_spawn_def standing = vx_spawn_def_at(destination->position);
        record->motion = standing.motion;
        record->look = standing.look;
        record->unplaced = false;
    }
    vx_player_put(job->store, &job->key, record, vx_accounts_scratch(call->accounts));
    vx_call_say(call, "%s is offline, and will join in the world %s", record->name,
                to->record.name);
    return vx_call_answer_when_durable(
        call,
        json_pack("{ss ss so? sb}", "player", record->name, "world", to->record.name, "position",
                  record->unplaced ? NULL : vx_pos_json(record->motion.position), "online", false));
}

/* They cannot log in between the reading of their record and its writing. */
static vx_err send_offline(vx_call *call, vx_sessions *sessions, const vx_person *person) {
    const vx_public_key keys[2] = {person->key, person->key};
    vx_world_entry *to;
    vx_destination destination;
    VX_TRY(read_destination(call, &to, &destination));
    VX_TRY(vx_saving_check_room(call->game));
    VX_TRY(vx_call_borrow(call, person));
    if (!vx_sessions_hold_logins(sessions, call, keys) ||
        vx_sessions_is_looking_up(sessions, &keys[0]))
        return vx_call_wait(call, "another use of a stored player");
    stored_player *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store)
        *job = (stored_player){vx_store_retain(call->accounts->store), .key = keys[0]};
    VX_TRY(vx_call_offload(call, read_record));
    vx_sessions_release_logins(sessions);
    if (job->record.number != person->number)
        return vx_fail(VX_ERR_BUSY, "%s has just been moved to another key", person->name);
    return move_record(call, job, to, &destination);
}

vx_err vx_command_world_send(vx_call *call, vx_sessions *sessions) {
    vx_person person;
    vx_call_leave_world(call);
    VX_TRY(vx_arg_person(call, &person));
    if (call->caller.number != person.number)
        VX_TRY(vx_call_check_outranks(call, person.number, person.name));
    const bool has_set_out = call->attachment != NULL;
    return person.online || has_set_out ? send_online(call, person.online)
                                        : send_offline(call, sessions, &person);
}
