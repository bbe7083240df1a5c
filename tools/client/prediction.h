/* The player's movement ahead of the server: the steps that it has not confirmed, and the changes
 * to the world that fall among them. It knows no network and no clock. */
#pragma once

#include "proto/packets.h"
#include "world/physics/physics.h"

enum {
    VX_PREDICTED_STEPS = 128,
    VX_MAX_TIMED_CHANGES = 256, /* past this the oldest counts as having always been there */
};

typedef struct vx_predicted_step {
    vx_input_packet input;
    vx_motion after;
    bool blind; /* it or an earlier step could not be predicted, so `after` is only a guess */
} vx_predicted_step;

typedef enum vx_change_kind {
    VX_CHANGE_BLOCK,
    VX_CHANGE_VOXELS,
    VX_CHANGE_FIELD,
} vx_change_kind;

/* It holds the value that is not in force, so making it and undoing it are the same swap. */
typedef struct vx_timed_change {
    vx_change_kind kind;
    uint64_t after_step;
    vx_ivec3 at; /* a block's coordinates, or a chunk's index */
    union {
        vx_block block;
        vx_voxels voxels;
        struct vx_field_cell *field;
    };
} vx_timed_change;

typedef struct vx_timed_physique {
    uint64_t after_step;
    vx_physique physique;
    vx_vec3 knock_back; /* added once, before the next step */
} vx_timed_physique;

typedef struct vx_prediction {
    vx_world *world; /* not owned */
    bool enabled;
    bool placed; /* the server has sent a state */
    bool held;
    bool outdated; /* the unconfirmed steps need taking again */
    uint8_t warps;
    vx_physique physique;                  /* until the first of `physiques` */
    VX_ARRAY(vx_timed_physique) physiques; /* by rising step, which may be ahead of `step` */
    uint64_t step, confirmed_step;
    vx_motion confirmed;
    VX_ARRAY(vx_timed_change) changes;
    vx_surroundings near;
    vx_predicted_step steps[VX_PREDICTED_STEPS]; /* by number */
} vx_prediction;

/* For one that is all zeroes. It takes charge of the world's list of what is touched. */
void vx_prediction_start(vx_prediction *prediction, vx_world *world);
/* Like vx_field_at(), and cheaper near the player. */
bool vx_prediction_field_at(const vx_prediction *prediction, vx_pos pos, vx_vec3 *acceleration);
/* The one that holds for that step. */
const vx_physique *vx_prediction_physique(const vx_prediction *prediction, uint64_t step);
/* The state after `step`. */
const vx_motion *vx_prediction_motion(const vx_prediction *prediction);
/* Whether that state is a real prediction. */
bool vx_prediction_sighted(const vx_prediction *prediction);
/* The record of a step after `confirmed_step` and up to `step`. */
const vx_predicted_step *vx_prediction_record(const vx_prediction *prediction, uint64_t step);

/* Takes the next step; `input.step` is filled in. At most VX_PREDICTED_STEPS - 1 may be
 * unconfirmed. */
void vx_prediction_step(vx_prediction *prediction, vx_input_packet input);
/* Makes the change, and owns what it points to. */
void vx_prediction_change(vx_prediction *prediction, vx_timed_change change);
/* It cancels those planned for that step or a later one. */
void vx_prediction_plan_physique(vx_prediction *prediction, vx_timed_physique plan);
/* Call it when a chunk is dropped, so that its past is not applied to a later copy. */
void vx_prediction_forget_chunk(vx_prediction *prediction, vx_ivec3 chunk);
/* Takes the server's state after a step from `confirmed_step` up to `step`. */
void vx_prediction_confirm(vx_prediction *prediction, uint64_t step, const vx_motion *motion);
/* Takes the unconfirmed steps again if they are outdated, each in the world as it was then. */
void vx_prediction_replay(vx_prediction *prediction);
void vx_prediction_free(vx_prediction *prediction);
