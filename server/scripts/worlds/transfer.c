/* Player.transfer */
#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/async_jobs.h"
#include "server/transfers/transfers.h"

typedef struct trip {
    vx_transfer *transfer; /* NULL if it could not begin */
    bool arrived;
} trip;

static vx_err advance(vx_script *script, void *work, bool *done) {
    (void)script;
    trip *self = work;
    const vx_err err = self->transfer ? vx_transfer_outcome(self->transfer) : VX_ERR_CANCELLED;
    self->arrived = !err;
    *done = err != VX_ERR_NOT_LOADED;
    return VX_OK;
}

static JSValue has_arrived(vx_script *script, void *work) {
    return JS_NewBool(script->js, ((const trip *)work)->arrived);
}

static void free_trip(vx_scripts *scripts, void *work) {
    (void)scripts;
    vx_transfer_release(((trip *)work)->transfer);
    free(work);
}

VX_JS_FUNCTION(transfer) {
    static const vx_async_job_kind kind = {"transfer", VX_MAX_TRANSFERS, .advance = advance,
                                           .result = has_arrived, .free = free_trip};
    char to[VX_MAX_SERVER_NAME + 1], world[VX_WORLD_NAME_SIZE] = "";
    const vx_transfer_def def = {to, world, VX_TRANSFER_EXPLAINED};
    JSValueConst option;
    vx_avatar *avatar;
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the server", to, sizeof to));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "world"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), "world", &option));
    if (!vx_js_absent(option))
        VX_TRY(vx_js_string(call, option, "world", world, sizeof world));
    VX_TRY(vx_transfer_check(&def));
    VX_TRY(vx_js_this_player(call, &avatar));
    VX_TRY(vx_async_job_check_room(call, &kind));
    trip made = {0};
    if (vx_transfer_begin(call->scripts->cluster, &avatar->identity.key, &def, &made.transfer))
        vx_transfer_explain(call->scripts->sessions, avatar, vx_error_message());
    return vx_async_job_start(call, &kind, vx_copy(&made, sizeof made));
}

static void install(vx_script *script) {
    vx_js_define_player(script, &(vx_js_member){"transfer", .function = transfer}, 1);
}

const vx_script_part vx_transfer_part = {.install = install};
