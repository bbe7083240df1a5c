/* Making, loading, changing and deleting worlds. */
#include <inttypes.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/game/modes.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/async_jobs.h"
#include "server/scripts/worlds/temporary.h"
#include "server/worlds/loading.h"
#include "server/worlds/operations.h"

enum {
    MAX_WAITING = 1024, /* of one mod */
    DEFAULT_EMPTY_SECONDS = 60,
    MAX_EMPTY_SECONDS = 86400,
    TEXT_SIZE = 256, /* of a seed or a file's name */
};

/* ---- Waiting: for whichever of the three it has, in this order ---- */

typedef struct change {
    vx_world_operation *operation;
    bool vacates;
    uint32_t vacated;
    vx_world_name loaded; /* what the promise gives; empty for nothing */
    bool temporary;
} change;

static vx_err poll_change(vx_worlds *worlds, const change *self) {
    vx_world_entry *entry;
    if (self->operation)
        VX_TRY(vx_world_operation_outcome(self->operation));
    if (self->vacates && !vx_world_is_vacated(worlds, self->vacated))
        return VX_ERR_NOT_LOADED;
    if (!self->loaded.text[0])
        return VX_OK;
    VX_TRY(vx_worlds_find(worlds, self->loaded.text, &entry));
    return vx_world_need(worlds, entry);
}

static vx_err advance(vx_script *script, void *work, bool *done) {
    const vx_err err = poll_change(script->scripts->worlds, work);
    *done = !err;
    return err == VX_ERR_NOT_LOADED ? VX_OK : err;
}

static JSValue result(vx_script *script, void *work) {
    const change *self = work;
    return self->loaded.text[0] ? vx_js_world(script, self->loaded.text) : JS_UNDEFINED;
}

static void free_change(vx_scripts *scripts, void *work) {
    (void)scripts;
    change *self = work;
    if (self->temporary) /* nobody would learn of it any more */
        vx_world_operation_cancel(self->operation);
    vx_world_operation_release(self->operation);
    free(self);
}

static const vx_async_job_kind CHANGE = {"worlds", MAX_WAITING, .advance = advance,
                                         .result = result, .free = free_change};

static vx_err await(vx_js_call *call, change work) {
    return vx_async_job_start(call, &CHANGE, vx_copy(&work, sizeof work));
}

static vx_world_name name_of(const vx_world_entry *entry) {
    return vx_world_name_of((vx_script_world){.name = entry->record.name});
}

/* ---- Reading options ---- */

static vx_err read_mode(vx_js_call *call, JSValueConst value, vx_world_options *options) {
    char word[VX_ID_SIZE];
    int mode = -1;
    if (!JS_IsNull(value)) {
        VX_TRY(vx_js_string(call, value, "mode", word, sizeof word));
        VX_TRY(vx_context(vx_parse_word(word, vx_mode_names, &mode), "mode"));
    }
    options->has_mode = true;
    options->mode = (uint8_t)(mode + 1);
    return VX_OK;
}

static vx_err read_protection(vx_js_call *call, JSValueConst value, vx_world_options *options) {
    JSValueConst locked, radius;
    int64_t blocks = -1;
    VX_TRY(vx_js_check_options(call, value, "locked", "spawnRadius"));
    VX_TRY(vx_js_option(call, value, "locked", &locked));
    VX_TRY(vx_js_option(call, value, "spawnRadius", &radius));
    options->has_locked = !vx_js_absent(locked);
    if (options->has_locked)
        VX_TRY(vx_js_bool(call, locked, "locked", &options->locked));
    options->has_spawn_radius = !JS_IsUndefined(radius);
    if (!vx_js_absent(radius))
        VX_TRY(vx_js_integer(call, radius, "spawnRadius", 0, VX_MAX_SPAWN_RADIUS, &blocks));
    options->spawn_radius = (int32_t)blocks;
    return VX_OK;
}

#define SETTINGS "group", "mode", "protection"

static vx_err read_settings(vx_js_call *call, JSValueConst given, vx_world_options *options) {
    JSValueConst group, mode, protection;
    VX_TRY(vx_js_option(call, given, "group", &group));
    VX_TRY(vx_js_option(call, given, "mode", &mode));
    VX_TRY(vx_js_option(call, given, "protection", &protection));
    options->has_group = !vx_js_absent(group);
    if (options->has_group)
        VX_TRY(vx_js_string(call, group, "group", options->group, sizeof options->group));
    if (!JS_IsUndefined(mode))
        VX_TRY(read_mode(call, mode, options));
    return vx_context(read_protection(call, protection, options), "protection");
}

