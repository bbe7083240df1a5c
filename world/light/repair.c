/* Follows one edit: takes away all light that may have come through the block, and lets the light
 * around flow back in. It looks no further than the 27 chunks about the block. */
#include "world/light/cells.h"

typedef struct repair {
    vx_light *light;
    vx_ivec3 middle; /* a chunk */
    vx_light_cell *cells[VX_LIGHT_CHUNKS];
    bool uncomputed[VX_LIGHT_CHUNKS]; /* loaded, but without a cell */
    bool failed;
} repair;

/* One block. `cell` is NULL where light does not go. */
typedef struct site {
    vx_light_cell *cell;
    unsigned index;
    int level;
} site;

static site site_at(repair *job, vx_ivec3 at) {
    const vx_ivec3 offset = vx_i3_sub(vx_chunk_of_block(at), job->middle);
    const int number = offset.x + 1 + 3 * (offset.y + 1) + 9 * (offset.z + 1);
    site found = {job->cells[number], vx_block_index(at), 0};
    job->failed |= job->uncomputed[number];
    if (found.cell && found.cell->levels)
        found.level = found.cell->levels[found.index];
    return found;
}

static vx_light_traits traits_of(const repair *job, site block) {
    const vx_block found = vx_voxels_get(&block.cell->chunk->voxels, block.index);
    return job->light->table[vx_block_type_number(found)];
}

static void set_level(site block, int level) {
    if (level == block.level)
        return;
    if (!block.cell->levels)
        block.cell->levels = vx_alloc(VX_CHUNK_VOLUME, 1);
    block.cell->levels[block.index] = (uint8_t)level;
}

/* Leaves the block with only its own light. */
static void put_out(repair *job, vx_ivec3 at, site block) {
    const int emitted = vx_light_emitted(traits_of(job, block));
    set_level(block, emitted);
    vx_array_push(&job->light->dimming, (vx_light_mark){at, block.level});
    if (emitted)
        vx_array_push(&job->light->brightening, (vx_light_mark){at, emitted});
}

static void dim_around(repair *job, vx_light_mark former) {
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const vx_ivec3 at = vx_i3_add(former.at, vx_side_normal(side));
        const site next = site_at(job, at);
        if (!next.cell || next.level == 0)
            continue;
        const vx_light_traits traits = traits_of(job, next);
        if (next.level > vx_light_emitted(traits) &&
            next.level == former.level - vx_light_loss(traits))
            put_out(job, at, next);
        else
            vx_array_push(&job->light->brightening, (vx_light_mark){at, next.level});
    }
}

static void brighten_around(repair *job, vx_light_mark source) {
    if (source.level < 2 || site_at(job, source.at).level != source.level)
        return;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const vx_ivec3 at = vx_i3_add(source.at, vx_side_normal(side));
        const site next = site_at(job, at);
        const int level = next.cell ? source.level - vx_light_loss(traits_of(job, next)) : 0;
        if (level > next.level) {
            set_level(next, level);
            vx_array_push(&job->light->brightening, (vx_light_mark){at, level});
        }
    }
}

bool vx_light_repair(vx_light *light, vx_ivec3 changed) {
    repair job = {.light = light, .middle = vx_chunk_of_block(changed)};
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 chunk = vx_i3_add(job.middle, vx_light_chunk_offset(i));
        job.cells[i] = vx_map_get(&light->cells, vx_key_ivec3(chunk));
        job.uncomputed[i] = !job.cells[i] && vx_world_chunk(light->world, chunk);
    }
    const site start = site_at(&job, changed);
    if (!start.cell)
        return false;
    light->dimming.count = light->brightening.count = 0;
    put_out(&job, changed, start);
    for (size_t i = 0; i < light->dimming.count && !job.failed; i++)
        dim_around(&job, light->dimming.items[i]);
    for (size_t i = 0; i < light->brightening.count && !job.failed; i++)
        brighten_around(&job, light->brightening.items[i]);
    return !job.failed;
}
