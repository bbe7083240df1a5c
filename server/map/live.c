#include "server/map/live.h"

#include <jansson.h>

#include "world/storage/unsaved.h"

static uint64_t next_version(vx_live_map *map) {
    map->version = VX_MAX(map->version + 1, (uint64_t)map->worlds->common.now->unix_ms);
    return map->version;
}

static void forget_changes(vx_mapped_world *world) {
    VX_MAP_EACH (entry, &world->regions)
        free(entry->value);
    vx_map_free(&world->regions);
    vx_sketches_free(&world->sketches);
}

static void change_whole(vx_live_map *map, vx_mapped_world *world) {
    forget_changes(world);
    world->version = world->whole_version = next_version(map);
    world->recipe = vx_source_recipe(vx_loader_source(world->game->loader));
    world->types_revision = world->game->types->revision;
    world->pending = world->overflowed = false;
}

static void let_go(vx_live_map *map, vx_mapped_world *world) {
    vx_array_remove_value(&map->mapped, world);
    world->game->holds--;
    forget_changes(world);
    vx_writer_free(&world->players);
    free(world);
}

vx_mapped_world *vx_live_map_find(const vx_live_map *map, const vx_game *game) {
    VX_EACH (world, &map->mapped)
        if ((*world)->game == game)
            return *world;
    return NULL;
}

static void make_room(vx_live_map *map) {
    if (map->mapped.count < VX_MAP_MAX_WORLDS)
        return;
    vx_mapped_world *oldest = map->mapped.items[0];
    VX_EACH (world, &map->mapped)
        if ((*world)->asked_tick < oldest->asked_tick)
            oldest = *world;
    let_go(map, oldest);
}

vx_mapped_world *vx_live_map_follow(vx_live_map *map, vx_game *game) {
    vx_mapped_world *world = vx_live_map_find(map, game);
    if (!world) {
        make_room(map);
        world = VX_NEW(vx_mapped_world);
        world->game = game;
        game->holds++;
        change_whole(map, world);
        vx_array_push(&map->mapped, world);
    }
    world->asked_tick = game->common->tick;
    return world;
}

void vx_mapped_world_touch(vx_mapped_world *world, vx_ivec3 block) {
    const vx_key key = vx_key_ivec3(vx_region_of_chunk(vx_chunk_of_block(block)));
    vx_region_change *change = vx_map_get(&world->regions, key);
    if (!change && world->regions.count < VX_MAP_MAX_REGIONS)
        vx_map_put(&world->regions, key, change = VX_NEW(vx_region_change));
    if (change)
        change->pending = world->pending = true;
    else
        world->overflowed = true;
}

static void publish(vx_live_map *map, vx_mapped_world *world) {
    world->players.size = 0;
    if (world->overflowed || world->types_revision != world->game->types->revision ||
        world->recipe != vx_source_recipe(vx_loader_source(world->game->loader)))
        change_whole(map, world);
    if (!world->pending)
        return;
    world->pending = false;
    world->version = next_version(map);
    VX_MAP_EACH (entry, &world->regions) {
        vx_region_change *change = entry->value;
        if (change->pending)
            *change = (vx_region_change){.version = world->version};
    }
}

static void note_changes(vx_mapped_world *world) {
    vx_ivec3 last = vx_i3(INT32_MIN, 0, 0);
    VX_EACH (change, &world->game->world->changes) {
        const vx_ivec3 chunk = vx_chunk_of_block(change->at);
        if (vx_i3_equal(chunk, last))
            continue;
        last = chunk;
        vx_mapped_world_touch(world, change->at);
        vx_sketches_touch(&world->sketches, chunk);
    }
}

void vx_live_map_step(vx_live_map *map) {
    const uint64_t tick = map->worlds->common.tick;
    for (size_t i = map->mapped.count; i--;) {
        vx_mapped_world *world = map->mapped.items[i];
        if (world->game->closing ||
            tick - world->asked_tick > VX_MAP_KEEP_SECONDS * 1000 / VX_STEP_MS) {
            let_go(map, world);
            continue;
        }
        note_changes(world);
        if (tick % VX_MAP_PUBLISH_STEPS == 0)
            publish(map, world);
    }
}

uint64_t vx_mapped_world_version(const vx_mapped_world *world, vx_ivec3 low, vx_ivec3 high) {
    low = vx_region_of_chunk(vx_chunk_of_block(low));
    high = vx_region_of_chunk(vx_chunk_of_block(high));
    uint64_t version = world->whole_version;
    for (int32_t x = low.x; x <= high.x; x++) {
        for (int32_t y = low.y; y <= high.y; y++) {
            for (int32_t z = low.z; z <= high.z; z++) {
                const vx_region_change *change =
                    vx_map_get(&world->regions, vx_key_ivec3(vx_i3(x, y, z)));
                version = VX_MAX(version, change ? change->version : 0);
            }
        }
    }
    return version;
}

vx_bytes vx_mapped_world_players(vx_mapped_world *world) {
    if (world->players.size)
        return vx_writer_bytes(&world->players);
    json_t *list = json_array();
    VX_EACH (avatar, &world->game->players) {
        const vx_actor *actor = vx_actor_deref((*avatar)->actor);
        if (!actor)
            continue;
        const vx_ivec3 at = vx_pos_block(actor->motion.position);
        json_array_append_new(list,
                              json_pack("[siii]", (*avatar)->identity.name, at.x, at.y, at.z));
    }
    char *text = json_dumps(list, JSON_COMPACT);
    vx_write_raw(&world->players, text, strlen(text));
    free(text);
    json_decref(list);
    return vx_writer_bytes(&world->players);
}

void vx_live_map_free(vx_live_map *map) {
    while (map->mapped.count)
        let_go(map, map->mapped.items[0]);
    vx_array_free(&map->mapped);
    vx_pool_destroy(map->pool);
    vx_palette_release(map->palette);
}
