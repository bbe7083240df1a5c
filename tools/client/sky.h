/* The ambient light and the sky of the player's world. A part of the client library. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct vx_client_sky {
    float light;              /* 0 to 15; it is whole except during a fade */
    uint32_t zenith, horizon; /* 0xRRGGBB */
    float stars;              /* 0 to 1 */
    float sun[3];             /* toward it; the length is up to 1, and 0 for none */
    uint32_t fade_ms;         /* until it stops changing */
} vx_client_sky;

/* As of the latest update. It is all 0 with a server that tells of no sky. */
vx_client_sky vx_client_get_sky(const vx_client *client);
/* What it will be once the fade has ended. VX_EVENT_SKY tells when this changes. */
vx_client_sky vx_client_get_final_sky(const vx_client *client);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
