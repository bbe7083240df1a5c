/* Where a body can get to from a place, in one move. Places lie on a lattice of 1 m. Plain walking
 * is worked out from the blocks. All else is tried with the real physics: so falls, climbs, jumps
 * and turns onto another side come out right in any field. */
#pragma once

#include "world/physics/physics.h"

enum { VX_MOVES_FROM_A_PLACE = 18 };

typedef struct vx_mover {
    vx_world *world;
    vx_physique physique;
    float speed;          /* m/s, at most the walking speed */
    int32_t work;         /* goes down by one for each stride and each step that is tried */
    vx_surroundings near; /* clear `known` whenever the world may have changed */
} vx_mover;

typedef enum vx_move_kind {
    VX_MOVE_STRAIGHT, /* a walk or a flight to its end */
    VX_MOVE_TRIED,    /* it heads for its aim, and physics brings it to its end */
    VX_MOVE_JUMP,     /* the same, with a jump from rest */
} vx_move_kind;

typedef struct vx_move {
    vx_motion end; /* at rest */
    vx_vec3 aim;   /* m from the end */
    vx_move_kind kind;
} vx_move;

/* Names the nearest point of the lattice. */
vx_ivec3 vx_place_of(const vx_physique *physique, const vx_motion *motion);
/* Moves it to that point, if nothing is in the way. */
void vx_move_onto_lattice(vx_mover *mover, vx_motion *motion);
/* A straight move by `metres`, which may end off the lattice. False if it cannot be made. */
bool vx_move_by(vx_mover *mover, const vx_motion *from, vx_vec3 metres, vx_move *move);
/* Returns how many there are. */
size_t vx_moves_from(vx_mover *mover, const vx_motion *from, vx_move moves[VX_MOVES_FROM_A_PLACE]);

/* What of `offset` the body can steer along: for a walker, the part across its up side. */
vx_vec3 vx_move_steerable(const vx_physique *physique, const vx_motion *motion, vx_vec3 offset);
/* Heads for a point, and slows down so as to stop there. */
vx_intent vx_move_toward(const vx_physique *physique, const vx_motion *motion, float speed,
                         vx_vec3 offset);
