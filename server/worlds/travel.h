/* Moves players between worlds. A player plays on while their place in the other world loads. The
 * move itself is within one step, and so within one commit. If it fails, they stay where they are.
 */
#pragma once

#include "server/worlds/worlds.h"

enum { VX_TRAVEL_DEADLINE_STEPS = 30000 / VX_STEP_MS };

/* All zeroes is where the player last stood there, or else the spawn. */
typedef struct vx_destination {
    enum { VX_TO_LAST_PLACE, VX_TO_SPAWN, VX_TO_POSITION } kind;
    vx_pos position; /* or the nearest footing; without any, the spawn */
    vx_vec3 look;    /* zero leaves it to the world */
} vx_destination;

typedef struct vx_journey vx_journey;

/* Asks the mods, and sets out. It replaces a journey that is under way. `journey` may be NULL;
 * otherwise release what it gets. */
vx_err vx_travel_begin(vx_worlds *worlds, vx_avatar *avatar, vx_world_entry *to,
                       const vx_destination *destination, vx_journey **journey);
/* VX_ERR_NOT_LOADED while it is under way, and then how it ended. */
vx_err vx_journey_outcome(const vx_journey *journey);
/* The journey goes on. Accepts NULL, and may come after the worlds are gone. */
void vx_journey_release(vx_journey *journey);
bool vx_is_travelling(const vx_worlds *worlds, const vx_avatar *avatar);

/* Where a player who logs in belongs: the world where they left, or if that is gone or cannot be
 * loaded, the one that they would be sent to from there. NULL asks for another call later. */
vx_game *vx_travel_world_at_login(vx_worlds *worlds, const vx_player *record);
/* The same if every world can be loaded. It loads none. */
const vx_world_record *vx_travel_expected_world(vx_worlds *worlds, const vx_player *record);

/* Once a step, with the input. It also sends away those whose world is closing, and has those enter
 * again whose world has changed its group. */
void vx_travel_step(vx_worlds *worlds);
/* Ends every journey. */
void vx_travel_stop(vx_worlds *worlds);
