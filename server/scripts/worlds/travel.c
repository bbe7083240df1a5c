/* Player.travel */
#include "server/worlds/travel.h"

#include "server/scripts/actors/objects.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/together/provided.h"
#include "server/scripts/world/async_jobs.h"

enum { MAX_JOURNEYS = 8192 }; /* of one mod */

typedef struct trip {
    vx_journey *journey; /* NULL if it was refused */
    bool arrived;
} trip;

static vx_err advance(vx_script *script, void *work, bool *done) {
    (void)script;
    trip *self = work;
    const vx_err err = self->journey ? vx_journey_outcome(self->journey) : VX_ERR_CANCELLED;
    self->arrived = !err;
    *done = err != VX_ERR_NOT_LOADED;
    return err == VX_ERR_NOT_LOADED || err == VX_ERR_CANCELLED ? VX_OK : err;
}

static JSValue has_arrived(vx_script *script, void *work) {
    return JS_NewBool(script->js, ((const trip *)work)->arrived);
}

static void free_trip(vx_scripts *scripts, void *work) {
    (void)scripts;
    vx_journey_release(((trip *)work)->journey);
    free(work);
}

static vx_err read_destination(vx_js_call *call, JSValueConst options, vx_destination *to) {
    JSValueConst at, look;
    char word[sizeof "spawn"];
    VX_TRY(vx_js_check_options(call, options, "at", "look"));
    VX_TRY(vx_js_option(call, options, "at", &at));
    VX_TRY(vx_js_option(call, options, "look", &look));
    if (!vx_js_absent(look))
        VX_TRY(vx_js_look(call, look, &to->look));
    if (vx_js_absent(at))
        return VX_OK;
    to->kind = JS_IsString(at) ? VX_TO_SPAWN : VX_TO_POSITION;
    if (!JS_IsString(at))
        return vx_js_pos(call, at, "at", &to->position);
    if (vx_js_string(call, at, "at", word, sizeof word) || strcmp(word, "spawn") != 0)
        return vx_fail(VX_ERR_INVALID, "at must be a place or \"spawn\"");
    return VX_OK;
}

VX_JS_FUNCTION(travel) {
    static const vx_async_job_kind kind = {"travel", MAX_JOURNEYS, .advance = advance,
                                           .result = has_arrived, .free = free_trip};
    vx_destination destination = {0};
    vx_world_entry *to;
    vx_avatar *avatar;
    VX_TRY(read_destination(call, vx_js_arg(call, 1), &destination));
    VX_TRY(vx_js_to_world(call, vx_js_arg(call, 0), "the world", &to));
    VX_TRY(vx_js_this_player(call, &avatar));
    VX_TRY(vx_async_job_check_room(call, &kind));
    VX_TRY(vx_check_call_depth(call->scripts)); /* a handler of "travel" may call this again */
    trip made = {0};
    call->scripts->call_depth++;
    const vx_err err =
        vx_travel_begin(call->scripts->worlds, avatar, to, &destination, &made.journey);
    call->scripts->call_depth--;
    if (err && err != VX_ERR_REFUSED)
        return err;
    if (err && *vx_error_message() && avatar->state == VX_AVATAR_PLAYING)
        vx_sessions_offer_lines(call->scripts->sessions, avatar, vx_error_message());
    return vx_async_job_start(call, &kind, vx_copy(&made, sizeof made));
}

static void install(vx_script *script) {
    vx_js_define_player(script, &(vx_js_member){"travel", .function = travel}, 1);
}

const vx_script_part vx_travel_part = {.install = install};