static vx_err read_only_settings(vx_js_call *call, JSValueConst given, vx_world_options *options) {
    VX_TRY(vx_js_check_options(call, given, SETTINGS));
    return read_settings(call, given, options);
}

/* Leaves each as it is unless it is given. */
static vx_err read_terrain(vx_js_call *call, JSValueConst given, vx_id *terrain,
                           char seed[TEXT_SIZE]) {
    JSValueConst id, value;
    int64_t number;
    VX_TRY(vx_js_option(call, given, "terrain", &id));
    VX_TRY(vx_js_option(call, given, "seed", &value));
    if (!vx_js_absent(id))
        VX_TRY(vx_js_id(call, id, "terrain", terrain));
    if (!JS_IsNumber(value))
        return vx_js_absent(value) ? VX_OK : vx_js_string(call, value, "seed", seed, TEXT_SIZE);
    VX_TRY(vx_js_integer(call, value, "seed", INT64_MIN, INT64_MAX, &number));
    snprintf(seed, TEXT_SIZE, "%" PRId64, number);
    return VX_OK;
}

static vx_err read_new_world(vx_js_call *call, JSValueConst given, vx_world_def *def,
                             char seed[TEXT_SIZE]) {
    JSValueConst spawn;
    VX_TRY(read_settings(call, given, &def->options));
    VX_TRY(read_terrain(call, given, &def->terrain, seed));
    def->seed = *seed ? seed : NULL;
    VX_TRY(vx_js_option(call, given, "spawn", &spawn));
    def->options.has_spawn = !vx_js_absent(spawn);
    return def->options.has_spawn ? vx_js_pos(call, spawn, "spawn", &def->options.spawn) : VX_OK;
}

static vx_err this_entry(vx_js_call *call, vx_world_entry **entry) {
    VX_TRY(vx_js_to_world(call, call->self, "this", entry));
    return vx_async_job_check_room(call, &CHANGE);
}

/* ---- Making ---- */

static vx_err make(vx_js_call *call, const vx_world_def *def, uint32_t *number) {
    change work = {.temporary = def->temporary};
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_async_job_check_room(call, &CHANGE));
    VX_TRY(vx_world_make(call->scripts->worlds, def, &work.operation));
    *number = vx_world_operation_world(work.operation);
    work.loaded = name_of(vx_worlds_numbered(call->scripts->worlds, *number));
    if (!def->temporary)
        vx_log_info("mod %s makes the world %s", call->script->mod, work.loaded.text);
    return await(call, work);
}

static vx_err make_named(vx_js_call *call, JSValueConst given, vx_world_def def) {
    char name[VX_ID_SIZE];
    uint32_t number;
    VX_TRY(vx_js_string(call, given, "the name", name, sizeof name));
    def.name = name;
    return make(call, &def, &number);
}

VX_JS_FUNCTION(create) {
    char seed[TEXT_SIZE] = "";
    vx_world_def def = {0};
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "terrain", "seed", "spawn", SETTINGS));
    VX_TRY(read_new_world(call, vx_js_arg(call, 1), &def, seed));
    return make_named(call, vx_js_arg(call, 0), def);
}

VX_JS_FUNCTION(create_temporary) {
    JSValueConst given = vx_js_arg(call, 0), from, level, empty;
    char seed[TEXT_SIZE] = "";
    vx_world_name name;
    vx_world_def def = {name.text, .temporary = true};
    vx_world_entry *source = NULL;
    double seconds = DEFAULT_EMPTY_SECONDS;
    uint32_t number;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_check_options(call, given, "from", "level", "emptySeconds", "terrain", "seed",
                               "spawn", SETTINGS));
    VX_TRY(read_new_world(call, given, &def, seed));
    VX_TRY(vx_js_option(call, given, "from", &from));
    VX_TRY(vx_js_option(call, given, "level", &level));
    VX_TRY(vx_js_option(call, given, "emptySeconds", &empty));
    if (!vx_js_absent(from) && (!vx_js_absent(level) || def.terrain.text[0] || def.seed))
        return vx_fail(VX_ERR_INVALID, "a copy `from` a world takes no level, terrain or seed");
    if (!vx_js_absent(level))
        VX_TRY(vx_js_id(call, level, "level", &def.level));
    if (!vx_js_absent(empty))
        VX_TRY(vx_js_number(call, empty, "emptySeconds", 1, MAX_EMPTY_SECONDS, &seconds));
    if (!vx_js_absent(from))
        VX_TRY(vx_js_to_world(call, from, "from", &source));
    def.from = source;
    VX_TRY(vx_temporary_name(call->script, &name));
    VX_TRY(make(call, &def, &number));
    vx_temporary_add(call->script, number, seconds);
    return VX_OK;
}

