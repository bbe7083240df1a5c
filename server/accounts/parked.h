/* What a player has left in other worlds: where they last stood in each, and their belongings in
 * each other group. A thing is either here or in their record, never in both. */
#pragma once

#include "core/array.h"
#include "world/physics/physics.h"
#include "world/storage/world_list.h"

/* Worlds of one group share a player's inventory, mode and components. */
typedef struct vx_group {
    char name[VX_WORLD_NAME_SIZE];
} vx_group;

/* A world without a group is one of its own, which is # and its number. */
vx_group vx_group_of(const vx_world_record *world);
/* Whether it is such a group, and of which world. */
bool vx_group_is_of_one_world(const vx_group *group, uint32_t *world);

static inline bool vx_group_equal(const vx_group *a, const vx_group *b) {
    return strcmp(a->name, b->name) == 0;
}

typedef struct vx_parked_place {
    uint32_t world;
    vx_motion motion;
    vx_vec3 look;
    bool has_respawn;
    vx_pos respawn;
} vx_parked_place;

typedef struct vx_parked_belongings {
    vx_group group;
    bool damaged; /* its record stays as it is, and keeps the player out of the group */
    vx_writer components, belongings; /* as in a player's record */
} vx_parked_belongings;

/* One player's. All zeroes is empty. */
typedef struct vx_parked {
    VX_ARRAY(vx_parked_place) places;
    VX_ARRAY(vx_parked_belongings) belongings;
} vx_parked;

/* Any thread. A damaged place is left out. Free it after a failure too. */
vx_err vx_parked_read(vx_store *store, uint32_t player, vx_parked *parked);
/* Adds one record of the table. It fails for one that cannot be read, even if that is added. */
vx_err vx_parked_add_record(vx_parked *parked, const vx_record *record);
void vx_parked_free(vx_parked *parked);

/* NULL if there is none. Good until the next change. */
const vx_parked_place *vx_parked_place_in(const vx_parked *parked, uint32_t world);
vx_parked_belongings *vx_parked_belongings_in(const vx_parked *parked, const vx_group *group);

/* The rest change both the memory and the store. */
void vx_parked_put_place(vx_store *store, uint32_t player, vx_parked *parked,
                         const vx_parked_place *place);
void vx_parked_delete_place(vx_store *store, uint32_t player, vx_parked *parked, uint32_t world);
/* Takes over the writers. Nothing may be parked for that group. */
void vx_parked_put_belongings(vx_store *store, uint32_t player, vx_parked *parked,
                              vx_parked_belongings belongings);
/* Hands over the writers, which are empty if nothing was parked. */
vx_parked_belongings vx_parked_take_belongings(vx_store *store, uint32_t player, vx_parked *parked,
                                               const vx_group *group);
