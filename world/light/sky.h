/* A world's ambient light and the look of its sky. The server and its clients share this. */
#pragma once

#include "core/buffer.h"
#include "core/json.h"

enum { VX_MAX_SKY_FADE_SECONDS = 86400 };

#define VX_SKY_KEYS "light", "zenith", "horizon", "stars", "sun"

/* All zeroes is black and empty. */
typedef struct vx_sky {
    float light;              /* the ambient level, which is whole except during a fade */
    uint32_t zenith, horizon; /* 0xRRGGBB */
    float stars;              /* 0 to 1 */
    vx_vec3 sun;              /* toward it; length 1, less during a fade, and 0 for none */
} vx_sky;

/* The times are in any one unit. All zeroes is a black sky that stays. */
typedef struct vx_sky_fade {
    vx_sky from, to;
    uint64_t start, length;
} vx_sky_fade;

vx_sky vx_sky_at(const vx_sky_fade *fade, uint64_t now);
/* The time until the fade ends, or 0. */
uint64_t vx_sky_fade_left(const vx_sky_fade *fade, uint64_t now);
/* Starts from the sky as it is now, even in the middle of another fade. */
void vx_sky_fade_to(vx_sky_fade *fade, const vx_sky *to, uint64_t now, uint64_t length);

static inline uint8_t vx_sky_level(const vx_sky *sky) {
    return (uint8_t)(sky->light + 0.5f);
}

bool vx_sky_equal(const vx_sky *a, const vx_sky *b);
/* Whether every member is within its range. */
bool vx_sky_valid(const vx_sky *sky);
/* Gives `sky` each member of `after` that differs from `before`. */
void vx_sky_take_changes(vx_sky *sky, const vx_sky *before, const vx_sky *after);

/* Changes the members that the object names. NULL names none. */
vx_err vx_sky_read_json(const vx_json *object, vx_sky *sky);
void vx_sky_write(vx_writer *writer, const vx_sky *sky);
vx_sky vx_sky_read(vx_reader *reader);
