#include "world/sound/earshot.h"

static unsigned column_at(int32_t x, int32_t z) {
    return (unsigned)x % VX_EARSHOT_SIDE + (unsigned)z % VX_EARSHOT_SIDE * VX_EARSHOT_SIDE;
}

static uint32_t *list_for(vx_earshot *earshot, const vx_voice *voice) {
    vx_ivec3 chunk = voice->position.chunk;
    for (int tier = 0; tier < VX_EARSHOT_TIERS; tier++)
        if (voice->range <= (float)((tier + 1) * VX_CHUNK_SIDE)) {
            earshot->in_tier[tier]++;
            return &earshot->columns[tier][column_at(chunk.x, chunk.z)];
        }
    return &earshot->far;
}

void vx_earshot_file(vx_earshot *earshot) {
    for (int tier = 0; tier < VX_EARSHOT_TIERS; tier++) {
        if (earshot->in_tier[tier])
            memset(earshot->columns[tier], 0, sizeof earshot->columns[tier]);
        earshot->in_tier[tier] = 0;
    }
    earshot->far = 0;
    earshot->next.count = 0;
    /* From the back, so that of two at one place the earlier is found first. */
    vx_array_reserve(&earshot->next, earshot->voices.count);
    for (uint32_t place = (uint32_t)earshot->voices.count; place > 0; place--) {
        uint32_t *list = list_for(earshot, &earshot->voices.items[place - 1]);
        earshot->next.items[place - 1] = *list;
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

static void search_list(const vx_earshot *earshot, uint32_t place, const vx_pos *listener,
                        vx_audible *found) {
    for (; place; place = earshot->next.items[place - 1]) {
        const vx_voice *voice = &earshot->voices.items[place - 1];
        vx_vec3 way = vx_pos_delta(*listener, voice->position);
        float distance_squared = vx_v3_dot(way, way);
        if (distance_squared <= voice->range * voice->range)
            offer(found, voice, distance_squared);
    }
}

void vx_earshot_search(const vx_earshot *earshot, vx_pos listener, vx_audible *found) {
    VX_ASSERT(found->limit >= 1 && found->limit <= VX_MAX_AUDIBLE);
    found->count = 0;
    for (int tier = 0; tier < VX_EARSHOT_TIERS; tier++) {
        int reach = tier + 1;
        for (int z = -reach; z <= reach && earshot->in_tier[tier]; z++)
            for (int x = -reach; x <= reach; x++) {
                unsigned column = column_at(listener.chunk.x + x, listener.chunk.z + z);
                search_list(earshot, earshot->columns[tier][column], &listener, found);
            }
    }
    search_list(earshot, earshot->far, &listener, found);
}

void vx_earshot_free(vx_earshot *earshot) {
    vx_array_free(&earshot->voices);
    vx_array_free(&earshot->next);
}
