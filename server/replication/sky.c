#include "server/replication/sky.h"

#include "server/game/environment.h"
#include "server/game/game.h"

static void send_sky(vx_viewer *viewer, vx_sky sky, uint64_t steps) {
    vx_write_sky(vx_viewer_outbox(viewer),
                 &(vx_sky_packet){(uint32_t)(steps * VX_STEP_MS), sky.light, sky.zenith,
                                  sky.horizon, sky.stars, sky.sun});
}

void vx_sky_send(vx_viewer *viewer, const vx_game *game) {
    const vx_game_environment *environment = &game->environment;
    if (viewer->sky_sent == environment->revision)
        return;
    const uint64_t left = vx_sky_fade_left(&environment->sky, vx_game_tick(game));
    /* The client has not got this fade's start if it is new here, or has missed a change. */
    if (left && (!viewer->sky_sent || viewer->sky_sent + 1 != environment->revision))
        send_sky(viewer, vx_game_sky(game), 0);
    send_sky(viewer, environment->sky.to, left);
    viewer->sky_sent = environment->revision;
}
