#include "bot/block_steps.h"

#include "client/faces.h"
#include "core/text.h"
#include "world/block_data/datum.h"

static vx_err choose_side(const vx_step *step, const vx_client_player *player, unsigned *side) {
    if (step->text) {
        int64_t number = vx_face_named(step->text);
        if (number == VX_SIDE_COUNT && vx_parse_int(step->text, 0, VX_SIDE_COUNT - 1, &number))
            return vx_fail(VX_ERR_USAGE, "SIDE is \"%.40s\"; use 0 to 5, or such as +x",
                           step->text);
        *side = (unsigned)number;
        return VX_OK;
    }
    double furthest = -1;
    for (unsigned axis = 0; axis < 3; axis++) {
        const double ahead = player->eye[axis] - (step->at[axis] + 0.5);
        if (fabs(ahead) > furthest) {
            furthest = fabs(ahead);
            *side = 2 * axis + (ahead < 0);
        }
    }
    return VX_OK;
}

vx_err vx_poll_use_block(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!bot->task.request) {
        vx_client_player player;
        unsigned side = 0;
        if (!vx_client_get_player(bot->client, &player))
            return vx_step_await(bot, false, "the bot did not arrive", done);
        VX_TRY(choose_side(step, &player, &side));
        VX_TRY(vx_client_use_block(bot->client, step->at, side, &bot->task.request));
    }
    return vx_step_await_verdict(bot, done);
}

/* The first that contains `wanted`, or NULL. */
static const char *text_with(const vx_scripted_bot *bot, const vx_step *step, const char *wanted) {
    for (unsigned side = 0; side < VX_SIDE_COUNT; side++) {
        const vx_client_block_text *face = vx_client_find_block_text(bot->client, step->at, side);
        if (face && strstr(face->text, wanted))
            return face->text;
    }
    return NULL;
}

vx_err vx_poll_block_text(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const char *any = text_with(bot, step, "");
    if (!any)
        return vx_step_await(bot, false, "no text appeared on the block", done);
    return vx_context(
        vx_step_await(bot, text_with(bot, step, step->text), "it did not change", done),
        "the block reads \"%s\"", any);
}

vx_err vx_poll_no_block_text(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!vx_client_block(bot->client, step->at, NULL))
        return vx_step_await(bot, false, "the block's chunk did not come into view", done);
    return vx_step_await(bot, !text_with(bot, step, ""), "the block's text did not go", done);
}
