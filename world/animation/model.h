/* A model: a tree of parts made of boxes, and the clips that move them. Lengths are in metres from
 * the feet; +y is up, +z is ahead and +x is the model's left. Parsing trusts nothing. */
#pragma once

#include "world/animation/machine.h"

enum {
    VX_MAX_PARTS = 64,
    VX_MAX_MODEL_BOXES = 512,
    VX_MAX_TRACK_KEYS = 256,
    VX_MAX_MODEL_KEYS = 16384,
    VX_MAX_CLIP_EVENTS = 16,
    VX_MAX_CLIP_SECONDS = 60,
    VX_NO_PARENT = UINT8_MAX,
};

typedef struct vx_model_box {
    vx_vec3 min, max; /* in the rest pose */
    uint8_t part;
    uint8_t colour[3]; /* sRGB; tints the texture */
    bool glows;        /* it is drawn at full brightness */
    vx_id texture;     /* or empty */
} vx_model_box;

typedef struct vx_part {
    vx_vec3 pivot;  /* in the rest pose */
    uint8_t parent; /* an earlier part */
} vx_part;

typedef enum vx_track_kind {
    VX_TRACK_ROTATION, /* degrees about z, then x, then y */
    VX_TRACK_TRANSLATION,
    VX_TRACK_SCALE,
    VX_TRACK_KINDS
} vx_track_kind;

typedef struct vx_keyframe {
    float phase; /* 0 to 1 */
    vx_vec3 value;
} vx_keyframe;

/* A run of the model's keys. */
typedef struct vx_track {
    uint16_t first, count;
} vx_track;

typedef struct vx_clip_event {
    uint16_t phase;
    bool footstep;
    vx_name name;
    vx_id sound; /* or empty */
} vx_clip_event;

typedef struct vx_clip {
    float duration; /* s */
    bool loops, smooth;
    VX_ARRAY(vx_clip_event) events; /* earliest first */
    vx_track tracks[VX_MAX_PARTS][VX_TRACK_KINDS];
} vx_clip;

typedef struct vx_model {
    vx_id id;
    vx_id animation; /* the machine that it has to be bound to; empty if it has its own */
    vx_names part_names, clip_names;
    vx_part parts[VX_MAX_PARTS];
    VX_ARRAY(vx_model_box) boxes;
    VX_ARRAY(vx_clip) clips;
    VX_ARRAY(vx_keyframe) keys;
    vx_machine *own_machine;
    const vx_machine *machine;     /* NULL until it is bound */
    uint8_t clip_of[VX_MAX_CLIPS]; /* for each clip that the machine names */
} vx_model;

/* game/MOD/models/NAME.json */
extern const vx_resource_type vx_model_resource;

/* Fails if the model lacks a clip that the machine plays. The machine must outlive the model. */
vx_err vx_model_bind(vx_model *model, const vx_machine *machine);
/* Loads, binds and pins a model with its machine. */
vx_err vx_model_load(vx_resources *resources, const vx_id *id, const vx_model **model);

static inline const vx_clip *vx_model_clip(const vx_model *model, const vx_state *state,
                                           size_t sample) {
    return &model->clips.items[model->clip_of[state->samples[sample].clip]];
}

/* All clips of a state agree on this. */
static inline bool vx_model_loops(const vx_model *model, const vx_state *state) {
    return state->sample_count == 0 || vx_model_clip(model, state, 0)->loops;
}
