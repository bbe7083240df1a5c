#include "bot/sky_steps.h"

#include "client/sky.h"
#include "core/colour.h"
#include "core/text.h"
#include "proto/packets.h"

/* Leaves alone those that the step does not name. */
static vx_err read_colours(const vx_step *step, uint32_t colours[2]) {
    char line[VX_MAX_CHAT + 1], *words[2];
    size_t count;
    vx_text_copy(line, sizeof line, step->text ? step->text : "");
    if (vx_text_split(line, words, 2, &count))
        return vx_fail(VX_ERR_USAGE, "it takes at most two colours");
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_parse_colour(words[i], &colours[i]));
    return VX_OK;
}

vx_err vx_poll_sky(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const vx_client_sky sky = vx_client_get_sky(bot->client);
    const int level = (int)(sky.light + 0.5f);
    uint32_t colours[2] = {sky.zenith, sky.horizon};
    VX_TRY(read_colours(step, colours));
    const bool met = level == step->number && colours[0] == sky.zenith && colours[1] == sky.horizon;
    return vx_context(vx_step_await(bot, met, "it did not change", done),
                      "the sky is %d #%06x #%06x", level, sky.zenith, sky.horizon);
}

json_t *vx_report_sky(const vx_client *client) {
    const vx_client_sky sky = vx_client_get_final_sky(client);
    return json_pack("{sf so so sf s[fff] sI}", "light", (double)sky.light, "zenith",
                     json_sprintf("#%06x", sky.zenith), "horizon",
                     json_sprintf("#%06x", sky.horizon), "stars", (double)sky.stars, "sun",
                     (double)sky.sun[0], (double)sky.sun[1], (double)sky.sun[2], "fade_ms",
                     (json_int_t)sky.fade_ms);
}
