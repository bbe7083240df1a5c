#include "server/game/audience.h"

size_t vx_audience_of(const vx_audience *audience, vx_ivec3 chunk) {
    return (uintptr_t)vx_map_get(&audience->by_chunk, vx_key_ivec3(chunk));
}

static void add_one(vx_audience *audience, vx_ivec3 chunk) {
    const uintptr_t count = vx_audience_of(audience, chunk) + 1;
    vx_map_put(&audience->by_chunk, vx_key_ivec3(chunk), (void *)count);
}

void vx_audience_count(vx_audience *audience, const vx_avatar_list *players) {
    const vx_vec3 margin = vx_v3(VX_FIELD_MARGIN, VX_FIELD_MARGIN, VX_FIELD_MARGIN);
    vx_map_clear(&audience->by_chunk);
    VX_EACH (avatar, players) {
        const vx_actor *actor = vx_actor_deref((*avatar)->actor);
        if (!actor)
            continue;
        const vx_ivec3 low = vx_pos_move(actor->motion.position, vx_v3_scale(margin, -1)).chunk;
        const vx_ivec3 high = vx_pos_move(actor->motion.position, margin).chunk;
        for (int32_t z = low.z; z <= high.z; z++)
            for (int32_t y = low.y; y <= high.y; y++)
                for (int32_t x = low.x; x <= high.x; x++)
                    add_one(audience, vx_i3(x, y, z));
    }
}

void vx_audience_free(vx_audience *audience) {
    vx_map_free(&audience->by_chunk);
}
