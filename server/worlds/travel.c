#include "server/worlds/travel.h"

#include "server/game/arrival.h"
#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/worlds/crossing.h"
#include "server/worlds/loading.h"

enum {
    CROSSINGS_PER_STEP = 32,
    STEPS_PER_GROUP_CHECK = 32,
    /* A move sends a whole view, and a client needs time to forget the one before. */
    STEPS_BETWEEN_MOVES = 16,
};

struct vx_journey {
    unsigned references;
    vx_avatar_id avatar;
    uint32_t world;
    vx_destination destination;
    bool forced; /* the player cannot stay as they are */
    uint64_t deadline;
    vx_game *held; /* the other world, once it is loaded */
    vx_load_area area;
    vx_spawn_search search;
    vx_err outcome;
    char *message;
};

static vx_key key_of(vx_avatar_id avatar) {
    return vx_key_number((uint64_t)avatar.generation << 32 | avatar.slot);
}

static vx_journey *journey_of(const vx_worlds *worlds, const vx_avatar *avatar) {
    return vx_map_get(&worlds->journeys_by_avatar, key_of(avatar->id));
}

bool vx_is_travelling(const vx_worlds *worlds, const vx_avatar *avatar) {
    return journey_of(worlds, avatar) != NULL;
}

vx_err vx_journey_outcome(const vx_journey *journey) {
    if (!journey->outcome)
        return VX_OK;
    return vx_fail(journey->outcome, "%s", journey->message ? journey->message : "it is under way");
}

void vx_journey_release(vx_journey *journey) {
    if (!journey || --journey->references)
        return;
    free(journey->message);
    free(journey);
}

/* It leaves the list in the next step. */
static void end(vx_worlds *worlds, vx_journey *journey, vx_err outcome) {
    journey->outcome = outcome;
    journey->message = outcome ? vx_copy_string(vx_error_message()) : NULL;
    vx_map_remove(&worlds->journeys_by_avatar, key_of(journey->avatar));
    if (!journey->held)
        return;
    vx_load_area_move(&journey->held->load_areas, &journey->area, (vx_load_area){0});
    journey->held->holds--;
}

static vx_journey *set_out(vx_worlds *worlds, const vx_avatar *avatar, const vx_world_entry *to,
                           vx_destination destination) {
    vx_journey *journey = journey_of(worlds, avatar);
    if (journey)
        end(worlds, journey, vx_fail(VX_ERR_CANCELLED, "the player was sent somewhere else"));
    journey = VX_NEW(vx_journey);
    *journey = (vx_journey){.references = 1,
                            .avatar = avatar->id,
                            .world = to->record.number,
                            .destination = destination,
                            .deadline = worlds->common.tick + VX_TRAVEL_DEADLINE_STEPS,
                            .outcome = VX_ERR_NOT_LOADED};
    vx_array_push(&worlds->journeys, journey);
    vx_map_put(&worlds->journeys_by_avatar, key_of(avatar->id), journey);
    return journey;
}

vx_err vx_travel_begin(vx_worlds *worlds, vx_avatar *avatar, vx_world_entry *to,
                       const vx_destination *destination, vx_journey **journey) {
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (avatar->state != VX_AVATAR_PLAYING || !actor)
        return vx_fail(VX_ERR_REFUSED, "%s is not in a world now", avatar->identity.name);
    const vx_err loading = vx_world_need(worlds, to);
    if (loading && loading != VX_ERR_NOT_LOADED)
        return loading;
    if (avatar->game != to->game)
        VX_TRY(vx_events_ask(avatar->game,
                             &(vx_event){VX_ON_TRAVEL, actor, .text = avatar->game->record->name,
                                         .key = to->record.name}));
    vx_journey *made = set_out(worlds, avatar, to, *destination);
    if (journey) {
        made->references++;
        *journey = made;
    }
    return VX_OK;
}

/* ---- Where a player goes when their world is gone ---- */

static bool can_enter(vx_worlds *worlds, vx_world_entry *entry) {
    const vx_err err = entry ? vx_world_need(worlds, entry) : VX_ERR_NOT_FOUND;
    return !err || err == VX_ERR_NOT_LOADED;
}

static vx_world_entry *named(const vx_worlds *worlds, const char *name) {
    char folded[VX_WORLD_NAME_SIZE];
    return vx_world_name_fold(name, folded) ? NULL : vx_worlds_named(worlds, folded);
}

/* A world that has been reset has a successor of the same name. */
static vx_world_entry *itself_or_successor(const vx_worlds *worlds, uint32_t number) {
    vx_world_entry *entry = vx_worlds_numbered(worlds, number);
    return entry && entry->record.stage == VX_WORLD_SET_ASIDE ? named(worlds, entry->record.name)
                                                              : entry;
}

static bool exists(vx_worlds *worlds, vx_world_entry *entry) {
    (void)worlds;
    return entry && entry->record.stage == VX_WORLD_READY;
}

static vx_world_entry *choose_world(vx_worlds *worlds, const vx_player *record,
                                    bool (*will_do)(vx_worlds *, vx_world_entry *)) {
    const bool known = record->number != 0;
    vx_world_entry *const choices[] = {
        known ? itself_or_successor(worlds, record->world) : NULL,
        known ? itself_or_successor(worlds, record->home) : NULL,
        named(worlds, vx_config_string(worlds->common.settings->config, "players.first_world")),
        named(worlds, VX_MAIN_WORLD)};
    for (size_t i = 0; i < VX_COUNT(choices); i++)
        if (will_do(worlds, choices[i]))
            return choices[i];
    return vx_world_entry_of(worlds->main);
}

