/* The live map. These are open to anyone, also without a token, so each decides what to show. */
#include <inttypes.h>
#include <stdio.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/map/tile.h"
#include "server/settings/public_worlds.h"
#include "server/worlds/loading.h"

#define STAFF "watch"

/* A public tile's version follows the clock alone, since the time of an edit tells of a player. */
enum { PUBLIC_REDRAW_SECONDS = 30, MAX_LISTED_REGIONS = 256 };

static bool is_staff(const vx_call *call) {
    return !vx_call_is_anonymous(call) && vx_call_may(call, STAFF);
}

static vx_public_worlds public_worlds(const vx_call *call) {
    vx_public_worlds worlds;
    (void)vx_public_worlds_parse(
        vx_config_string(call->game->settings->config, "map.public_worlds"),
        &worlds); /* it was checked when it was set */
    return worlds;
}

static int64_t public_radius(const vx_call *call) {
    return *vx_config_int(call->game->settings->config, "map.public_radius");
}

static vx_err refuse(void) {
    return vx_fail(VX_ERR_REFUSED, "this map is not public, and needs the permission " STAFF);
}

/* To others than staff, a world that is not public looks like one that does not exist. */
static vx_err find_world(vx_call *call, const char *name, vx_world_entry **entry) {
    vx_worlds *worlds = call->commands->worlds;
    if (is_staff(call))
        return vx_worlds_find(worlds, name, entry);
    const vx_public_worlds shown = public_worlds(call);
    for (size_t i = 0; i < shown.count; i++)
        if (strcmp(shown.names[i], name) == 0 && (*entry = vx_worlds_named(worlds, name)) &&
            (*entry)->record.stage == VX_WORLD_READY)
            return VX_OK;
    return refuse();
}

static vx_err arg_world(vx_call *call, vx_live_map *map, vx_mapped_world **world) {
    vx_world_entry *entry = NULL;
    VX_TRY(find_world(call, vx_arg_word(call), &entry));
    const vx_err err = vx_world_need(map->worlds, entry);
    if (err == VX_ERR_NOT_LOADED || (!err && entry->game->closing))
        return vx_call_wait(call, "the world to load");
    if (err)
        return is_staff(call) ? err : vx_fail(VX_ERR_IO, "the world cannot be loaded");
    *world = vx_live_map_follow(map, entry->game);
    return VX_OK;
}

static vx_ivec3 spawn_of(const vx_mapped_world *world) {
    return vx_pos_block(vx_save_settings_of(world->game->save)->spawn);
}

vx_err vx_command_map_info(vx_call *call) {
    const bool staff = is_staff(call);
    const vx_public_worlds shown = public_worlds(call);
    vx_world_entry *entry;
    json_t *names = json_array();
    for (size_t i = 0; i < shown.count; i++)
        if (find_world(call, shown.names[i], &entry) == VX_OK)
            json_array_append_new(names, json_string(shown.names[i]));
    if (!staff && !json_array_size(names)) {
        json_decref(names);
        return refuse();
    }
    json_t *info = json_pack("{ss sb so sI si si si}", "name", call->game->settings->name, "staff",
                             staff, "public_worlds", names, "public_radius",
                             (json_int_t)public_radius(call), "tile_cells", VX_TILE_CELLS,
                             "max_level", VX_TILE_MAX_LEVEL, "cut_depth", VX_TILE_CUT_DEPTH);
    vx_call_say_fields(call, info);
    return vx_call_answer(call, info);
}

vx_err vx_command_map_world(vx_call *call, vx_live_map *map) {
    vx_mapped_world *world = NULL;
    VX_TRY(arg_world(call, map, &world));
    const vx_ivec3 spawn = spawn_of(world);
    json_t *sides = json_object();
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_outside outside;
        if (vx_outside_find(world->game->generator, spawn, side, &outside))
            json_object_set_new(sides, vx_side_names[side],
                                json_pack("[ii]", outside.near, outside.far));
    }
    json_t *answer = json_pack("{ss s[iii] so}", "world", world->game->record->name, "spawn",
                               spawn.x, spawn.y, spawn.z, "outside", sides);
    vx_call_say_fields(call, answer);
    return vx_call_answer(call, answer);
}

/* ---- Tiles ---- */

typedef struct drawing {
    vx_call_attachment attachment;
    vx_tile *tile;
    uint64_t version;
    bool is_public;
} drawing;

static void end_drawing(vx_call_attachment *attachment) {
    vx_tile_end(VX_CONTAINER_OF(attachment, drawing, attachment)->tile);
}

static vx_err arg_tile(vx_call *call, const vx_mapped_world *world, vx_tile_def *def) {
    int side;
    if (vx_context(vx_parse_word(vx_arg_word(call), vx_side_names, &side), "SIDE"))
        return VX_ERR_USAGE;
    *def = (vx_tile_def){.from = (vx_side)side,
                         .is_public = !is_staff(call),
                         .is_cut = strcmp(vx_arg_peek(call), "outside") != 0};
    int64_t cut = 0, level, x, y;
    if (def->is_cut)
        VX_TRY(vx_arg_int(call, -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &cut));
    else
        vx_arg_word(call);
    VX_TRY(vx_arg_int(call, 0, VX_TILE_MAX_LEVEL, &level));
    def->level = (int)level;
    const int64_t tiles = VX_WORLD_LIMIT / (VX_TILE_CELLS << level);
    VX_TRY(vx_arg_int(call, -tiles, tiles - 1, &x));
    VX_TRY(vx_arg_int(call, -tiles, tiles - 1, &y));
    if (def->is_cut && def->is_public)
        return vx_fail(VX_ERR_REFUSED, "a public map is seen only from outside");
    const vx_ivec3 spawn = spawn_of(world);
    if (!def->is_cut && !vx_outside_find(world->game->generator, spawn, def->from, &def->outside))
        return vx_fail(VX_ERR_USAGE, "this world has no outside at %s; look from y",
                       vx_side_names[side]);
    vx_tile_place(def, (int32_t)x, (int32_t)y, (int32_t)cut);
    for (int axis = 0; def->is_public && axis < 3; axis++)
        if (axis != side / 2 &&
            VX_MAX((int64_t)def->low.v[axis] - spawn.v[axis],
                   (int64_t)spawn.v[axis] - def->high.v[axis]) > public_radius(call))
            return vx_fail(VX_ERR_REFUSED, "the public map ends %" PRId64 " blocks from the spawn",
                           public_radius(call));
    return VX_OK;
}

