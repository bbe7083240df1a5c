/* A small world for tests of fields and physics. */
#pragma once

#include "support/test.h"

#include "core/random.h"
#include "world/field/emitters.h"
#include "world/physics/physics.h"

typedef struct scene {
    vx_block_types *types;
    vx_world *world;
    vx_fields *fields;
    vx_ivec3 origin; /* the block from which the functions below count */
    vx_block stone, slab, stair, mist;
} scene;

/* Air in the chunks from -radius to radius - 1 around `chunk`, with no emitters anywhere near. */
scene scene_create(vx_ivec3 chunk, int radius);
void scene_destroy(scene *s);
/* A new type that gives out a field and stops nothing. */
vx_block scene_emitter(const scene *s, vx_emission emission);
/* Edits the blocks from `min` to `max` inclusive, and lets the fields follow. */
void scene_fill(const scene *s, vx_ivec3 min, vx_ivec3 max, vx_block block);
void scene_set(const scene *s, vx_ivec3 at, vx_block block);
/* Adds the same acceleration everywhere, with an emitter at `at`. */
void scene_pull(const scene *s, vx_ivec3 at, vx_vec3 acceleration);
vx_pos scene_pos(const scene *s, vx_vec3 metres);
vx_vec3 scene_field(const scene *s, vx_vec3 metres);

vx_vec3 random_vector(vx_random *random, float extent);
vx_ivec3 random_block(vx_random *random, int extent);

#define assert_near(actual, expected, tolerance) assert_float_equal(actual, expected, tolerance)
#define assert_vector_near(actual, expected, tolerance) \
    assert_float_equal(vx_v3_length(vx_v3_sub(actual, expected)), 0, tolerance)
