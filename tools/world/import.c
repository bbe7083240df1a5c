/* voxel-world import: see docs/modding/import.md. */
#include <stdio.h>

#include "import/convert.h"
#include "server/assets/mods.h"
#include "tool.h"

#define LEVEL_FILE ((vx_output_kind){"a level", "{", ".json"})

enum { LEVEL_MODE = 0644 };

typedef struct import {
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_resources *resources;
    vx_mods mods;
    vx_block_types *types;
    vx_import_table table;
    vx_import_model model;
    vx_import_result result;
    VX_ARRAY(char *) paths; /* of the parts */
} import;

static vx_err load_blocks(const vx_tool *tool, import *self) {
    VX_TRY(vx_dirs_resolve(tool->user_dir, vx_args_string(tool->args, "data-dir", NULL),
                           vx_args_string(tool->args, "mods-dir", NULL), &self->dirs));
    vx_dirs existing = self->dirs;
    if (!vx_file_is_dir(existing.user))
        existing.user = NULL; /* or it would be made */
    VX_TRY(vx_vfs_create(&existing, &self->vfs));
    self->resources = vx_resources_create(self->vfs);
    VX_TRY(vx_mods_mount(self->vfs, self->dirs.mods, &self->mods));
    return vx_mods_load_blocks(&self->mods, self->types, self->resources);
}

/* Frees the file. */
static vx_err add_table(import *self, vx_file *file, const char *mod) {
    vx_json *root = NULL;
    vx_err err = vx_json_parse(file->name, vx_file_bytes(file), &root);
    if (!err)
        err = vx_import_table_add(&self->table, root, mod);
    vx_json_free(root);
    vx_file_free(file);
    return err;
}

static vx_err load_tables(const vx_tool *tool, import *self) {
    vx_file file;
    const char *named;
    for (size_t i = 0; (named = vx_args_nth(tool->args, "table", i)); i++) {
        VX_TRY(vx_file_read(named, VX_JSON_MAX_SIZE, &file));
        VX_TRY(add_table(self, &file, "base"));
    }
    for (size_t i = self->mods.all.count; i-- > 0;) {
        char path[sizeof "game//import.json" + VX_NAMESPACE_SIZE];
        snprintf(path, sizeof path, "game/%s/import.json", self->mods.names[i]);
        if (i > 0 && !vx_vfs_exists(self->vfs, path))
            continue;
        VX_TRY(vx_vfs_read(self->vfs, path, VX_JSON_MAX_SIZE, &file));
        VX_TRY(add_table(self, &file, self->mods.names[i]));
    }
    return VX_OK;
}

static vx_err read_model(const vx_tool *tool, vx_import_model *model) {
    int64_t given = 0;
    VX_TRY(vx_args_int(tool->args, "seed", INT64_MIN, INT64_MAX, &given));
    const uint64_t seed = (uint64_t)given;
    vx_file file;
    VX_TRY(vx_file_read(tool->file, VX_IMPORT_MAX_FILE, &file));
    const vx_err err =
        vx_import_read(vx_file_bytes(&file), vx_args_has(tool->args, "seed") ? &seed : NULL, model);
    vx_file_free(&file);
    return vx_context(err, "%s", tool->file);
}

/* Several parts of a.json are a-1.json, a-2.json and so on. */
static vx_err write_parts(import *self, const char *path) {
    const size_t count = self->result.parts.count;
    const char *dot = strrchr(path, '.');
    const int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    for (size_t i = 0; i < count; i++) {
        vx_array_push(&self->paths, count == 1
                                        ? vx_copy_string(path)
                                        : vx_format("%.*s-%zu%s", stem, path, i + 1, path + stem));
        VX_TRY(vx_file_check_replaceable(self->paths.items[i], LEVEL_FILE));
    }
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_file_write(self->paths.items[i],
                             vx_writer_bytes(&self->result.parts.items[i].text), LEVEL_MODE));
    return VX_OK;
}

static json_t *triple(vx_ivec3 vector) {
    return json_pack("[iii]", vector.x, vector.y, vector.z);
}

