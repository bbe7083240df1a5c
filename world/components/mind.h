/* What a creature is like, and what it has in mind. Both are parts of its controller. */
#pragma once

#include "core/id.h"
#include "world/level/actor.h"

enum {
    VX_THINK_STEPS = 8, /* a creature decides once in this many steps; creatures take turns */
    VX_MAX_SIGHT = 128, /* m */
};

typedef struct vx_creature_traits {
    bool looks_around, pathfinding;
    float sight, halt, flee;                     /* m, from feet to feet */
    float field_of_view;                         /* degrees, around its up side */
    float view_cosine;                           /* of half that */
    float memory, rest;                          /* s */
    float wander_speed, chase_speed, flee_speed; /* m/s */
    float attack_damage, attack_range, attack_seconds, attack_knock_back;
    vx_id idle_sound, alert_sound;
} vx_creature_traits;

typedef enum vx_ai_state {
    VX_AI_IDLE,
    VX_AI_WANDER,
    VX_AI_CHASE,
    VX_AI_HALT,
    VX_AI_FLEE,
    VX_AI_TRAVEL, /* on an errand */
} vx_ai_state;

/* Following the side of an obstacle, in the plane of two sides. */
typedef struct vx_detour {
    uint8_t ahead, aside;  /* vx_sides: where the obstacle was, and the way chosen round it */
    uint8_t eighths;       /* of a turn from `ahead` toward `aside`: the present heading */
    uint8_t thoughts_left; /* 0 when there is no detour */
} vx_detour;

/* Not saved: a creature that returns looks around afresh. All zeroes is a new one. */
typedef struct vx_mind {
    uint8_t turn;   /* the step, of each VX_THINK_STEPS, in which it thinks */
    bool turning;   /* the actor's look has not reached `facing` */
    bool awake;     /* it has thought since it was last switched on */
    uint8_t state;  /* a vx_ai_state */
    vx_vec3 facing; /* length 1 */
    vx_detour detour;
    uint32_t thoughts; /* counts them; the next four are such counts */
    uint32_t state_ends, seen_at, next_call, next_attack;
    bool in_sight;    /* the target, at the last look */
    bool player_near; /* somebody was within range at the last look, seen or not */
    uint8_t warps;    /* the actor's, when `home` was set */
    vx_actor_ref target;
    vx_pos last_seen, home;
} vx_mind;

/* Turns the actor's look by one step's worth toward `facing`, of length 1. True once it is there.
 */
static inline bool vx_swivel(vx_actor *actor, vx_vec3 facing) {
    const float rate = 0.3f; /* radians */
    float alignment = vx_v3_dot(actor->look, facing);
    if (alignment > 1 - rate * rate / 2) {
        actor->look = facing;
        return true;
    }
    vx_vec3 across = vx_v3_sub(facing, vx_v3_scale(actor->look, alignment));
    if (alignment < -0.99f)
        across = vx_v3_cross(vx_i3_to_v3(vx_side_normal((vx_side)actor->motion.up)), actor->look);
    actor->look = vx_v3_unit(vx_v3_add(actor->look, vx_v3_scale(vx_v3_unit(across), rate)));
    return false;
}
