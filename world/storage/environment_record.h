/* The record of a world's sky and uniform field. */
#pragma once

#include "world/terrain/environment.h"

#define VX_ENVIRONMENT_KEY vx_text_bytes("environment") /* in the table `meta` */

/* `terrain` is what its file last said, and `sky` what has been made of that, in ticks. */
void vx_environment_record_encode(vx_writer *out, const vx_environment *terrain,
                                  const vx_sky_fade *sky);
vx_err vx_environment_record_decode(vx_bytes value, vx_environment *terrain, vx_sky_fade *sky);

static inline vx_err vx_environment_record_check(vx_bytes value) {
    return vx_environment_record_decode(value, &(vx_environment){0}, &(vx_sky_fade){0});
}
