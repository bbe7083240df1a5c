/* Files actors by cubes of chunks. */
#pragma once

#include "world/level/actor.h"

typedef struct vx_actor_grid {
    int bits;  /* a cell is 2^bits chunks a side */
    int which; /* its entry in each actor's grid_index */
    vx_map cells;
    VX_ARRAY(vx_actor_list *) spare;
} vx_actor_grid;

/* These file the actor under actor->chunk. */
void vx_actor_grid_add(vx_actor_grid *grid, vx_actor *actor);
void vx_actor_grid_remove(vx_actor_grid *grid, const vx_actor *actor);
/* Appends the living actors whose feet are within `radius` metres. */
void vx_actor_grid_search(const vx_actor_grid *grid, vx_pos centre, float radius,
                          vx_actor_list *found);
void vx_actor_grid_free(vx_actor_grid *grid);
