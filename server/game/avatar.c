#include "server/game/avatar.h"

#include "world/components/body.h"

#include <strings.h>

void vx_avatar_destroy(vx_avatars *avatars, vx_avatar *avatar) {
    vx_array_remove_value(&avatars->all, avatar);
    avatars->by_slot.items[avatar->id.slot] = NULL;
    vx_player_free(&avatar->record);
    vx_unknown_fields_free(&avatar->unknown_fields);
    vx_mod_data_free(&avatar->mod_data);
    free(avatar->kick_reason);
    free(avatar);
}

void vx_avatars_free(vx_avatars *avatars) {
    while (avatars->all.count)
        vx_avatar_destroy(avatars, avatars->all.items[0]);
    vx_array_free(&avatars->all);
    vx_array_free(&avatars->by_slot);
}

vx_avatar *vx_avatar_named(const vx_avatars *avatars, const char *name) {
    VX_EACH (avatar, &avatars->all)
        if ((*avatar)->state != VX_AVATAR_LEFT && strcasecmp((*avatar)->identity.name, name) == 0)
            return *avatar;
    return NULL;
}

vx_avatar *vx_avatar_numbered(const vx_avatars *avatars, uint32_t player_number) {
    VX_EACH (avatar, &avatars->all)
        if ((*avatar)->identity.number == player_number && (*avatar)->state != VX_AVATAR_LEFT)
            return *avatar;
    return NULL;
}

vx_avatar *vx_avatar_with_key(const vx_avatars *avatars, const vx_public_key *key) {
    VX_EACH (avatar, &avatars->all)
        if ((*avatar)->state != VX_AVATAR_LEFT &&
            vx_public_key_equal(&(*avatar)->identity.key, key))
            return *avatar;
    return NULL;
}

/* ---- Chunks ---- */

void vx_avatars_prefetch_ahead(const vx_avatars *avatars, vx_avatar *const *entry) {
    const size_t left = (size_t)(avatars->all.items + avatars->all.count - entry);
    if (left > 16)
        vx_prefetch_range(entry[16], offsetof(vx_avatar, inputs));
    if (left > 8)
        vx_actor_prefetch(entry[8]->actor.actor);
}
