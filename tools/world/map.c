/* map: the first block on each line of sight along an axis, shaded by its distance and slope. */
#include "core/file.h"
#include "core/progress.h"
#include "core/text.h"
#include "picture.h"
#include "slab.h"

enum {
    MAX_SIZE = 4096,
    MAX_DEPTH = 1024,
    MAX_SCALE = 32,
    MAX_PIXELS = 8192,
    USUAL_PIXELS = 1024,
    NOTHING = -1, /* as a distance */
};

static const vx_colour space = {{12, 14, 24}}, damage = {{255, 0, 255}};

/* Both in the order of vx_side. Each view is unmirrored. */
static const char *const side_names[] = {"x", "-x", "y", "-y", "z", "-z", NULL};
static const struct {
    vx_side right, down;
} views[] = {
    {VX_SIDE_NEG_Z, VX_SIDE_NEG_Y}, {VX_SIDE_POS_Z, VX_SIDE_NEG_Y}, {VX_SIDE_POS_X, VX_SIDE_POS_Z},
    {VX_SIDE_POS_X, VX_SIDE_NEG_Z}, {VX_SIDE_POS_X, VX_SIDE_NEG_Y}, {VX_SIDE_NEG_X, VX_SIDE_NEG_Y},
};

typedef struct map {
    vx_side from, right, down, away;
    int size, depth, scale;
    vx_ivec3 low, high;
    vx_opened world;
    vx_tool_game game;
    vx_slab slab;
    vx_colour *cells;
    int16_t *distances;
    vx_map colours; /* by type, as they are met */
    size_t damaged_chunks;
} map;

static vx_err parse_centre(const char *text, vx_ivec3 *centre) {
    char *copy = vx_copy_string(text), *rest = copy;
    vx_err err = VX_OK;
    for (int axis = 0; axis < 3 && !err; axis++) {
        char *word = strsep(&rest, ",");
        int64_t value = 0;
        err = !word || (axis == 2 && rest)
                  ? vx_fail(VX_ERR_USAGE, "\"%s\" is not X,Y,Z", text)
                  : vx_parse_int(vx_text_trim(word), -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &value);
        centre->v[axis] = (int32_t)value;
    }
    free(copy);
    return vx_context(err, "--centre") ? VX_ERR_USAGE : VX_OK;
}

static vx_err read_options(const vx_args *args, map *self) {
    const char *axis = vx_args_string(args, "axis", "y");
    int side;
    if (vx_context(vx_parse_word(axis + (axis[0] == '+'), side_names, &side), "--axis"))
        return VX_ERR_USAGE;
    int64_t size = 512, depth = 128;
    VX_TRY(vx_args_int(args, "size", 1, MAX_SIZE, &size));
    VX_TRY(vx_args_int(args, "depth", 1, MAX_DEPTH, &depth));
    int64_t scale = VX_CLAMP(USUAL_PIXELS / size, 1, MAX_SCALE);
    VX_TRY(vx_args_int(args, "scale", 1, VX_MIN(MAX_SCALE, MAX_PIXELS / size), &scale));
    *self = (map){.from = (vx_side)side,
                  .right = views[side].right,
                  .down = views[side].down,
                  .away = (vx_side)(side ^ 1),
                  .size = (int)size,
                  .depth = (int)depth,
                  .scale = (int)scale};
    return VX_OK;
}

static void place(map *self, vx_ivec3 centre) {
    for (unsigned axis = 0; axis < 3; axis++) {
        int extent = axis == self->from / 2 ? self->depth : self->size;
        self->low.v[axis] = centre.v[axis] - extent / 2;
        self->high.v[axis] = self->low.v[axis] + extent - 1;
    }
}

/* How far a block is into the box, going one way. */
static int along(const map *self, vx_side way, vx_ivec3 block) {
    unsigned axis = way / 2;
    return way % 2 ? self->high.v[axis] - block.v[axis] : block.v[axis] - self->low.v[axis];
}

static vx_colour colour_of(map *self, vx_block block) {
    vx_key key = vx_key_number(vx_block_type_number(block));
    if (!vx_map_get(&self->colours, key)) {
        vx_colour colour =
            vx_block_colour(self->game.vfs, vx_block_type_of(self->world.types, block), self->from);
        vx_map_put(&self->colours, key, vx_copy(&colour, sizeof colour));
    }
    return *(const vx_colour *)vx_map_get(&self->colours, key);
}

/* Returns how many lines of sight it has ended. */
static int draw_chunk(map *self, vx_ivec3 chunk) {
    vx_voxels voxels;
    bool sound = vx_slab_chunk(&self->slab, chunk, &voxels);
    self->damaged_chunks += !sound;
    int ended = 0;
    for (unsigned i = 0; i < VX_CHUNK_VOLUME && !(sound && vx_voxels_are_air(&voxels)); i++) {
        unsigned index = self->away % 2 ? VX_CHUNK_VOLUME - 1 - i : i; /* the nearest first */
        vx_block block = vx_voxels_get(&voxels, index);
        if (sound && vx_block_type_number(block) == VX_AIR)
            continue;
        vx_ivec3 at = vx_block_at_index(chunk, index);
        int x = along(self, self->right, at), y = along(self, self->down, at);
        int distance = along(self, self->away, at);
        if (x < 0 || x >= self->size || y < 0 || y >= self->size || distance < 0 ||
            distance >= self->depth || self->distances[y * self->size + x] != NOTHING)
            continue;
        self->distances[y * self->size + x] = (int16_t)distance;
        self->cells[y * self->size + x] = sound ? colour_of(self, block) : damage;
        ended++;
    }
    vx_voxels_free(&voxels);
    return ended;
}

