/* Commands that show and change a world's ambient light and sky. */
#include <strings.h>

#include "core/colour.h"
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/command/command.h"
#include "server/game/environment.h"

static json_t *describe(const vx_game *game, vx_sky sky) {
    const uint64_t left = vx_sky_fade_left(&game->environment.sky, vx_game_tick(game));
    return json_pack("{si so so sf s[fff] sf}", "light", vx_sky_level(&sky), "zenith",
                     json_sprintf("#%06x", sky.zenith), "horizon",
                     json_sprintf("#%06x", sky.horizon), "stars", (double)sky.stars, "sun",
                     (double)sky.sun.x, (double)sky.sun.y, (double)sky.sun.z, "fade",
                     (double)(left * VX_STEP_MS) / 1000);
}

static void say(vx_call *call, vx_sky sky) {
    vx_call_say(call, "light %d zenith #%06x horizon #%06x stars %.3g sun %.3g %.3g %.3g",
                vx_sky_level(&sky), sky.zenith, sky.horizon, (double)sky.stars, (double)sky.sun.x,
                (double)sky.sun.y, (double)sky.sun.z);
}

vx_err vx_command_sky(vx_call *call) {
    say(call, vx_game_sky(call->game));
    return vx_call_answer(call, describe(call->game, vx_game_sky(call->game)));
}

static vx_err change(vx_call *call, vx_sky sky, double fade_seconds) {
    vx_game_set_sky(call->game, &sky, fade_seconds);
    say(call, sky);
    return vx_call_answer_when_durable(call, describe(call->game, sky));
}

static vx_err take_word(vx_call *call, const char **word) {
    *word = vx_arg_word(call);
    return *word ? VX_OK : vx_fail(VX_ERR_USAGE, "a value is missing");
}

static vx_err take_number(vx_call *call, double min, double max, float *number) {
    const char *word;
    double value;
    VX_TRY(take_word(call, &word));
    VX_TRY(vx_parse_float(word, min, max, &value));
    *number = (float)value;
    return VX_OK;
}

/* The # may be left out, since a shell takes it for a comment. */
static vx_err take_colour(vx_call *call, uint32_t *colour) {
    const char *word;
    VX_TRY(take_word(call, &word));
    char *text = vx_format("#%s", word + (word[0] == '#'));
    const vx_err err = vx_parse_colour(text, colour);
    free(text);
    return err;
}

static vx_err take_value(vx_call *call, const char *key, vx_sky *sky, float *fade) {
    if (strcasecmp(key, "zenith") == 0)
        return take_colour(call, &sky->zenith);
    if (strcasecmp(key, "horizon") == 0)
        return take_colour(call, &sky->horizon);
    if (strcasecmp(key, "stars") == 0)
        return take_number(call, 0, 1, &sky->stars);
    if (strcasecmp(key, "fade") == 0)
        return take_number(call, 0, VX_MAX_SKY_FADE_SECONDS, fade);
    if (strcasecmp(key, "sun") == 0) {
        for (int axis = 0; axis < 3; axis++)
            VX_TRY(take_number(call, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &sky->sun.v[axis]));
        sky->sun = vx_v3_unit(sky->sun);
        return VX_OK;
    }
    if (strcasecmp(key, "light") != 0)
        return vx_fail(VX_ERR_USAGE, "use light, zenith, horizon, stars, sun or fade");
    const char *word;
    int64_t level;
    VX_TRY(take_word(call, &word));
    VX_TRY(vx_parse_int(word, 0, VX_MAX_LIGHT, &level));
    sky->light = (float)level;
    return VX_OK;
}

vx_err vx_command_sky_set(vx_call *call) {
    vx_sky sky = vx_game_final_sky(call->game);
    float fade = 0;
    for (const char *key; (key = vx_arg_word(call));)
        if (take_value(call, key, &sky, &fade))
            return vx_fail(VX_ERR_USAGE, "%.40s: %s", key, vx_error_message());
    return change(call, sky, fade);
}

vx_err vx_command_sky_reset(vx_call *call) {
    double fade = 0;
    VX_TRY(vx_arg_float(call, 0, VX_MAX_SKY_FADE_SECONDS, &fade));
    return change(call, call->game->environment.terrain.sky, fade);
}
