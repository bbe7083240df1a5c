/* Makes a world: empty, as a copy, from a level, or from an exported file. */
#include "core/log.h"
#include "core/text.h"
#include "server/worlds/exports.h"
#include "server/worlds/loading.h"
#include "server/worlds/operation.h"
#include "server/worlds/operations.h"

enum { ACTORS_PER_STEP = 512, CHUNK_PRIORITY = 4 };

/* ---- A mod's level ---- */

typedef struct level_reading {
    vx_world_task task;
    vx_vfs *vfs;
    vx_id id;
    vx_level_plan plan;
    vx_level_contents contents;
} level_reading;

static vx_err parse_level(level_reading *self, const vx_file *text) {
    VX_TRY(vx_level_plan_parse(text->name, vx_file_bytes(text), NULL, &self->plan));
    return vx_level_contents_parse(&self->contents, vx_json_get(self->plan.root, "blocks"),
                                   self->plan.box.size);
}

static vx_err read_level(vx_world_task *task) {
    level_reading *self = (level_reading *)task;
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(&self->id, mod);
    char *path = vx_format("game/%s/levels/%s.json", mod, vx_id_path(&self->id));
    vx_file text = {0};
    vx_err err = vx_vfs_read(self->vfs, path, VX_JSON_MAX_SIZE, &text);
    if (!err)
        err = parse_level(self, &text);
    vx_file_free(&text);
    free(path);
    return vx_context(err, "the level %s", self->id.text);
}

static void destroy_level(vx_world_task *task) {
    level_reading *self = (level_reading *)task;
    vx_level_contents_free(&self->contents);
    vx_level_plan_free(&self->plan);
    vx_vfs_release(self->vfs);
    free(self);
}

/* ---- The stages ---- */

typedef struct making {
    vx_world_operation operation;
    enum { READING, WRITING, FURNISHING } stage;
    vx_world_entry *entry;
    vx_world_options options;
    uint64_t save_ticket;
    level_reading *level;
    vx_import *import;
    vx_world_job *job;
    vx_game *held;
    size_t chunks_held, chunks_loaded; /* those of so many of the level's actors */
} making;

static vx_err start_copy(vx_worlds *worlds, making *self, const vx_world_job_host *host) {
    const vx_world_entry *from = self->operation.source;
    /* Every commit is a consistent cut. A match need not wait for actors' exact positions too. */
    if (self->save_ticket || (from->game && !self->entry->record.temporary))
        VX_TRY(vx_world_await_save(worlds, &self->save_ticket));
    self->job = vx_world_copy_start(host, from->record.number, self->operation.world);
    return VX_OK;
}

/* Players fall from there to the level's ground. */
static vx_pos middle_of_top(vx_level_box box) {
    const int32_t top = VX_MIN(box.low.y + box.size.y, VX_WORLD_LIMIT - 1);
    return vx_pos_of_block_centre(
        vx_i3(box.low.x + box.size.x / 2, top, box.low.z + box.size.z / 2));
}

static vx_err start_fill(vx_worlds *worlds, making *self, const vx_world_job_host *host) {
    level_reading *level = self->level;
    VX_TRY(vx_world_task_poll(&level->task, host->pool));
    VX_TRY(vx_level_plan_resolve_blocks(&level->plan, host->types));
    VX_TRY(
        vx_level_contents_check_items(&level->contents, &worlds->common.definitions.items.types));
    if (!self->options.has_spawn && level->plan.cells) {
        self->options.has_spawn = true;
        self->options.spawn = middle_of_top(level->plan.box);
    }
    vx_writer recipe = {0};
    const vx_err err = vx_world_recipe(worlds, &self->entry->record, &recipe);
    if (!err)
        self->job = vx_world_fill_start(host, self->operation.world, vx_writer_bytes(&recipe),
                                        &level->plan, &level->contents);
    vx_writer_free(&recipe);
    return err;
}

static void inherit(vx_world_record *record, const vx_world_record *from) {
    record->terrain = from->terrain;
    record->seed = from->seed;
    record->mode = from->mode;
    record->locked = from->locked;
    record->spawn_radius = from->spawn_radius;
    if (!record->temporary)
        memcpy(record->group, from->group, sizeof record->group);
}

static vx_err start_import(vx_worlds *worlds, making *self, const vx_world_job_host *host) {
    vx_world_record exported, *record = &self->entry->record;
    VX_TRY(vx_import_open(worlds, self->import, &exported));
    inherit(record, &exported);
    VX_TRY(vx_world_options_apply(&self->options, record));
    VX_TRY(vx_context(vx_world_check_terrain(worlds, record), "its terrain is %s",
                      record->terrain.text));
    self->job = vx_import_start(self->import, host, record->number);
    return VX_OK;
}

static vx_err start_job(vx_worlds *worlds, making *self) {
    const vx_world_job_host host = vx_world_job_host_of(worlds);
    return self->operation.source ? start_copy(worlds, self, &host)
           : self->level          ? start_fill(worlds, self, &host)
           : self->import         ? start_import(worlds, self, &host)
                                  : VX_OK;
}

static vx_err write_records(making *self) {
    bool done;
    VX_TRY(vx_world_job_step(self->job, &done));
    self->operation.records = vx_world_job_records(self->job);
    return done ? VX_OK : VX_ERR_NOT_LOADED;
}

static vx_ivec3 chunk_of_actor(const making *self, size_t index) {
    return self->level->plan.actors.items[index].actor.motion.position.chunk;
}

