/* `world spawn`: takes a player to the spawn of the world that they are in. */
#include "server/admin/commands/table.h"
#include "server/game/events.h"
#include "server/sessions/sessions.h"
#include "server/worlds/travel.h"
#include "world/components/health.h"
#include "world/level/describe.h"

typedef struct trip {
    vx_call_attachment attachment;
    vx_journey *journey;
    bool has_begun;
    uint32_t world;
    uint64_t due_tick;
    vx_pos from;
    float health;
} trip;

static void end_trip(vx_call_attachment *attachment) {
    vx_journey_release(((trip *)attachment)->journey);
}

static float health_of(const vx_avatar *avatar, const vx_actor *actor) {
    const vx_health *health = vx_health_of(vx_game_level(avatar->game), actor);
    return health ? health->health : 0;
}

static bool has_moved(vx_pos from, vx_pos to) {
    for (int axis = 0; axis < 3; axis++)
        if (llabs(vx_pos_units(from, axis) - vx_pos_units(to, axis)) > VX_UNITS_PER_BLOCK)
            return true;
    return false;
}

static void begin(trip *self, vx_sessions *sessions, const vx_avatar *avatar,
                  const vx_actor *actor) {
    const vx_common *common = avatar->game->common;
    const int64_t seconds =
        avatar->belongings.mode == VX_SURVIVAL
            ? *vx_config_int(common->settings->config, "players.spawn_wait_seconds")
            : 0;
    *self = (trip){.has_begun = true,
                   .world = avatar->game->record->number,
                   .due_tick = common->tick + (uint64_t)seconds * 1000 / VX_STEP_MS,
                   .from = actor->motion.position};
    if (!seconds)
        return;
    char *line = vx_format("Stand still for %d s to go to the spawn.", (int)seconds);
    vx_sessions_tell(sessions, avatar, line);
    free(line);
}

/* The wait keeps it from being a way out of a fight or a fall. */
static vx_err set_out(vx_call *call, trip *self, vx_avatar *avatar, vx_actor *actor) {
    vx_game *game = avatar->game;
    if (avatar->respawning || vx_is_travelling(call->commands->worlds, avatar))
        return vx_fail(VX_ERR_REFUSED, "you are on your way somewhere already");
    if (game->engine->state != VX_GAME_PLAYING)
        return vx_fail(VX_ERR_REFUSED, "the game is not running");
    if (game->record->number != self->world || has_moved(self->from, actor->motion.position))
        return vx_fail(VX_ERR_CANCELLED, "you moved, so you stay");
    if (health_of(avatar, actor) < self->health)
        return vx_fail(VX_ERR_CANCELLED, "you were hurt, so you stay");
    self->health = health_of(avatar, actor);
    if (game->common->tick < self->due_tick)
        return vx_call_wait_a_step(call);
    const char *world = game->record->name;
    VX_TRY(vx_events_ask(game, &(vx_event){VX_ON_TRAVEL, actor, .text = world, .key = world}));
    VX_TRY(vx_travel_begin(call->commands->worlds, avatar, vx_world_entry_of(game),
                           &(vx_destination){.kind = VX_TO_SPAWN}, &self->journey));
    self->attachment.end = end_trip;
    call->attachment = &self->attachment;
    return vx_call_wait(call, "the move");
}

vx_err vx_command_world_spawn(vx_call *call, vx_sessions *sessions) {
    vx_avatar *avatar = vx_call_avatar(call);
    vx_actor *actor = avatar ? vx_actor_deref(avatar->actor) : NULL;
    if (!actor)
        return vx_fail(VX_ERR_USAGE, "only a player in the game can go to the spawn; to create an "
                                     "actor, use \"spawn CLASS X Y Z\"");
    vx_call_leave_world(call);
    trip *self = vx_call_memory(call, sizeof *self);
    if (!self->has_begun)
        begin(self, sessions, avatar, actor);
    if (!self->journey)
        return set_out(call, self, avatar, actor);
    const vx_err err = vx_journey_outcome(self->journey);
    if (err)
        return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the move") : err;
    vx_call_say(call, "you are at the spawn");
    return vx_call_answer(call, json_pack("{ss so}", "player", avatar->identity.name, "position",
                                          vx_pos_json(actor->motion.position)));
}