vx_game *vx_travel_world_at_login(vx_worlds *worlds, const vx_player *record) {
    return choose_world(worlds, record, can_enter)->game;
}

const vx_world_record *vx_travel_expected_world(vx_worlds *worlds, const vx_player *record) {
    return &choose_world(worlds, record, exists)->record;
}

/* ---- The step ---- */

static vx_err find_place(vx_journey *journey, const vx_avatar *avatar, vx_motion *motion) {
    vx_game *to = journey->held;
    const vx_destination *destination = &journey->destination;
    const vx_parked *parked = &avatar->record.parked;
    const vx_parked_place *last = vx_parked_place_in(parked, journey->world);
    const vx_motion asked = {.position = destination->position, .up = VX_SIDE_POS_Y};
    vx_entrance entrance = {avatar, .area = &journey->area, .search = &journey->search};
    if (destination->kind == VX_TO_POSITION)
        entrance.wanted = &asked;
    else if (destination->kind == VX_TO_LAST_PLACE)
        entrance.wanted = to == avatar->game ? &avatar->actor.actor->motion
                          : last             ? &last->motion
                                             : NULL;
    const vx_group group = vx_group_of(to->record);
    const vx_parked_belongings *other = vx_parked_belongings_in(parked, &group);
    if (other || vx_group_equal(&group, &avatar->record.group))
        entrance.components =
            vx_writer_bytes(other ? &other->components : &avatar->record.components);
    return vx_entrance_find(to, &entrance, motion);
}

/* VX_ERR_NOT_LOADED while it goes on. */
static vx_err advance(vx_worlds *worlds, vx_journey *journey, vx_avatar *avatar,
                      vx_motion *motion) {
    vx_world_entry *to = vx_worlds_numbered(worlds, journey->world);
    if (!avatar || avatar->state != VX_AVATAR_PLAYING || !vx_actor_deref(avatar->actor))
        return vx_fail(VX_ERR_CANCELLED, "the player has left");
    if (!to)
        return vx_fail(VX_ERR_NOT_FOUND, "that world is gone");
    if (worlds->common.tick > journey->deadline)
        return vx_fail(VX_ERR_TIMEOUT, "the world %s did not load in time", to->record.name);
    VX_TRY(vx_world_need(worlds, to));
    if (!journey->held) {
        journey->held = to->game;
        journey->held->holds++;
    }
    if (avatar->moved_tick && worlds->common.tick - avatar->moved_tick < STEPS_BETWEEN_MOVES)
        return VX_ERR_NOT_LOADED;
    VX_TRY(find_place(journey, avatar, motion));
    return vx_player_check_belongings(to->game, &avatar->record);
}

static bool is_ready(const vx_worlds *worlds, uint32_t number) {
    const vx_world_entry *entry = vx_worlds_numbered(worlds, number);
    return entry && entry->record.stage == VX_WORLD_READY;
}

static void follow_journeys(vx_worlds *worlds) {
    /* Mods that hear of a move may begin others, which wait for the next step. */
    const size_t count = worlds->journeys.count;
    for (size_t i = 0, crossings = 0; i < count && crossings < CROSSINGS_PER_STEP; i++) {
        vx_journey *journey = worlds->journeys.items[i];
        if (journey->outcome != VX_ERR_NOT_LOADED)
            continue;
        vx_avatar *avatar = vx_avatar_get(&worlds->common.avatars, journey->avatar);
        vx_motion motion;
        const vx_err err = advance(worlds, journey, avatar, &motion);
        if (err == VX_ERR_NOT_LOADED)
            continue;
        if (err && journey->forced && avatar && !avatar->kick_reason &&
            is_ready(worlds, journey->world))
            avatar->kick_reason =
                vx_format("you cannot stay in your world, and %s", vx_error_message());
        end(worlds, journey, err);
        if (err)
            continue;
        avatar->moved_tick = worlds->common.tick;
        vx_avatar_cross(worlds, avatar, journey->held, &motion, journey->destination.look);
        crossings++;
    }
    size_t kept = 0;
    VX_EACH (journey, &worlds->journeys) {
        if ((*journey)->outcome == VX_ERR_NOT_LOADED)
            worlds->journeys.items[kept++] = *journey;
        else
            vx_journey_release(*journey);
    }
    worlds->journeys.count = kept;
}

static void send_away(vx_worlds *worlds, vx_game *game) {
    const vx_group group = vx_group_of(game->record);
    VX_EACH (each, &game->players) {
        vx_avatar *avatar = *each;
        if (avatar->state != VX_AVATAR_PLAYING || vx_is_travelling(worlds, avatar) ||
            (!game->closing && vx_group_equal(&group, &avatar->record.group)))
            continue;
        const vx_world_entry *to = game->closing ? choose_world(worlds, &avatar->record, can_enter)
                                                 : vx_world_entry_of(game);
        set_out(worlds, avatar, to, (vx_destination){0})->forced = true;
    }
}

void vx_travel_step(vx_worlds *worlds) {
    VX_EACH (game, &worlds->common.games)
        if ((*game)->closing || (worlds->common.tick + (*game)->slot) % STEPS_PER_GROUP_CHECK == 0)
            send_away(worlds, *game);
    follow_journeys(worlds);
}

void vx_travel_stop(vx_worlds *worlds) {
    VX_EACH (journey, &worlds->journeys) {
        if ((*journey)->outcome == VX_ERR_NOT_LOADED)
            end(worlds, *journey, vx_fail(VX_ERR_CANCELLED, "the server is stopping"));
        vx_journey_release(*journey);
    }
    worlds->journeys.count = 0;
}