/* Their chunks come first, since a transient actor would end at once without its own. */
static vx_err spawn_actors(making *self) {
    vx_level_plan *plan = &self->level->plan;
    vx_game *game = self->held;
    VX_TRY(vx_level_plan_resolve_actors(plan, vx_game_level(game), ACTORS_PER_STEP));
    for (; self->chunks_held < plan->resolved; self->chunks_held++)
        vx_loader_hold(game->loader, chunk_of_actor(self, self->chunks_held), CHUNK_PRIORITY);
    for (; self->chunks_loaded < self->chunks_held; self->chunks_loaded++)
        VX_TRY(vx_loader_check(game->loader, chunk_of_actor(self, self->chunks_loaded)));
    if (plan->resolved < plan->actors.count)
        return VX_ERR_NOT_LOADED;
    VX_TRY(vx_level_plan_spawn(plan, vx_game_level(game), ACTORS_PER_STEP));
    return plan->spawned < plan->actors.count ? VX_ERR_NOT_LOADED : VX_OK;
}

/* What only a loaded world can take. */
static vx_err furnish(vx_worlds *worlds, making *self) {
    const bool has_actors = self->level && self->level->plan.actors.count;
    if (!has_actors && !self->options.has_spawn)
        return VX_OK;
    if (!self->held) {
        VX_TRY(vx_world_need_unfinished(worlds, self->entry));
        self->held = self->entry->game;
        self->held->holds++;
        if (self->options.has_spawn)
            vx_world_set_spawn(self->held, self->options.spawn);
    }
    return has_actors ? spawn_actors(self) : VX_OK;
}

static vx_err advance(vx_worlds *worlds, vx_world_operation *operation) {
    making *self = (making *)operation;
    if (self->stage == READING) {
        VX_TRY(start_job(worlds, self));
        self->stage = self->job ? WRITING : FURNISHING;
    }
    if (self->stage == WRITING) {
        VX_TRY(write_records(self));
        self->stage = FURNISHING;
    }
    return furnish(worlds, self);
}

static void end(vx_worlds *worlds, vx_world_operation *operation, vx_err outcome) {
    making *self = (making *)operation;
    for (size_t i = 0; i < self->chunks_held; i++)
        vx_loader_release(self->held->loader, chunk_of_actor(self, i));
    if (self->held)
        self->held->holds--;
    vx_world_job_destroy(self->job);
    vx_world_task_drop((vx_world_task *)self->level, worlds->common.pool);
    vx_import_drop(worlds, self->import);
    vx_worlds_set_stage(worlds, self->entry, outcome ? VX_WORLD_PURGING : VX_WORLD_READY);
    if (!outcome && !self->entry->record.temporary)
        vx_log_info("made the world %s", self->entry->record.name);
}

/* ---- Beginning ---- */

static vx_err choose_terrain(const vx_worlds *worlds, const vx_world_def *def,
                             vx_world_record *record) {
    record->terrain = def->terrain;
    if (!def->terrain.text[0])
        VX_TRY(vx_id_parse(def->level.text[0]
                               ? "void"
                               : vx_config_string(worlds->common.settings->config, "world.terrain"),
                           "base", &record->terrain));
    record->seed = vx_world_seed(worlds, def->seed);
    return vx_world_check_terrain(worlds, record);
}

static vx_err describe(const vx_worlds *worlds, const vx_world_def *def, vx_world_record *record) {
    *record = vx_world_record_default(worlds);
    record->stage = VX_WORLD_MAKING;
    record->temporary = def->temporary;
    if (def->temporary) /* or each match would add its chests' items to the players' own */
        record->group[0] = 0;
    VX_TRY(vx_world_name_fold(def->name, record->name));
    VX_TRY(vx_worlds_check_free(worlds, record->name));
    const int sources = !!def->from + !!def->level.text[0] + !!def->file.name;
    if (sources > 1 || ((def->from || def->file.name) && (def->terrain.text[0] || def->seed)))
        return vx_fail(VX_ERR_INVALID, "a copy or an import takes no level, terrain or seed");
    if (def->from && def->from->record.stage != VX_WORLD_READY)
        return vx_fail(VX_ERR_NOT_FOUND, "the world %s is gone", def->from->record.name);
    if (def->from)
        inherit(record, &def->from->record);
    else if (!def->file.name)
        VX_TRY(choose_terrain(worlds, def, record));
    return vx_world_options_apply(&def->options, record);
}

vx_err vx_world_make(vx_worlds *worlds, const vx_world_def *def, vx_world_operation **operation) {
    static const vx_world_operation_kind kind = {advance, end};
    vx_world_record record;
    vx_import *import = NULL;
    VX_TRY(vx_world_operations_check_room(worlds));
    VX_TRY(vx_worlds_check_room(worlds));
    VX_TRY(describe(worlds, def, &record));
    if (def->file.name)
        VX_TRY(vx_import_create(worlds, def->file, &import));
    making *self = VX_NEW(making);
    VX_ASSERT(vx_worlds_add(worlds, record, &self->entry) == VX_OK);
    self->operation = (vx_world_operation){&kind, self->entry->record.number, .source = def->from};
    self->options = def->options;
    self->import = import;
    if (def->level.text[0]) {
        self->level = VX_NEW(level_reading);
        *self->level = (level_reading){.task = {.work = read_level, .destroy = destroy_level},
                                       .vfs = vx_vfs_retain(worlds->common.assets->vfs),
                                       .id = def->level};
    }
    vx_world_operation_begin(worlds, *operation = &self->operation);
    return VX_OK;
}
