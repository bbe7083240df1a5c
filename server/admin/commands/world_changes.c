/* Commands that change, reset, delete and bring back worlds. */
#include <strings.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/admin/commands/world_arguments.h"
#include "server/game/saving.h"
#include "server/worlds/changes.h"

static vx_err take_world(vx_call *call, vx_world_entry **entry) {
    vx_call_leave_world(call);
    VX_TRY(vx_saving_check_room(call->game));
    return vx_arg_world(call, entry);
}

static bool next_is(vx_call *call, const char *word) {
    const bool is = vx_arg_peek(call) && strcasecmp(vx_arg_peek(call), word) == 0;
    if (is)
        vx_arg_word(call);
    return is;
}

/* ---- Options ---- */

static vx_err read_group(vx_call *call, vx_world_options *options) {
    options->has_group = true;
    if (next_is(call, "own") || vx_world_name_fold(vx_arg_word(call), options->group) == VX_OK)
        return VX_OK;
    return vx_fail(VX_ERR_USAGE, "a group is \"own\", or 1 to %d of a-z, 0-9, _ and -",
                   VX_WORLD_NAME_SIZE - 1);
}

static vx_err read_mode(vx_call *call, vx_world_options *options) {
    int mode = -1;
    if (!next_is(call, "default") && vx_parse_word(vx_arg_word(call), vx_mode_names, &mode))
        return vx_context(VX_ERR_USAGE, "a mode other than default");
    options->has_mode = true;
    options->mode = (uint8_t)(mode + 1);
    return VX_OK;
}

static vx_err read_locked(vx_call *call, vx_world_options *options) {
    options->has_locked = true;
    return vx_parse_bool(vx_arg_word(call), &options->locked) ? vx_context(VX_ERR_USAGE, "VALUE")
                                                              : VX_OK;
}

static vx_err read_spawn_radius(vx_call *call, vx_world_options *options) {
    int64_t radius = -1;
    if (!next_is(call, "default"))
        VX_TRY(vx_arg_int(call, 0, VX_MAX_SPAWN_RADIUS, &radius));
    options->has_spawn_radius = true;
    options->spawn_radius = (int32_t)radius;
    return VX_OK;
}

static vx_err read_spawn(vx_call *call, vx_world_options *options) {
    return vx_arg_optional_pos(call, &options->has_spawn, &options->spawn);
}

static vx_err read_option(vx_call *call, vx_world_options *options) {
    static const char *const keys[] = {"group", "mode", "locked", "spawn_radius", "spawn", NULL};
    static vx_err (*const readers[])(vx_call *, vx_world_options *) = {
        read_group, read_mode, read_locked, read_spawn_radius, read_spawn};
    int key;
    if (vx_parse_word(vx_arg_word(call), keys, &key))
        return vx_context(VX_ERR_USAGE, "KEY");
    VX_TRY(readers[key](call, options));
    return vx_args_left(call) ? vx_fail(VX_ERR_USAGE, "%s takes one value", keys[key]) : VX_OK;
}

vx_err vx_command_world_set(vx_call *call) {
    vx_world_entry *entry;
    vx_world_options options = {0};
    VX_TRY(take_world(call, &entry));
    const char *key = vx_arg_peek(call);
    VX_TRY(read_option(call, &options));
    const vx_err err = vx_world_configure(call->commands->worlds, entry, &options);
    if (err)
        return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the world to load") : err;
    vx_call_say(call, "changed %s of the world %s", key, entry->record.name);
    return vx_call_answer_when_durable(call, vx_world_json(entry));
}

vx_err vx_command_world_rename(vx_call *call) {
    vx_world_entry *entry;
    VX_TRY(take_world(call, &entry));
    const vx_world_record before = entry->record;
    VX_TRY(vx_world_rename(call->commands->worlds, entry, vx_arg_word(call)));
    vx_call_say(call, "the world %s is now %s; portals and mods still use the old name",
                before.name, entry->record.name);
    return vx_call_answer_when_durable(call, vx_world_json(entry));
}

/* ---- Setting aside ---- */

typedef struct removal {
    bool done;
    char name[VX_WORLD_NAME_SIZE];
    bool has_former;
    vx_world_record former; /* the world that has lost the name */
} removal;

static void note_former(removal *self, const vx_world_entry *entry) {
    self->has_former = true;
    self->former = entry->record;
    memcpy(self->name, entry->record.name, sizeof self->name);
}

