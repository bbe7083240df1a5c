/* What the members of a swarm do. */
#pragma once

#include "bot/walker.h"
#include "core/error.h"

struct vx_swarm_member;

/* What all members know. */
typedef struct vx_swarm_shared {
    bool has_meeting_point;
    double meeting_point[3]; /* where the first to arrive stood */
    /* Optional. It runs before each step of each member. */
    void (*watch)(void *user, const struct vx_swarm_member *member, const vx_client_player *player);
    void *user;
} vx_swarm_shared;

typedef struct vx_swarm_member {
    vx_client *client;
    vx_swarm_shared *crowd;
    const struct vx_scenario *scenario;
    vx_walker walker;
    uint64_t steps;
    uint64_t transfers;           /* when it last set out */
    uint64_t snapshots, heard_ms; /* how many it has had, and since when */
    double home[3];
    uint32_t request;  /* its latest edit */
    int32_t block[3];  /* where that was */
    bool placed;       /* whether it was a placement */
    vx_vec3 bearing;   /* of an explorer */
    unsigned climbing; /* steps for which an explorer goes on with its tower */
    unsigned edit_phase;
} vx_swarm_member;

typedef struct vx_scenario {
    const char *name;
    vx_controls (*steer)(vx_swarm_member *member, const vx_client_player *player);
    bool edits; /* a swarm that got no edit accepted has failed */
} vx_scenario;

extern const vx_scenario vx_roam_scenario, vx_build_scenario, vx_explore_scenario,
    vx_gather_scenario, vx_items_scenario;

vx_err vx_scenario_find(const char *name, const vx_scenario **scenario);
/* The `on_step` of a member's client; `user` is the member. */
void vx_member_step(void *user, vx_client *client);
