#include "server/worlds/portals.h"

#include <stdio.h>

#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/worlds/travel.h"
#include "world/components/body.h"
#include "world/components/portal.h"

/* For so long a player must have been outside all portals. It covers the steps in which a new actor
 * is not found yet, and trembling at the edge. */
enum { STEPS_OUTSIDE = 8 };

#define TALLEST_PLAYER 4.0f /* m; a taller one has to get their feet in */

typedef struct entrant {
    vx_avatar_id avatar;
    vx_portal portal;
} entrant;

typedef struct passage {
    vx_avatar_id avatar;
    vx_journey *journey;
} passage;

struct vx_portals {
    vx_subscriber subscriber;
    vx_worlds *worlds;
    vx_portal_host host;
    VX_ARRAY(uint64_t) inside_at; /* by avatar slot: when last inside one, or put into a world */
    VX_ARRAY(entrant) entrants;   /* of this step */
    VX_ARRAY(passage) passages;
    vx_actor_list spectators; /* scratch */
};

/* Whether they have been outside until now. */
static bool note_inside(vx_portals *self, const vx_avatar *avatar) {
    while (self->inside_at.count <= avatar->id.slot)
        vx_array_push(&self->inside_at, 0);
    uint64_t *last = &self->inside_at.items[avatar->id.slot];
    const bool was_outside = self->worlds->common.tick - *last > STEPS_OUTSIDE;
    *last = self->worlds->common.tick;
    return was_outside;
}

static vx_err on_event(vx_subscriber *subscriber, vx_event *event) {
    if (event->kind != VX_ON_JOIN && event->kind != VX_ON_RESPAWN)
        return VX_OK;
    const vx_avatar *avatar = vx_avatar_of_actor(event->game, event->actor);
    if (avatar)
        note_inside((vx_portals *)subscriber, avatar);
    return VX_OK;
}

static void on_arrival(vx_subscriber *subscriber, vx_avatar *avatar, vx_game *from) {
    (void)from;
    note_inside((vx_portals *)subscriber, avatar);
}

vx_portals *vx_portals_create(vx_worlds *worlds, vx_portal_host host) {
    vx_portals *self = VX_NEW(vx_portals);
    *self = (vx_portals){{.on_event = on_event, .on_arrival = on_arrival}, worlds, .host = host};
    vx_events_subscribe(&worlds->common, &self->subscriber);
    return self;
}

void vx_portals_destroy(vx_portals *self) {
    VX_EACH (each, &self->passages)
        vx_journey_release(each->journey);
    vx_array_free(&self->passages);
    vx_array_free(&self->entrants);
    vx_array_free(&self->spectators);
    vx_array_free(&self->inside_at);
    free(self);
}

/* By the shins, the middle or the eyes, so that standing on top of it does not count. */
static bool is_inside(const vx_level *level, const vx_actor *actor, const vx_portal *portal,
                      vx_pos centre) {
    static const float shares[] = {0.1f, 0.55f, 1};
    const vx_body *body = vx_body_of(level, actor);
    const vx_pos feet = actor->motion.position;
    const vx_vec3 to_eye = vx_pos_delta(feet, vx_motion_eye(&body->physique, &actor->motion));
    for (size_t i = 0; i < VX_COUNT(shares); i++)
        if (vx_portal_holds(portal, centre, vx_pos_move(feet, vx_v3_scale(to_eye, shares[i]))))
            return true;
    return false;
}

/* No search finds them, since they are hidden. */
static void list_spectators(vx_portals *self, const vx_game *game) {
    self->spectators.count = 0;
    VX_EACH (avatar, &game->players) {
        vx_actor *actor = vx_actor_deref((*avatar)->actor);
        if (actor && actor->hidden)
            vx_array_push(&self->spectators, actor);
    }
}

static void find_entrants(vx_portals *self, vx_game *game) {
    const vx_level *level = vx_game_level(game);
    const vx_component_store *store = &level->stores[VX_PORTAL];
    if (store->entries.count)
        list_spectators(self, game);
    for (size_t i = 0; i < store->entries.count; i++) {
        const vx_portal *portal = vx_component_data(store, i);
        if (!vx_component_active(&store->entries.items[i]) ||
            !(portal->world[0] || portal->server[0]))
            continue;
        const vx_pos centre = store->entries.items[i].owner->motion.position;
        vx_level_search(level, centre, vx_v3_length(portal->size) / 2 + TALLEST_PLAYER,
                        &game->nearby);
        VX_EACH (actor, &self->spectators)
            vx_array_push(&game->nearby, *actor);
        VX_EACH (actor, &game->nearby) {
            const vx_avatar *avatar = vx_avatar_of_actor(game, *actor);
            if (avatar && is_inside(level, *actor, portal, centre) && note_inside(self, avatar) &&
                !avatar->respawning)
                vx_array_push(&self->entrants, (entrant){avatar->id, *portal});
        }
    }
}

static void tell_failure(const vx_portals *self, const vx_avatar *avatar) {
    char text[VX_ERROR_MESSAGE_SIZE + 32];
    snprintf(text, sizeof text, "You cannot pass: %s", vx_error_message());
    self->host.tell(self->host.user, avatar, text);
}

static vx_err set_out(vx_portals *self, vx_avatar *avatar, const vx_portal *portal) {
    if (portal->server[0])
        return self->host.transfer(self->host.user, avatar, portal->server, portal->world);
    const vx_destination destination = {
        .kind = portal->leads == VX_PORTAL_TO_POSITION ? VX_TO_POSITION
                : portal->leads == VX_PORTAL_TO_SPAWN  ? VX_TO_SPAWN
                                                       : VX_TO_LAST_PLACE,
        .position = portal->position};
    char name[VX_WORLD_NAME_SIZE];
    VX_TRY(vx_world_name_fold(portal->world, name));
    vx_world_entry *to = vx_worlds_named(self->worlds, name);
    if (!to)
        return vx_fail(VX_ERR_NOT_FOUND, "the world %s is not there at present", name);
    passage begun = {.avatar = avatar->id};
    VX_TRY(vx_travel_begin(self->worlds, avatar, to, &destination, &begun.journey));
    vx_array_push(&self->passages, begun);
    return VX_OK;
}

static void follow_passages(vx_portals *self) {
    size_t kept = 0;
    VX_EACH (each, &self->passages) {
        const vx_avatar *avatar = vx_avatar_get(&self->worlds->common.avatars, each->avatar);
        const vx_err err = vx_journey_outcome(each->journey);
        if (err == VX_ERR_NOT_LOADED) {
            self->passages.items[kept++] = *each;
            continue;
        }
        if (err && err != VX_ERR_CANCELLED && avatar)
            tell_failure(self, avatar);
        vx_journey_release(each->journey);
    }
    self->passages.count = kept;
}

void vx_portals_step(vx_portals *self) {
    vx_common *common = &self->worlds->common;
    follow_passages(self);
    self->entrants.count = 0;
    VX_EACH (game, &common->games)
        if ((*game)->players.count)
            find_entrants(self, *game);
    /* Afterwards, since the mods that are asked may change the portals. */
    VX_EACH (each, &self->entrants) {
        vx_avatar *avatar = vx_avatar_get(&common->avatars, each->avatar);
        if (!vx_is_travelling(self->worlds, avatar) && set_out(self, avatar, &each->portal))
            tell_failure(self, avatar);
    }
}
