#include "server/game/presence.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/player_saving.h"
#include "world/components/body.h"

enum {
    MIN_VIEW_DISTANCE = 2,
    /* Moving a load area visits each of its chunks, so a wide one lags a little. */
    LAGGING_VIEW_DISTANCE = 6,
    LAG_METRES = 6,
};

static uint32_t free_slot(vx_avatars *avatars) {
    uint32_t slot = 0;
    while (slot < avatars->by_slot.count && avatars->by_slot.items[slot])
        slot++;
    if (slot == avatars->by_slot.count)
        vx_array_push(&avatars->by_slot, NULL);
    return slot;
}

vx_avatar *vx_avatar_create(vx_game *game, const vx_identity *identity, vx_player *record,
                            vx_mod_data *mod_data, uint8_t view_distance) {
    vx_avatars *avatars = &game->avatars;
    vx_avatar *avatar = VX_NEW(vx_avatar);
    avatar->id = (vx_avatar_id){free_slot(avatars), ++avatars->created};
    avatar->identity = *identity;
    avatar->wanted_view_distance = view_distance;
    avatar->record = *record;
    avatar->mod_data = *mod_data;
    *record = (vx_player){0};
    *mod_data = (vx_mod_data){0};
    const size_t leaver = identity->number % VX_REMEMBERED_LEAVERS;
    if (avatars->leavers[leaver].number == identity->number)
        avatar->limits = avatars->leavers[leaver].limits;
    avatars->by_slot.items[avatar->id.slot] = avatar;
    vx_array_push(&avatars->all, avatar);
    avatars->present++;
    vx_avatar_save(game, avatar);
    return avatar;
}

void vx_avatar_announce_leave(vx_game *game, vx_avatar *avatar) {
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!avatar->announced)
        return;
    avatar->announced = false; /* first, so that the handlers no longer find it listed */
    if (actor)
        vx_events_tell(game, (vx_event){VX_ON_LEAVE, .actor = actor});
}

void vx_avatar_leave(vx_game *game, vx_avatar *avatar) {
    vx_avatars *avatars = &game->avatars;
    vx_avatar_announce_leave(game, avatar);
    avatars->present--;
    const size_t leaver = avatar->identity.number % VX_REMEMBERED_LEAVERS;
    avatars->leavers[leaver].number = avatar->identity.number;
    avatars->leavers[leaver].limits = avatar->limits;
    vx_load_area_move(&avatar->area, (vx_load_area){0}, &game->sphere, game->loader);
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor) {
        vx_avatar_save(game, avatar);
        vx_level_destroy_actor(vx_game_level(game), actor);
    }
    avatar->actor = (vx_actor_ref){0};
    avatar->state = VX_AVATAR_LEFT;
}

vx_avatar *vx_avatar_of_actor(const vx_game *game, const vx_actor *actor) {
    if (!actor || !actor->possessed)
        return NULL;
    const vx_controller *controller = vx_component_get(vx_game_level(game), actor, VX_CONTROLLER);
    return controller && controller->inputs ? VX_CONTAINER_OF(controller->inputs, vx_avatar, inputs)
                                            : NULL;
}

vx_err vx_avatar_eye(const vx_game *game, const vx_avatar *avatar, vx_pos *eye) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    const vx_body *body = actor ? vx_body_of(vx_game_level(game), actor) : NULL;
    if (!body || avatar->respawning)
        return vx_fail(VX_ERR_REFUSED, "you cannot act at present");
    *eye = vx_motion_eye(&body->physique, &actor->motion);
    return VX_OK;
}

static vx_ivec3 centre_for(vx_load_area area, vx_pos position, int distance) {
    if (area.distance != distance || distance < LAGGING_VIEW_DISTANCE)
        return position.chunk;
    const vx_vec3 from_corner = vx_pos_delta((vx_pos){.chunk = area.centre}, position);
    for (int axis = 0; axis < 3; axis++)
        if (from_corner.v[axis] < -LAG_METRES || from_corner.v[axis] > VX_CHUNK_SIDE + LAG_METRES)
            return position.chunk;
    return area.centre;
}

void vx_avatar_hold_chunks(vx_game *game, vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!actor)
        return;
    int distance = (int)*game->settings->view_distance;
    if (avatar->wanted_view_distance)
        distance = VX_CLAMP(avatar->wanted_view_distance, MIN_VIEW_DISTANCE, distance);
    if (avatar->respawning || avatar->landing)
        distance = VX_MAX(distance, VX_ARRIVAL_VIEW_DISTANCE);
    const vx_load_area to = {centre_for(avatar->area, actor->motion.position, distance), distance};
    vx_load_area_move(&avatar->area, to, &game->sphere, game->loader);
}

void vx_avatars_hold_chunks(vx_game *game) {
    VX_EACH (avatar, &game->avatars.all) {
        vx_avatars_prefetch_ahead(&game->avatars, avatar);
        vx_avatar_hold_chunks(game, *avatar);
    }
}
