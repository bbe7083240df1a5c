/* Where the planetoids are. A major planetoid stands near each node of a grid. On some of the
 * grid's edges a smaller one, a link, sits a jump away from the majors at both ends. Private to the
 * terrain. */
#pragma once

#include "core/random.h"
#include "world/terrain/recipe.h"

/* Keeps the random numbers of different purposes apart. Waves take the values from the last up. */
enum {
    VX_SALT_MAJOR,
    VX_SALT_LINK,
    VX_SALT_CHOICE = VX_SALT_LINK + 3,
    VX_SALT_SPAWN,
    VX_SALT_NOISE
};

/* Whole numbers only, so it is as good at the world's edge as at the origin. */
static inline uint64_t vx_terrain_hash(const vx_recipe *recipe, unsigned salt, vx_ivec3 at) {
    vx_key key = vx_key_ivec3(at);
    return vx_mix64(
        vx_mix64(recipe->seed + (key.high | (uint64_t)salt << 32) * 0x9e3779b97f4a7c15u) + key.low);
}

typedef struct vx_planetoid {
    vx_ivec3 centre;
    int32_t radius;
    uint16_t core;
    bool open;        /* its caves break the surface */
    bool home;        /* holds the world's spawn, and keeps the terrain's base climate */
    vx_random traits; /* for its roughness and climate */
    vx_ivec3 node;    /* that it stands at, or that its edge leaves */
    int edge;         /* the axis of that edge, or -1 for a major */
} vx_planetoid;

enum { VX_MAX_CELL_PLANETOIDS = 8 + 12 };

typedef struct vx_planetoids {
    size_t count;
    vx_planetoid items[VX_MAX_CELL_PLANETOIDS];
} vx_planetoids;

/* The cell of the grid that holds a chunk. */
vx_ivec3 vx_cell_of_chunk(const vx_recipe *recipe, vx_ivec3 chunk);
/* Whether every block from `low` to `high` is in a cell that lists the planetoid. */
bool vx_planetoid_is_seen(const vx_recipe *recipe, const vx_planetoid *planetoid, vx_ivec3 low,
                          vx_ivec3 high);
/* Those at the cell's corners and on its edges: all that can reach into it. */
void vx_cell_planetoids(const vx_recipe *recipe, vx_ivec3 cell, vx_planetoids *planetoids);
/* A node's major, then the links that leave it along +x, +y and +z, where they exist. */
void vx_node_planetoids(const vx_recipe *recipe, vx_ivec3 node, vx_planetoids *planetoids);