VX_JS_FUNCTION(copy_world) {
    vx_world_def def = {0};
    vx_world_entry *source;
    VX_TRY(read_only_settings(call, vx_js_arg(call, 1), &def.options));
    VX_TRY(this_entry(call, &source));
    def.from = source;
    return make_named(call, vx_js_arg(call, 0), def);
}

VX_JS_FUNCTION(import_world) {
    char file[TEXT_SIZE];
    vx_world_def def = {.file.name = file};
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the file", file, sizeof file));
    VX_TRY(read_only_settings(call, vx_js_arg(call, 2), &def.options));
    return make_named(call, vx_js_arg(call, 1), def);
}

/* ---- One that is there ---- */

VX_JS_FUNCTION(export_world) {
    char file[TEXT_SIZE];
    vx_world_entry *entry;
    change work = {0};
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the file", file, sizeof file));
    VX_TRY(this_entry(call, &entry));
    VX_TRY(vx_world_export_begin(call->scripts->worlds, entry, (vx_world_path){.name = file},
                                 &work.operation));
    return await(call, work);
}

VX_JS_FUNCTION(configure) {
    vx_world_options options = {0};
    vx_world_entry *entry;
    VX_TRY(read_only_settings(call, vx_js_arg(call, 0), &options));
    VX_TRY(vx_js_to_world(call, call->self, "this", &entry));
    return vx_world_configure(call->scripts->worlds, entry, &options);
}

VX_JS_FUNCTION(load_world) {
    vx_world_entry *entry;
    VX_TRY(this_entry(call, &entry));
    return await(call, (change){.loaded = name_of(entry)});
}

VX_JS_FUNCTION(reset_world) {
    char text[TEXT_SIZE] = "";
    vx_id terrain = {0};
    vx_world_entry *entry, *successor;
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 0), "terrain", "seed"));
    VX_TRY(read_terrain(call, vx_js_arg(call, 0), &terrain, text));
    VX_TRY(this_entry(call, &entry));
    vx_worlds *worlds = call->scripts->worlds;
    const uint64_t seed = *text ? vx_world_seed(worlds, text) : 0;
    const change work = {
        .vacates = true, .vacated = entry->record.number, .loaded = name_of(entry)};
    VX_TRY(vx_world_reset(worlds, entry, terrain.text[0] ? &terrain : NULL, *text ? &seed : NULL,
                          &successor));
    vx_log_info("mod %s has reset the world %s", call->script->mod, work.loaded.text);
    return await(call, work);
}

VX_JS_FUNCTION(delete_world) {
    vx_world_entry *entry;
    VX_TRY(this_entry(call, &entry));
    const vx_world_record record = entry->record;
    VX_TRY(vx_world_delete(call->scripts->worlds, entry));
    if (!record.temporary)
        vx_log_info("mod %s has deleted the world %s", call->script->mod, record.name);
    return await(call, (change){.vacates = true, .vacated = record.number});
}

static void install(vx_script *script) {
    static const vx_js_member worlds[] = {{"create", .function = create},
                                          {"createTemporary", .function = create_temporary},
                                          {"import", .function = import_world}};
    static const vx_js_member world[] = {
        {"configure", .function = configure}, {"load", .function = load_world},
        {"reset", .function = reset_world},   {"copy", .function = copy_world},
        {"delete", .function = delete_world}, {"export", .function = export_world}};
    vx_js_define_exported(script, "worlds", worlds, VX_COUNT(worlds));
    vx_js_define_world(script, world, VX_COUNT(world));
}

const vx_script_part vx_world_changes_part = {.install = install};