/* Once its players have gone. */
static vx_err answer_removal(vx_call *call, removal *self, const char *verb) {
    const vx_world_record *former = &self->former;
    const bool kept = self->has_former && !former->temporary;
    self->done = true;
    if (self->has_former && !vx_world_is_vacated(call->commands->worlds, former->number))
        return vx_call_wait(call, "the players to leave the old world; the change stands");
    vx_call_say(call, "%s the world %s", verb, self->name);
    if (kept)
        vx_call_say(call,
                    "what it had is set aside: \"world restore %u\" brings that back, and "
                    "\"world purge %u\" frees its space",
                    former->number, former->number);
    return vx_call_answer_when_durable(call, json_pack("{ss so?}", "name", self->name, "set_aside",
                                                       kept ? json_integer(former->number) : NULL));
}

vx_err vx_command_world_delete(vx_call *call) {
    removal *self = vx_call_memory(call, sizeof *self);
    vx_world_entry *entry;
    if (!self->done) {
        vx_call_leave_world(call);
        VX_TRY(vx_arg_world(call, &entry));
        VX_TRY(vx_world_delete(call->commands->worlds, entry));
        note_former(self, entry);
    }
    return answer_removal(call, self, "deleted");
}

static vx_err reset(vx_call *call, removal *self) {
    vx_worlds *worlds = call->commands->worlds;
    vx_world_entry *entry, *successor;
    VX_TRY(take_world(call, &entry));
    vx_id terrain = entry->record.terrain;
    uint64_t seed = entry->record.seed;
    if (vx_args_left(call))
        VX_TRY(vx_context(vx_id_parse(vx_arg_word(call), "base", &terrain), "TERRAIN"));
    if (vx_args_left(call))
        seed = vx_world_seed(worlds, next_is(call, "random") ? NULL : vx_arg_word(call));
    VX_TRY(vx_world_reset(worlds, entry, &terrain, &seed, &successor));
    note_former(self, entry);
    return VX_OK;
}

vx_err vx_command_world_reset(vx_call *call) {
    removal *self = vx_call_memory(call, sizeof *self);
    if (!self->done)
        VX_TRY(reset(call, self));
    return answer_removal(call, self, "reset");
}

/* By its number, or by its name if no other has had that. */
static vx_err take_set_aside(vx_call *call, vx_world_entry **found) {
    const vx_worlds *worlds = call->commands->worlds;
    const char *word = vx_arg_word(call);
    int64_t number;
    vx_call_leave_world(call);
    *found = vx_parse_int(word, 0, UINT32_MAX, &number)
                 ? NULL
                 : vx_worlds_numbered(worlds, (uint32_t)number);
    if (*found && (*found)->record.stage == VX_WORLD_SET_ASIDE)
        return VX_OK;
    size_t count = 0;
    VX_EACH (entry, &worlds->all)
        if ((*entry)->record.stage == VX_WORLD_SET_ASIDE &&
            strcasecmp((*entry)->record.name, word) == 0) {
            *found = *entry;
            count++;
        }
    if (count > 1)
        return vx_fail(VX_ERR_USAGE,
                       "%zu worlds called %s are set aside; give the number from "
                       "\"world deleted\"",
                       count, word);
    return count ? VX_OK
                 : vx_fail(VX_ERR_NOT_FOUND,
                           "no world %.64s is set aside; \"world deleted\" lists those that are",
                           word);
}

static vx_err restore(vx_call *call, removal *self) {
    vx_worlds *worlds = call->commands->worlds;
    vx_world_entry *entry;
    VX_TRY(take_set_aside(call, &entry));
    const bool replaces =
        vx_args_left(call) && strcasecmp(call->words[call->word_count - 1], "replace") == 0;
    if (vx_args_left(call) > 1 && !replaces)
        return vx_fail(VX_ERR_USAGE, "only the word \"replace\" can follow NAME");
    VX_TRY(vx_world_name_fold(
        vx_args_left(call) > replaces ? vx_arg_word(call) : entry->record.name, self->name));
    const vx_world_entry *present = vx_worlds_named(worlds, self->name);
    if (present && !replaces)
        return vx_fail(VX_ERR_EXISTS,
                       "there is a world %s already; add another NAME, or the word "
                       "\"replace\" to set that one aside",
                       self->name);
    const vx_err err = vx_world_restore(worlds, entry, self->name, replaces);
    if (!err && present)
        note_former(self, present);
    return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the world to finish closing") : err;
}

vx_err vx_command_world_restore(vx_call *call) {
    removal *self = vx_call_memory(call, sizeof *self);
    if (!self->done)
        VX_TRY(restore(call, self));
    return answer_removal(call, self, "restored");
}

vx_err vx_command_world_purge(vx_call *call) {
    vx_world_entry *entry;
    VX_TRY(take_set_aside(call, &entry));
    VX_TRY(vx_world_purge(call->commands->worlds, entry));
    const vx_world_record *record = &entry->record;
    vx_call_say(call, "the world %s, number %u, is gone for good; its space is freed over time",
                record->name, record->number);
    return vx_call_answer_when_durable(
        call, json_pack("{ss sI}", "name", record->name, "number", (json_int_t)record->number));
}
