/* Steers a body along a path, one step at a time. */
#pragma once

#include "world/ai/path/search.h"

typedef struct vx_follower {
    uint32_t next;    /* the waypoint that it is heading for */
    uint32_t stalled; /* steps since it last got nearer to that */
    float nearest;    /* m */
    bool jumped;
} vx_follower;

vx_follower vx_follower_start(const vx_path *path, const vx_motion *motion);
/* Sets the intent for the next step. False once the path has ended, or the body has lost it. */
bool vx_follow(vx_follower *follower, const vx_path *path, const vx_physique *physique,
               const vx_motion *motion, float speed, vx_intent *intent);
