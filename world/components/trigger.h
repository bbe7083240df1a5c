/* A trigger volume: a box around its actor that notices other actors. It tells
 * level->trigger_listener of each that enters or leaves. */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"

enum {
    VX_MAX_TRIGGER_SIZE = 256, /* m */
    VX_MAX_TRIGGER_CLASSES = 8,
    VX_MAX_TRIGGER_OCCUPANTS = 1024, /* further ones are noticed when there is room */
};

typedef struct vx_trigger {
    vx_vec3 size;
    char classes[VX_VALUE_TEXT_SIZE];
    vx_id sound;
    float damage;
    int32_t occupants;

    vx_key class_keys[VX_MAX_TRIGGER_CLASSES];
    size_t class_count;
    struct vx_occupancy *occupancy; /* from attachment on */
} vx_trigger;

extern const vx_component_type vx_trigger_type;
