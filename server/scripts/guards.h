/* Guarded actions, which are refused while a mod's script cannot run: those that it has handlers
 * for, and those that its mod.conf names. The first kind is stored in the world, in case the mod
 * fails to load. */
#pragma once

#include "server/assets/mods.h"
#include "server/game/mod_data.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/runtime/script.h"

#define VX_GUARDS_BUCKET "@guards" /* in the mods' data */

/* At start-up, before any script. Forgets the mods that were removed, and fails for one that is
 * still in the mods directory but was not loaded. */
vx_err vx_guards_check_missing(vx_game *game);

/* For each new version of a mod. */
void vx_guards_begin(vx_guard_state *state, vx_game *game, const vx_mod *mod);
/* Clears the error that was reported for the mod. */
void vx_guards_end(vx_guard_state *state, vx_game *game, const char *mod);
/* For a mod that has lost its script on purpose. */
void vx_guards_forget(vx_game *game, const vx_mod *mod);

/* `script` is NULL while the mod is off, here and below. */
unsigned vx_guards_of(const vx_guard_state *state, const vx_script *script);
/* Records whether the handlers of one action failed for one player. `who` is not 0. */
void vx_guards_note(vx_guard_state *state, unsigned action, uint64_t who, bool failed);
/* Once a step: stores what has changed, and reports a guard that refuses everyone. */
void vx_guards_review(vx_guard_state *state, vx_game *game, const char *mod,
                      const vx_script *script);
