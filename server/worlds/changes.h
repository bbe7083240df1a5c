/* Changes to a world that take effect at once, and are whole in the next commit. Mods' code may run
 * meanwhile, and may call them. Each takes a world that is ready, unless it says otherwise. */
#pragma once

#include "server/worlds/worlds.h"

/* Only the members that are marked as given apply. All zeroes changes nothing. */
typedef struct vx_world_options {
    bool has_group, has_mode, has_locked, has_spawn_radius, has_spawn;
    char group[VX_WORLD_NAME_SIZE]; /* empty is a group of its own */
    uint8_t mode;                   /* these three are as in a vx_world_record */
    bool locked;
    int32_t spawn_radius;
    vx_pos spawn;
} vx_world_options;

enum { VX_MAX_SPAWN_RADIUS = 100000 };

/* Checks them, and sets all but the spawn. After a failure the record is unchanged. */
vx_err vx_world_options_apply(const vx_world_options *options, vx_world_record *record);
void vx_world_set_spawn(vx_game *game, vx_pos spawn);
/* Those who are there follow. A spawn needs the world loaded: until it is, this asks for that, and
 * is VX_ERR_NOT_LOADED with nothing changed. */
vx_err vx_world_configure(vx_worlds *worlds, vx_world_entry *entry,
                          const vx_world_options *options);

/* vx_seed_of(), in a way that a replay repeats. NULL or no text is random. */
uint64_t vx_world_seed(const vx_worlds *worlds, const char *text);
/* Fails unless the mods can generate the record's terrain. Appends its recipe. */
vx_err vx_world_recipe(const vx_worlds *worlds, const vx_world_record *record, vx_writer *recipe);
vx_err vx_world_check_terrain(const vx_worlds *worlds, const vx_world_record *record);

/* Sets it aside for an empty successor with the same name and options, to which its players go. A
 * NULL terrain or seed stays as it is. Not for a temporary world. */
vx_err vx_world_reset(vx_worlds *worlds, vx_world_entry *entry, const vx_id *terrain,
                      const uint64_t *seed, vx_world_entry **successor);
/* Sets it aside, or purges it if it is temporary. Its players are sent away. Not for the main one.
 */
vx_err vx_world_delete(vx_worlds *worlds, vx_world_entry *entry);
/* After either of those: whether its players have gone, and it is no longer the main one. */
bool vx_world_is_vacated(const vx_worlds *worlds, uint32_t number);
vx_err vx_world_rename(vx_worlds *worlds, vx_world_entry *entry, const char *name);

/* For one that is set aside. With `replaces`, a world that has the name is set aside in turn. It is
 * VX_ERR_NOT_LOADED, with nothing changed, until the world has finished closing. */
vx_err vx_world_restore(vx_worlds *worlds, vx_world_entry *entry, const char *name, bool replaces);
/* Likewise. Its data is deleted in the background, and then the entry. */
vx_err vx_world_purge(vx_worlds *worlds, vx_world_entry *entry);
