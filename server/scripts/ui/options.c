#include "server/scripts/ui/options.h"

#include <stdio.h>

#include "core/colour.h"
#include "core/log.h"
#include "core/text.h"
#include "server/scripts/runtime/part.h"

enum { MAX_MISSING_TEXTURES = 64 }; /* that are logged for one mod */

vx_err vx_js_flag_option(vx_js_call *call, JSValueConst options, const char *name, bool *flag) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, options, name, &value));
    return vx_js_absent(value) ? VX_OK : vx_js_bool(call, value, name, flag);
}

vx_err vx_js_float_option(vx_js_call *call, JSValueConst options, const char *name, double min,
                          double max, float *number) {
    JSValueConst value;
    double read = *number;
    VX_TRY(vx_js_option(call, options, name, &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_number(call, value, name, min, max, &read));
    *number = (float)read;
    return VX_OK;
}

vx_err vx_js_count_option(vx_js_call *call, JSValueConst options, const char *name, uint32_t min,
                          uint32_t max, uint32_t *count) {
    JSValueConst value;
    int64_t read = *count;
    VX_TRY(vx_js_option(call, options, name, &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_integer(call, value, name, min, max, &read));
    *count = (uint32_t)read;
    return VX_OK;
}

vx_err vx_js_word_option(vx_js_call *call, JSValueConst options, const char *name,
                         const char *const *words, int *index) {
    JSValueConst value;
    char word[VX_ID_SIZE];
    VX_TRY(vx_js_option(call, options, name, &value));
    if (vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_string(call, value, name, word, sizeof word));
    return vx_context(vx_parse_word(word, words, index), "%s", name);
}

vx_err vx_js_colour_option(vx_js_call *call, JSValueConst options, uint32_t *colour) {
    JSValueConst value;
    char text[VX_ID_SIZE];
    VX_TRY(vx_js_option(call, options, "colour", &value));
    if (vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_string(call, value, "colour", text, sizeof text));
    return vx_parse_colour(text, colour);
}

vx_err vx_js_fraction(vx_js_call *call, JSValueConst value, float *fraction) {
    double number;
    VX_TRY(vx_js_number(call, value, "the value", -INFINITY, INFINITY, &number));
    *fraction = (float)VX_CLAMP(number, 0, 1);
    return VX_OK;
}

vx_err vx_js_texture(vx_js_call *call, JSValueConst value, const char *what, char id[VX_ID_SIZE]) {
    if (vx_js_absent(value))
        return VX_OK;
    vx_id read;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, value, what, &read));
    vx_text_copy(id, VX_ID_SIZE, read.text);
    vx_map *logged = call->script->parts[VX_PART_UI_OPTIONS];
    if (vx_catalogue_lacks(&call->game->assets->catalogue, VX_FILE_TEXTURE, &read) &&
        logged->count < MAX_MISSING_TEXTURES && !vx_map_put(logged, vx_key_string(id), logged))
        vx_log_warning("mod %s shows the texture %s, but there is no file textures/%s.png for it",
                       call->script->mod, id, vx_id_path(&read));
    return VX_OK;
}

vx_err vx_js_own_id(vx_js_call *call, JSValueConst value, char id[VX_ID_SIZE]) {
    char name[VX_ID_SIZE], whole[VX_NAMESPACE_SIZE + VX_ID_SIZE];
    vx_id read;
    VX_TRY(vx_js_string(call, value, "the name", name, sizeof name));
    snprintf(whole, sizeof whole, "%s:%s", call->script->mod, name);
    VX_TRY(vx_context(vx_id_parse(whole, NULL, &read), "the name"));
    vx_text_copy(id, VX_ID_SIZE, read.text);
    return VX_OK;
}

static void release(vx_script *script) {
    vx_map_free(script->parts[VX_PART_UI_OPTIONS]);
}

/* Its state is the set of missing textures that have been logged. */
const vx_script_part vx_ui_options_part = {.state_size = sizeof(vx_map), .release = release};
