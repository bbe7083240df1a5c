/* map: a picture of a box of the world, seen along an axis. */
#include "core/file.h"
#include "core/progress.h"
#include "core/text.h"
#include "game.h"
#include "world/map/projection.h"
#include "world/storage/recovery.h"

enum {
    MAX_SIZE = 4096,
    MAX_DEPTH = 1024,
    MAX_SCALE = 32,
    MAX_PIXELS = 8192,
    USUAL_PIXELS = 1024,
};

typedef struct map {
    vx_projection view;
    int size, depth, scale;
    vx_opened world;
    vx_tool_game game;
    vx_slab slab;
    vx_map colours; /* by type, as they are met */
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
    if (vx_context(vx_parse_word(axis + (axis[0] == '+'), vx_side_names, &side), "--axis"))
        return VX_ERR_USAGE;
    int64_t size = 512, depth = 128;
    VX_TRY(vx_args_int(args, "size", 1, MAX_SIZE, &size));
    VX_TRY(vx_args_int(args, "depth", 1, MAX_DEPTH, &depth));
    int64_t scale = VX_CLAMP(USUAL_PIXELS / size, 1, MAX_SCALE);
    VX_TRY(vx_args_int(args, "scale", 1, VX_MIN(MAX_SCALE, MAX_PIXELS / size), &scale));
    *self = (map){.view = {.from = (vx_side)side, .stride = 1, .middle = (int)depth / 2},
                  .size = (int)size,
                  .depth = (int)depth,
                  .scale = (int)scale};
    return VX_OK;
}

static void place(map *self, vx_ivec3 centre) {
    vx_projection *view = &self->view;
    for (unsigned axis = 0; axis < 3; axis++) {
        int extent = axis == view->from / 2 ? self->depth : self->size;
        view->low.v[axis] = centre.v[axis] - extent / 2;
        view->high.v[axis] = view->low.v[axis] + extent - 1;
    }
}

static vx_colour colour_of(void *user, vx_block block) {
    map *self = user;
    vx_key key = vx_key_number(vx_block_type_number(block));
    if (!vx_map_get(&self->colours, key)) {
        const vx_block_type *type = vx_block_type_of(self->world.types, block);
        vx_colour colour =
            vx_block_colour(self->game.vfs, &type->id, &type->textures[self->view.from]);
        vx_map_put(&self->colours, key, vx_copy(&colour, sizeof colour));
    }
    return *(const vx_colour *)vx_map_get(&self->colours, key);
}

static vx_err draw(map *self, const char *path) {
    vx_projection *view = &self->view;
    view->slab = &self->slab;
    view->colour_of = colour_of;
    view->user = self;
    const int bands = vx_projection_begin(view);
    vx_progress progress = vx_progress_begin("drawing", (uint64_t)bands);
    for (int band = 0; band < bands; band++) {
        vx_progress_update(&progress, (uint64_t)band);
        vx_projection_draw_band(view, band);
    }
    vx_progress_end(&progress);
    vx_projection_shade(view);
    vx_writer png = {0};
    vx_err err = vx_picture_encode(view->cells, view->size, self->scale, &png);
    if (!err)
        err = vx_file_write(path, vx_writer_bytes(&png), 0666);
    vx_writer_free(&png);
    return err;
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
    const vx_block_types *types = self->world.types;
    self->slab = (vx_slab){.source = self->game.source,
                           .type_count = types->all.count,
                           .successors = vx_successors_copy(&types->successors)};
    /* The latest edits are only in the journal. */
    VX_TRY(vx_recover(vx_save_journal(self->world.chosen), self->game.source, types));
    return vx_slab_read(&self->slab, self->view.low, self->view.high,
                        vx_args_has(tool->args, "explored"));
}

static void report(vx_tool *tool, const map *self) {
    vx_ivec3 low = self->view.low, high = self->view.high;
    const char *right = vx_side_names[vx_view_right(self->view.from)],
               *down = vx_side_names[vx_view_down(self->view.from)];
    int pixels = self->size * self->scale;
    json_t *answer = json_pack(
        "{so si si s[iii] s[iii] ss ss sI sI}", "file", vx_tool_text(tool->file), "pixels", pixels,
        "scale", self->scale, "low", low.x, low.y, low.z, "high", high.x, high.y, high.z, "right",
        right, "down", down, "explored_regions", (json_int_t)self->slab.explored_regions,
        "damaged_chunks", (json_int_t)self->view.damaged_chunks);
    json_object_update(tool->answer, answer);
    json_decref(answer);
    vx_tool_say(
        tool, "drew %d %d %d to %d %d %d in %s: %d by %d pixels, %s to the right and %s down",
        low.x, low.y, low.z, high.x, high.y, high.z, tool->file, pixels, pixels, right, down);
    if (self->view.damaged_chunks)
        vx_tool_say(tool, "damaged chunks, drawn in magenta: %zu", self->view.damaged_chunks);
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
    if (!err)
        err = draw(&self, tool->file);
    if (!err)
        report(tool, &self);
    VX_MAP_EACH (entry, &self.colours)
        free(entry->value);
    vx_map_free(&self.colours);
    vx_projection_free(&self.view);
    vx_slab_free(&self.slab);
    vx_tool_game_close(&self.game);
    vx_opened_close(&self.world);
    return err;
}
