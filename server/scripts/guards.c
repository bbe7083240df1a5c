#include "server/scripts/guards.h"

#include <stdio.h>

#include "core/file.h"
#include "core/log.h"
#include "server/assets/manifest.h"
#include "server/scripts/handlers.h"
#include "world/storage/problems.h"

/* The records are mod data, under a name that no mod can have. The key is the mod's name, and the
 * value its actions, a slash, and the name of its folder or zip. */
#define BUCKET VX_GUARDS_BUCKET

enum {
    ALL_ACTIONS = (1U << VX_GUARD_COUNT) - 1,
    WORDS_SIZE = VX_GUARD_COUNT * 16,
    /* Handlers that fail on and off must not fill the log with reports. */
    MIN_REPORT_STEPS = 10000 / VX_STEP_MS,
};

static const char *words_of(unsigned actions, char words[WORDS_SIZE]) {
    size_t length = 0;
    words[0] = '\0';
    for (vx_guard guard = 0; guard < VX_GUARD_COUNT; guard++)
        if (actions >> guard & 1U)
            length += (size_t)snprintf(words + length, WORDS_SIZE - length, "%s%s",
                                       length ? ", " : "", vx_guard_words[guard]);
    return words;
}

/* ---- In the world ---- */

static vx_data_bucket *bucket_of(vx_game *game) {
    return vx_mod_data_bucket(&game->common->mod_data, BUCKET);
}

static void put(vx_game *game, const char *mod, const char *value) {
    const vx_data_place place = {vx_game_store(game), bucket_of(game), .mod = BUCKET,
                                 .max_bytes = SIZE_MAX};
    VX_ASSERT(vx_mod_data_put(&place, mod, value) == VX_OK);
}

static void store(vx_game *game, const vx_mod *mod, unsigned actions) {
    char words[WORDS_SIZE];
    char *value =
        vx_format("%s%s", words_of(actions, words), mod->path ? strrchr(mod->path, '/') : "/");
    put(game, mod->name, actions ? value : NULL);
    free(value);
}

/* A record that cannot be read may have named any action. */
static unsigned actions_in(const vx_data_entry *entry) {
    const char *slash = entry->value ? strchr(entry->value, '/') : NULL;
    if (!slash)
        return ALL_ACTIONS;
    unsigned actions = 0;
    char *words = vx_format("%.*s", (int)(slash - entry->value), entry->value);
    const vx_err err = vx_guards_parse(words, &actions);
    free(words);
    return err ? ALL_ACTIONS : actions;
}

static vx_err check_removed(const vx_assets *assets, const vx_data_entry *entry) {
    const char *slash = entry->value ? strrchr(entry->value, '/') : NULL;
    char *path = vx_format("%s/%s", assets->dirs->mods, slash ? slash + 1 : entry->key);
    bool is_other_mod = false;
    VX_EACH (mod, &assets->mods.all)
        is_other_mod |= mod->path && strcmp(mod->path, path) == 0;
    char words[WORDS_SIZE];
    vx_err err = VX_OK;
    if (!is_other_mod && vx_file_exists(path))
        err = vx_fail(VX_ERR_USAGE,
                      "mod %s guards %s, but %s has lost its " VX_MANIFEST
                      "; put that back, or take the mod out of the mods directory",
                      entry->key, words_of(actions_in(entry), words), path);
    free(path);
    return err;
}

vx_err vx_guards_check_missing(vx_game *game) {
    VX_ARRAY(char *) removed = {0};
    vx_err err = VX_OK;
    const vx_text_index *entries = &bucket_of(game)->entries;
    vx_text_cursor cursor = vx_text_index_seek(entries, "");
    for (const vx_data_entry *entry; !err && (entry = vx_text_index_next(entries, &cursor));) {
        if (vx_mods_find(&game->assets->mods, entry->key))
            continue;
        err = check_removed(game->assets, entry);
        vx_array_push(&removed, vx_copy_string(entry->key));
    }
    VX_EACH (name, &removed) {
        if (!err) {
            vx_log_warning("mod %s is gone, so it guards nothing any more", *name);
            put(game, *name, NULL);
        }
        free(*name);
    }
    vx_array_free(&removed);
    return err;
}

void vx_guards_forget(vx_game *game, const vx_mod *mod) {
    store(game, mod, 0);
}

/* ---- One mod ---- */

static vx_problems *problems_of(const vx_game *game) {
    return vx_store_problems(vx_game_store(game));
}

void vx_guards_begin(vx_guard_state *state, vx_game *game, const vx_mod *mod) {
    vx_guards_end(state, game, mod->name);
    const vx_data_entry *entry = vx_text_index_get(&bucket_of(game)->entries, mod->name);
    *state = (vx_guard_state){.handled = entry ? actions_in(entry) & ~mod->unguarded : 0,
                              .declared = mod->guards,
                              .unguarded = mod->unguarded};
    store(game, mod, state->handled); /* its folder or its mod.conf may have changed */
}

void vx_guards_end(vx_guard_state *state, vx_game *game, const char *mod) {
    if (state->reported)
        vx_problems_clear(problems_of(game), VX_PROBLEM_GUARD, mod);
    state->reported = 0;
}

/* Only a version that has started well can show that a handler is gone. */
static unsigned handled_now(const vx_guard_state *state, const vx_script *script) {
    if (!script)
        return state->handled;
    const bool works =
        script->state == VX_SCRIPT_RUNNING && vx_handlers_start_state(script) == VX_START_DONE;
    return (vx_handlers_guards(script) & ~state->unguarded) | (works ? 0 : state->handled);
}

unsigned vx_guards_of(const vx_guard_state *state, const vx_script *script) {
    return handled_now(state, script) | state->declared;
}

/* What fails for one player alone may be that player's doing. But with logins failing from the
 * first, there may never be a second. */
void vx_guards_note(vx_guard_state *state, unsigned action, uint64_t who, bool failed) {
    uint64_t *before = &state->failed_for[__builtin_ctz(action)];
    if (!failed) {
        state->passed |= action;
        state->failing &= ~action;
    } else if ((*before && *before != who) || (action & ~state->passed & 1U << VX_GUARD_LOGIN)) {
        state->failing |= action;
    }
    *before = failed ? who : 0;
}

static void report(vx_guard_state *state, vx_game *game, const char *mod, unsigned actions,
                   const char *cause) {
    if (actions == state->reported && cause == state->reported_cause)
        return;
    char words[WORDS_SIZE];
    char *message = vx_format("mod %s %s, so players are refused what it guards: %s", mod, cause,
                              words_of(actions, words));
    vx_problems_set(problems_of(game), VX_PROBLEM_GUARD, mod, message);
    free(message);
    state->reported = actions;
    state->reported_cause = cause;
    state->reported_at = vx_game_tick(game);
}

void vx_guards_review(vx_guard_state *state, vx_game *game, const char *mod,
                      const vx_script *script) {
    const unsigned handled = handled_now(state, script), guarded = handled | state->declared;
    if (handled != state->handled)
        store(game, vx_mods_find(&game->assets->mods, mod), state->handled = handled);
    state->failing &= handled;
    const bool settled =
        !state->reported || vx_game_tick(game) - state->reported_at >= MIN_REPORT_STEPS;
    if (guarded && !script)
        report(state, game, mod, guarded, "is switched off");
    else if (guarded && vx_handlers_start_state(script) == VX_START_FAILED)
        report(state, game, mod, guarded, "failed to start");
    else if (settled && state->failing)
        report(state, game, mod, state->failing, "has handlers that keep failing");
    else if (settled)
        vx_guards_end(state, game, mod);
}
