#include "world/sound/voice_grid.h"

enum { NEAR_RANGE = VX_CHUNK_SIDE << VX_VOICE_CELL_BITS >> 1, LISTS_PER_VOICE = 16 };

static vx_ivec3 cell_of(vx_pos position) {
    return vx_i3_shift_down(position.chunk, VX_VOICE_CELL_BITS);
}

static uint32_t *list_of(const vx_voice_grid *voice_grid, vx_ivec3 cell) {
    const uint32_t hash = (uint32_t)cell.x * 0x9e3779b1u + (uint32_t)cell.y * 0x85ebca77u +
                          (uint32_t)cell.z * 0xc2b2ae3du;
    return &voice_grid->lists.items[(uint64_t)hash * voice_grid->lists.count >> 32];
}

static void add(vx_voice_grid *voice_grid, uint32_t *list, uint32_t voice) {
    if (*list && voice_grid->links.items[*list].voice == voice)
        return; /* two of its cells hash alike */
    vx_array_push(&voice_grid->links, (vx_voice_link){voice, *list});
    *list = (uint32_t)voice_grid->links.count - 1;
}

static void file_voice(vx_voice_grid *voice_grid, uint32_t index) {
    const vx_voice *voice = &voice_grid->voices.items[index];
    if (voice->range > NEAR_RANGE) {
        add(voice_grid, &voice_grid->far, index);
        return;
    }
    const vx_vec3 reach = vx_v3(voice->range, voice->range, voice->range);
    const vx_ivec3 low = cell_of(vx_pos_move(voice->position, vx_v3_scale(reach, -1)));
    const vx_ivec3 high = cell_of(vx_pos_move(voice->position, reach));
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++)
                add(voice_grid, list_of(voice_grid, vx_i3(x, y, z)), index);
}

void vx_voice_grid_build(vx_voice_grid *voice_grid) {
    const size_t lists = voice_grid->voices.count * LISTS_PER_VOICE + 1;
    vx_array_reserve(&voice_grid->lists, lists);
    voice_grid->lists.count = lists;
    memset(voice_grid->lists.items, 0, lists * sizeof *voice_grid->lists.items);
    voice_grid->far = 0;
    voice_grid->links.count = 0;
    vx_array_push(&voice_grid->links, (vx_voice_link){0});
    /* From the back, so that of two at one place the earlier is found first. */
    for (uint32_t index = (uint32_t)voice_grid->voices.count; index-- > 0;)
        file_voice(voice_grid, index);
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
    for (; place; place = voice_grid->links.items[place].next) {
        const vx_voice *voice = &voice_grid->voices.items[voice_grid->links.items[place].voice];
        vx_vec3 way = vx_pos_delta(*listener, voice->position);
        float distance_squared = vx_v3_dot(way, way);
        if (distance_squared <= voice->range * voice->range)
            offer(found, voice, distance_squared);
    }
}

void vx_voice_grid_search(const vx_voice_grid *voice_grid, vx_pos listener, vx_audible *found) {
    VX_ASSERT(found->limit >= 1 && found->limit <= VX_MAX_AUDIBLE);
    found->count = 0;
    if (voice_grid->lists.count)
        search_list(voice_grid, *list_of(voice_grid, cell_of(listener)), &listener, found);
    search_list(voice_grid, voice_grid->far, &listener, found);
}

void vx_voice_grid_free(vx_voice_grid *voice_grid) {
    vx_array_free(&voice_grid->voices);
    vx_array_free(&voice_grid->links);
    vx_array_free(&voice_grid->lists);
}