static void report_levels(vx_tool *tool, const import *self) {
    json_t *levels = json_array();
    for (size_t i = 0; i < self->paths.count; i++) {
        const vx_level_box box = self->result.parts.items[i].box;
        json_array_append_new(levels,
                              json_pack("{so so so}", "file", vx_tool_text(self->paths.items[i]),
                                        "origin", triple(box.low), "size", triple(box.size)));
        vx_tool_say(tool, "wrote %s, with the origin %d %d %d", self->paths.items[i], box.low.x,
                    box.low.y, box.low.z);
    }
    vx_tool_answer(tool, "levels", levels);
}

static void report_guesses(vx_tool *tool, const import *self) {
    json_t *guesses = json_array();
    if (self->result.guesses.count)
        vx_tool_say(tool, "guessed (--table can say otherwise):");
    VX_EACH (guess, &self->result.guesses) {
        const char *block = self->types->all.items[guess->type]->id.text;
        json_array_append_new(guesses,
                              json_pack("{so ss sI}", "source", vx_tool_text(guess->source),
                                        "block", block, "count", (json_int_t)guess->count));
        vx_tool_say(tool, "%9zu  %s -> %s", guess->count, guess->source, block);
    }
    vx_tool_answer(tool, "guessed", guesses);
}

static void report_omissions(vx_tool *tool, const vx_import_model *model) {
#define OMISSION(name, key, words) {key, words},
    static const struct { const char *key, *words; } kinds[] = {VX_IMPORT_OMISSIONS(OMISSION)};
    json_t *omitted = json_object();
    for (size_t i = 0; i < VX_COUNT(kinds); i++) {
        if (model->omitted[i] == 0)
            continue;
        if (json_object_size(omitted) == 0)
            vx_tool_say(tool, "left out:");
        json_object_set_new(omitted, kinds[i].key, json_integer((json_int_t)model->omitted[i]));
        vx_tool_say(tool, "%9zu  %s", model->omitted[i], kinds[i].words);
    }
    vx_tool_answer(tool, "left_out", omitted);
}

static void report(vx_tool *tool, const import *self) {
    const vx_import_model *model = &self->model;
    vx_tool_answer(tool, "format", json_string(model->format));
    vx_tool_answer(tool, "version", json_integer(model->version));
    vx_tool_answer(tool, "size", triple(model->size));
    vx_tool_answer(tool, "blocks", json_integer((json_int_t)self->result.blocks));
    vx_tool_answer(tool, "by_chance", json_integer((json_int_t)model->by_chance));
    vx_tool_say(tool, "read %s (%s version %u): %zu blocks in a box of %d x %d x %d", tool->file,
                model->format, model->version, self->result.blocks, model->size.x, model->size.y,
                model->size.z);
    if (model->by_chance && !vx_args_has(tool->args, "seed"))
        vx_tool_say(tool, "kept all %zu blocks and layers that appear by chance; --seed draws them",
                    model->by_chance);
    report_guesses(tool, self);
    report_omissions(tool, model);
    report_levels(tool, self);
}

static vx_err run(vx_tool *tool, import *self) {
    const char *output = tool->args->positionals.items[2];
    VX_TRY(vx_file_check_replaceable(output, LEVEL_FILE));
    VX_TRY(read_model(tool, &self->model));
    VX_TRY(load_blocks(tool, self));
    VX_TRY(load_tables(tool, self));
    const vx_err err = vx_import_convert(&self->model, &self->table,
                                         vx_args_has(tool->args, "split"), &self->result);
    if (err)
        return vx_fail(err, "%s: %s; --split makes several", tool->file, vx_error_message());
    VX_TRY(write_parts(self, output));
    report(tool, self);
    return VX_OK;
}

vx_err vx_tool_import(vx_tool *tool) {
import self = {.types = vx_block_types_create() };
    self.table.types = self.types;
    const vx_err err = run(tool, &self);
    VX_EACH (path, &self.paths)
        free(*path);
    vx_array_free(&self.paths);
    vx_import_result_free(&self.result);
    vx_import_model_free(&self.model);
    vx_import_table_free(&self.table);
    vx_mods_free(&self.mods);
    if (self.resources)
        vx_resources_destroy(self.resources);
    if (self.vfs)
        vx_vfs_release(self.vfs);
    vx_block_types_destroy(self.types);
    vx_dirs_free(&self.dirs);
    return err;
}
