#include "world/sound/voice_grid.h"

static unsigned column_at(int32_t x, int32_t z) {
    return (unsigned)x % VX_VOICE_GRID_SIDE + (unsigned)z % VX_VOICE_GRID_SIDE * VX_VOICE_GRID_SIDE;
}

static uint32_t *list_for(vx_voice_grid *voice_grid, const vx_voice *voice) {
    vx_ivec3 chunk = voice->position.chunk;
    for (int tier = 0; tier < VX_VOICE_GRID_TIERS; tier++)
        if (voice->range <= (float)((tier + 1) * VX_CHUNK_SIDE)) {
            voice_grid->in_tier[tier]++;
            return &voice_grid->columns[tier][column_at(chunk.x, chunk.z)];
        }
    return &voice_grid->far;
}

void vx_voice_grid_build(vx_voice_grid *voice_grid) {
    for (int tier = 0; tier < VX_VOICE_GRID_TIERS; tier++) {
        if (voice_grid->in_tier[tier])
            memset(voice_grid->columns[tier], 0, sizeof voice_grid->columns[tier]);
        voice_grid->in_tier[tier] = 0;
    }
    voice_grid->far = 0;
    voice_grid->next.count = 0;
    /* From the back, so that of two at one place the earlier is found first. */
    vx_array_reserve(&voice_grid->next, voice_grid->voices.count);
    for (uint32_t place = (uint32_t)voice_grid->voices.count; place > 0; place--) {
        uint32_t *list = list_for(voice_grid, &voice_grid->voices.items[place - 1]);
        voice_grid->next.items[place - 1] = *list;
        *list = place;
    }
}

static void offer(vx_audible *found, const vx_voice *voice, float distance_squared) {
    if (found->count < found->limit)
        found->count++;
    else if (distance_squared >= found->items[found->count - 1].distance_squared)
        return;
    unsigned at = found->count - 1;
    for (; at > 0 && found->items[at - 1].distance_squared > distance_squared; at--)
        found->items[at] = found->items[at - 1];
    found->items[at].voice = voice;
    found->items[at].distance_squared = distance_squared;
}

static void search_list(const vx_voice_grid *voice_grid, uint32_t place, const vx_pos *listener,
                        vx_audible *found) {
    for (; place; place = voice_grid->next.items[place - 1]) {
        const vx_voice *voice = &voice_grid->voices.items[place - 1];
        vx_vec3 way = vx_pos_delta(*listener, voice->position);
        float distance_squared = vx_v3_dot(way, way);
        if (distance_squared <= voice->range * voice->range)
            offer(found, voice, distance_squared);
    }
}

void vx_voice_grid_search(const vx_voice_grid *voice_grid, vx_pos listener, vx_audible *found) {
    VX_ASSERT(found->limit >= 1 && found->limit <= VX_MAX_AUDIBLE);
    found->count = 0;
    for (int tier = 0; tier < VX_VOICE_GRID_TIERS; tier++) {
        int reach = tier + 1;
        for (int z = -reach; z <= reach && voice_grid->in_tier[tier]; z++)
            for (int x = -reach; x <= reach; x++) {
                unsigned column = column_at(listener.chunk.x + x, listener.chunk.z + z);
                search_list(voice_grid, voice_grid->columns[tier][column], &listener, found);
            }
    }
    search_list(voice_grid, voice_grid->far, &listener, found);
}

void vx_voice_grid_free(vx_voice_grid *voice_grid) {
    vx_array_free(&voice_grid->voices);
    vx_array_free(&voice_grid->next);
}
