#include "client/sky.h"

#include "client/state.h"

void vx_client_follow_sky(vx_client *client) {
    const vx_sky sky = vx_sky_at(&client->sky, client->now_ms);
    client->world->ambient = vx_sky_level(&sky);
    client->sky_fades = vx_sky_fade_left(&client->sky, client->now_ms) > 0;
}

vx_err vx_client_on_sky(vx_client *client, const vx_packet *packet) {
    const vx_sky_packet *sent = &packet->sky;
    const vx_sky sky = {sent->light, sent->zenith, sent->horizon, sent->stars, sent->sun};
    if (!vx_sky_valid(&sky))
        return vx_fail(VX_ERR_INVALID, "its light, stars or sun is outside the limits");
    const bool is_news = !vx_sky_equal(&sky, &client->sky.to);
    vx_sky_fade_to(&client->sky, &sky, client->now_ms, sent->fade_ms);
    vx_client_follow_sky(client);
    if (is_news)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_SKY});
    return VX_OK;
}

static vx_client_sky describe(const vx_client *client, vx_sky sky) {
    return (vx_client_sky){.light = sky.light,
                           .zenith = sky.zenith,
                           .horizon = sky.horizon,
                           .stars = sky.stars,
                           .sun = {sky.sun.x, sky.sun.y, sky.sun.z},
                           .fade_ms = (uint32_t)vx_sky_fade_left(&client->sky, client->now_ms)};
}

vx_client_sky vx_client_get_sky(const vx_client *client) {
    return describe(client, vx_sky_at(&client->sky, client->now_ms));
}

vx_client_sky vx_client_get_final_sky(const vx_client *client) {
    return describe(client, client->sky.to);
}