/* `chunk` is anywhere in the column. */
static void draw_column(map *self, vx_ivec3 chunk) {
    unsigned axis = self->away / 2;
    int32_t low = vx_chunk_of_block(self->low).v[axis],
            high = vx_chunk_of_block(self->high).v[axis];
    int open = VX_CHUNK_SIDE * VX_CHUNK_SIDE;
    for (int32_t step = 0; step <= high - low && open > 0; step++) {
        chunk.v[axis] = self->away % 2 ? high - step : low + step;
        open -= draw_chunk(self, chunk);
    }
}

static void draw(map *self) {
    size_t count = (size_t)self->size * (size_t)self->size;
    self->cells = vx_alloc(count, sizeof *self->cells);
    self->distances = vx_alloc(count, sizeof *self->distances);
    for (size_t i = 0; i < count; i++) {
        self->cells[i] = space;
        self->distances[i] = NOTHING;
    }
    vx_ivec3 low = vx_chunk_of_block(self->low), high = vx_chunk_of_block(self->high), at = low;
    unsigned outer = self->down / 2, inner = self->right / 2;
    vx_progress progress =
        vx_progress_begin("drawing", (uint64_t)(high.v[outer] - low.v[outer]) + 1);
    for (; at.v[outer] <= high.v[outer]; at.v[outer]++) {
        vx_progress_update(&progress, (uint64_t)(at.v[outer] - low.v[outer]));
        for (at.v[inner] = low.v[inner]; at.v[inner] <= high.v[inner]; at.v[inner]++)
            draw_column(self, at);
    }
    vx_progress_end(&progress);
}

/* In percent. What is nearer is brighter, and the light comes from the top left. */
static int brightness(const map *self, int x, int y) {
    const int16_t *here = &self->distances[y * self->size + x];
    int rise = 0;
    if (x > 0 && here[-1] != NOTHING)
        rise += here[-1] - *here;
    if (y > 0 && here[-self->size] != NOTHING)
        rise += here[-self->size] - *here;
    return 92 + 40 * (self->depth / 2 - *here) / self->depth + 9 * VX_CLAMP(rise, -3, 3);
}

static void shade(map *self) {
    for (int y = 0; y < self->size; y++) {
        for (int x = 0; x < self->size; x++) {
            uint8_t *rgb = self->cells[y * self->size + x].rgb;
            int percent =
                self->distances[y * self->size + x] == NOTHING ? 100 : brightness(self, x, y);
            for (int i = 0; i < 3; i++)
                rgb[i] = (uint8_t)VX_MIN(rgb[i] * percent / 100, UINT8_MAX);
        }
    }
}

/* `centre` is NULL for the spawn. */
static vx_err read_box(const vx_tool *tool, map *self, const vx_snapshot *snapshot,
                       const vx_ivec3 *centre) {
    VX_TRY(vx_opened_open(tool->world_dir, snapshot, &self->world));
    if (vx_save_is_new(self->world.save))
        return vx_fail(VX_ERR_NOT_FOUND, "the world in %s is not saved yet", tool->user_dir);
    VX_TRY(vx_opened_choose_by_option(&self->world, tool, &(vx_world_record){0}));
    place(self, centre ? *centre : vx_pos_block(vx_save_settings_of(self->world.chosen)->spawn));
    VX_TRY(vx_tool_game_open(tool, &self->world, &self->game));
    return vx_slab_read(&self->world, &self->game, self->low, self->high,
                        vx_args_has(tool->args, "explored"), &self->slab);
}

static void report(vx_tool *tool, const map *self) {
    vx_ivec3 low = self->low, high = self->high;
    int pixels = self->size * self->scale;
    json_t *answer = json_pack("{so si si s[iii] s[iii] ss ss sI sI}", "file",
                               vx_tool_text(tool->file), "pixels", pixels, "scale", self->scale,
                               "low", low.x, low.y, low.z, "high", high.x, high.y, high.z, "right",
                               side_names[self->right], "down", side_names[self->down],
                               "explored_regions", (json_int_t)self->slab.explored_regions,
                               "damaged_chunks", (json_int_t)self->damaged_chunks);
    json_object_update(tool->answer, answer);
    json_decref(answer);
    vx_tool_say(tool,
                "drew %d %d %d to %d %d %d in %s: %d by %d pixels, %s to the right and %s down",
                low.x, low.y, low.z, high.x, high.y, high.z, tool->file, pixels, pixels,
                side_names[self->right], side_names[self->down]);
    if (self->damaged_chunks)
        vx_tool_say(tool, "damaged chunks, drawn in magenta: %zu", self->damaged_chunks);
}

vx_err vx_tool_map(vx_tool *tool) {
    map self;
    VX_TRY(read_options(tool->args, &self));
    const char *chosen = vx_args_string(tool->args, "centre", NULL);
    vx_ivec3 centre;
    if (chosen)
        VX_TRY(parse_centre(chosen, &centre));
    VX_TRY(vx_file_check_replaceable(tool->file, VX_PNG_FILE));
    vx_snapshot *snapshot;
    VX_TRY(vx_read_world(tool, &snapshot));
    vx_err err = read_box(tool, &self, snapshot, chosen ? &centre : NULL);
    err = vx_snapshot_check(snapshot, err);
    vx_snapshot_close(snapshot); /* the server need not wait for the drawing */
    if (!err) {
        draw(&self);
        shade(&self);
        err = vx_picture_write(tool->file, self.cells, self.size, self.scale);
    }
    if (!err)
        report(tool, &self);
    VX_MAP_EACH (entry, &self.colours)
        free(entry->value);
    vx_map_free(&self.colours);
    free(self.cells);
    free(self.distances);
    vx_slab_free(&self.slab);
    vx_tool_game_close(&self.game);
    vx_opened_close(&self.world);
    return err;
}
