/* The ground at single blocks, exactly as their chunks have it, without generating those. Private
 * to the terrain. */
#pragma once

#include "world/terrain/kernel.h"

/* One column of lattice cells through a chunk, sampled when it is first asked about. */
typedef struct vx_column {
    vx_ivec3 key;  /* its lowest block */
    int axis;      /* -1 while it is unset */
    bool complete; /* or else it has only solidity */
    vx_lattice lattice;
} vx_column;

/* For one thread, working in and round one chunk. */
typedef struct vx_sampler {
    const vx_recipe *recipe;
    vx_site site; /* of that chunk, with its whole cell in focus */
    vx_ivec3 cell;
    bool sampled;
    vx_lattice lattice;
    vx_site other; /* of the latest other chunk */
    vx_ivec3 other_cell;
    bool has_other;
    vx_column columns[2]; /* by the parity of the chunk along the column */
} vx_sampler;

void vx_sampler_init(vx_sampler *sampler, const vx_recipe *recipe, vx_ivec3 chunk);
/* Samples all of its own chunk, which then answers for that. */
const vx_lattice *vx_sampler_sample_chunk(vx_sampler *sampler);
/* All that the chunk's cell lists. They are good until the next call of any kind. */
const vx_planetoids *vx_sampler_planetoids(vx_sampler *sampler, vx_ivec3 chunk);

/* In these, `axis` is the one along which the next questions will probably lie. */

int vx_sampler_solidity(vx_sampler *sampler, vx_ivec3 block, int axis);

/* A bit for each of the 16 blocks of a chunk along the axis, by their solidity. */
typedef struct vx_column_scan {
    unsigned within, over;
} vx_column_scan;

/* Of the column through `block`, for the range from `low` to `high`. */
vx_column_scan vx_sampler_scan(vx_sampler *sampler, vx_ivec3 block, int axis, int low, int high);
bool vx_sampler_in_cave(vx_sampler *sampler, vx_ivec3 block, int axis);

typedef struct vx_sample {
    vx_levels levels; /* each min equals its max */
    uint16_t type;    /* before structures, cores and fixtures */
} vx_sample;

vx_sample vx_sampler_at(vx_sampler *sampler, vx_ivec3 block, int axis);
