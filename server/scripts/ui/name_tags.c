/* Actor.setNameTag */
#include "core/text.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/ui/options.h"

VX_JS_FUNCTION(set_name_tag) {
    vx_tag_style style = {.colour = 0xffffff};
    JSValueConst text = vx_js_arg(call, 0), options = vx_js_arg(call, 1);
    float range = VX_NAME_TAG_RANGE;
    vx_actor *actor;
    VX_TRY(vx_js_check_options(call, options, "colour", "range"));
    VX_TRY(vx_js_colour_option(call, options, &style.colour));
    VX_TRY(vx_js_float_option(call, options, "range", 1, VX_MAX_NAME_TAG_RANGE, &range));
    VX_TRY(vx_js_this_actor(call, &actor));
    if (vx_js_absent(text)) {
        vx_name_tag_remove(&call->scripts->ui->tags, actor);
        return VX_OK;
    }
    style.range = (uint8_t)ceilf(range);
    vx_text_copy(style.mod, sizeof style.mod, call->script->mod);
    vx_err err = vx_js_phrase(call, text, "the text", VX_MAX_LABEL, &style.phrase);
    if (!err)
        err = vx_name_tag_set(&call->scripts->ui->tags, actor, &style);
    vx_writer_free(&style.phrase);
    return err;
}

static void install(vx_script *script) {
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR),
                 &(vx_js_member){"setNameTag", .function = set_name_tag}, 1);
}

/* A reload keeps them, as it does the HUD. */
static void stop(vx_script *script, vx_script *next) {
    if (!next)
        vx_name_tags_remove_mod(&script->scripts->ui->tags, script->mod);
}

const vx_script_part vx_name_tags_part = {.install = install, .stop = stop};