/* jansson would look at each of a picture's characters, twice. */
static vx_err answer_tile(vx_call *call, const drawing *self, const char *png) {
    char *text = vx_format("{\"version\":%" PRIu64 ",\"public\":%s,\"png\":%s%s%s}", self->version,
                           self->is_public ? "true" : "false", png ? "\"" : "", png ? png : "null",
                           png ? "\"" : "");
    vx_write_raw(&call->result.json_text, text, strlen(text));
    free(text);
    vx_call_say(call, "version %" PRIu64 ", %s", self->version,
                png ? "drawn; --json gives the picture" : "unchanged");
    return VX_OK;
}

static vx_err check_not_in_chat(const vx_call *call) {
    return vx_call_in_chat(call) ? vx_fail(VX_ERR_REFUSED, "the map is for a browser") : VX_OK;
}

vx_err vx_command_map_tile(vx_call *call, vx_live_map *map) {
    VX_TRY(check_not_in_chat(call));
    drawing *self = vx_call_memory(call, sizeof *self);
    /* Only the first look at the world counts, so that a replay holds it for just as long. */
    vx_mapped_world *world = NULL;
    if (!self->version) {
        VX_TRY(arg_world(call, map, &world));
    } else {
        vx_world_entry *entry = NULL;
        VX_TRY(find_world(call, vx_arg_word(call), &entry));
        if (!(world = vx_live_map_find(map, entry->game)))
            return vx_fail(VX_ERR_BUSY, "the world has changed meanwhile; try again");
    }
    vx_tile_def def;
    int64_t known = 0;
    VX_TRY(arg_tile(call, world, &def));
    VX_TRY(vx_arg_int(call, 0, INT64_MAX, &known));
    if (vx_tape_replays(call->game->tape))
        return vx_fail(VX_ERR_CANCELLED, "a replay draws no tile");
    if (!self->tile) {
        self->is_public = def.is_public;
        self->version = def.is_public
                            ? (uint64_t)call->game->now->unix_ms / 1000 / PUBLIC_REDRAW_SECONDS
                            : vx_mapped_world_version(world, def.low, def.high);
        if (self->version == (uint64_t)known)
            return answer_tile(call, self, NULL);
        const vx_err err = vx_tile_begin(map, world, &def, &self->tile);
        if (err)
            return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "other tiles") : err;
        self->attachment.end = end_drawing;
        call->attachment = &self->attachment;
    }
    if (def.is_public != self->is_public)
        return vx_fail(VX_ERR_REFUSED, "your role has changed meanwhile");
    const char *png = NULL;
    const vx_err err = vx_tile_poll(self->tile, &png);
    if (err)
        return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the tile to be drawn") : err;
    return answer_tile(call, self, png);
}

/* ---- What moves ---- */

/* JSON's null stands for all. */
static json_t *regions_since(const vx_mapped_world *world, uint64_t known) {
    if (known < world->whole_version || known > world->version)
        return json_null();
    json_t *list = json_array();
    VX_MAP_EACH (entry, &world->regions) {
        if (((const vx_region_change *)entry->value)->version <= known)
            continue;
        if (json_array_size(list) == MAX_LISTED_REGIONS) {
            json_decref(list);
            return json_null();
        }
        const vx_ivec3 at =
            vx_i3_scale(vx_ivec3_of_key(entry->key), VX_REGION_SIDE * VX_CHUNK_SIDE);
        json_array_append_new(list, json_pack("[iii]", at.x, at.y, at.z));
    }
    return list;
}

vx_err vx_command_map_live(vx_call *call, vx_live_map *map) {
    VX_TRY(check_not_in_chat(call));
    if (!is_staff(call))
        return vx_fail(VX_ERR_REFUSED, "this needs the permission " STAFF);
    vx_mapped_world *world = NULL;
    int64_t known = 0;
    VX_TRY(arg_world(call, map, &world));
    VX_TRY(vx_arg_int(call, 0, INT64_MAX, &known));
    json_t *regions = regions_since(world, (uint64_t)known);
    char *changed = json_dumps(regions, JSON_COMPACT | JSON_ENCODE_ANY);
    const vx_bytes players = vx_mapped_world_players(world);
    const uint64_t steps = VX_MAP_PUBLISH_STEPS - call->game->common->tick % VX_MAP_PUBLISH_STEPS;
    char *text = vx_format(
        "{\"version\":%" PRIu64 ",\"next_ms\":%" PRIu64 ",\"regions\":%s,\"players\":%.*s}",
        world->version, steps * VX_STEP_MS, changed, (int)players.size, (const char *)players.data);
    vx_write_raw(&call->result.json_text, text, strlen(text));
    vx_call_say(call, "version %" PRIu64 ", players %zu", world->version,
                world->game->players.count);
    free(text);
    free(changed);
    json_decref(regions);
    return VX_OK;
}
