/* What scripts keep on a block: data, texts, timers and inventories. */
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/stored_value.h"
#include "server/scripts/ui/options.h"
#include "server/scripts/world/blocks.h"

static vx_block_data *data_of(const vx_js_call *call) {
    return &call->game->active_blocks.data;
}

static vx_err read_place(vx_js_call *call, vx_ivec3 *at) {
    VX_TRY(vx_js_running(call));
    return vx_js_block_pos(call, vx_js_arg(call, 0), "at", at);
}

static vx_err read_face(vx_js_call *call, const char **name) {
    int64_t side;
    VX_TRY(vx_js_integer(call, vx_js_arg(call, 1), "the side", 0, VX_SIDE_COUNT - 1, &side));
    *name = vx_face_names[side];
    return VX_OK;
}

/* Yields an empty value if there is none. */
static vx_err find(const vx_js_call *call, vx_ivec3 at, vx_datum_kind kind, const char *name,
                   vx_bytes *value) {
    const vx_datum *datum = vx_block_data_find(data_of(call), at, kind, name);
    *value = datum ? datum->value : (vx_bytes){0};
    return vx_datum_check_sound(datum);
}

/* An empty value removes it. */
static vx_err put(const vx_js_call *call, vx_ivec3 at, vx_datum_kind kind, const char *name,
                  const vx_writer *value) {
    VX_TRY(vx_js_check_loaded(call, at));
    if (value->size)
        return vx_block_data_put(data_of(call), at, kind, name, vx_writer_bytes(value));
    vx_block_data_remove(data_of(call), vx_block_data_find(data_of(call), at, kind, name));
    return VX_OK;
}

VX_JS_FUNCTION(get_data) {
    vx_ivec3 at;
    vx_bytes value;
    VX_TRY(read_place(call, &at));
    VX_TRY(find(call, at, VX_DATUM_VALUE, call->script->mod, &value));
    return vx_js_return(call, vx_js_new_block_value(call->js, value));
}

VX_JS_FUNCTION(set_data) {
    vx_ivec3 at;
    char *text = NULL;
    VX_TRY(read_place(call, &at));
    if (!JS_IsUndefined(vx_js_arg(call, 1)))
        VX_TRY(vx_js_encode_stored(call, vx_js_arg(call, 1), "the data", &text));
    const size_t size = text ? strlen(text) : 0;
    vx_writer *value = vx_game_scratch(call->game);
    if (text && size <= VX_MAX_BLOCK_VALUE)
        vx_write_string(value, text);
    js_free(call->js, text);
    if (size > VX_MAX_BLOCK_VALUE)
        return vx_fail(VX_ERR_LIMIT, "the data has %zu bytes as JSON, and a block holds %d", size,
                       VX_MAX_BLOCK_VALUE);
    return put(call, at, VX_DATUM_VALUE, call->script->mod, value);
}

VX_JS_FUNCTION(get_text) {
    vx_ivec3 at;
    const char *face;
    vx_bytes value;
    VX_TRY(read_place(call, &at));
    VX_TRY(read_face(call, &face));
    VX_TRY(find(call, at, VX_DATUM_TEXT, face, &value));
    return value.size ? vx_js_return(call, JS_NewString(call->js, vx_datum_face_text(value).text))
                      : VX_OK;
}

VX_JS_FUNCTION(set_text) {
    vx_ivec3 at;
    const char *face;
    vx_face_text text = {.colour = 0xffffff};
    VX_TRY(read_place(call, &at));
    VX_TRY(read_face(call, &face));
    VX_TRY(vx_js_shown_text(call, vx_js_arg(call, 2), "the text", NULL, true, text.text,
                            sizeof text.text));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 3), "colour"));
    VX_TRY(vx_js_colour_option(call, vx_js_arg(call, 3), &text.colour));
    vx_writer *value = vx_game_scratch(call->game);
    if (text.text[0])
        vx_write_face_text(value, &text);
    return put(call, at, VX_DATUM_TEXT, face, value);
}

VX_JS_FUNCTION(set_timer) {
    vx_ivec3 at;
    double seconds;
    VX_TRY(read_place(call, &at));
    vx_writer *value = vx_game_scratch(call->game);
    if (call->magic) {
        VX_TRY(
            vx_js_number(call, vx_js_arg(call, 1), "seconds", 0, VX_MAX_TIMER_SECONDS, &seconds));
        vx_write_varint(value, vx_game_tick(call->game) + vx_timer_steps(seconds));
    }
    return put(call, at, VX_DATUM_TIMER, call->script->mod, value);
}

VX_JS_FUNCTION(get_timer) {
    vx_ivec3 at;
    vx_bytes value;
    VX_TRY(read_place(call, &at));
    VX_TRY(find(call, at, VX_DATUM_TIMER, call->script->mod, &value));
    if (!value.size)
        return VX_OK;
    const uint64_t now = vx_game_tick(call->game), left = VX_MAX(vx_datum_due(value), now) - now;
    return vx_js_return(call, JS_NewFloat64(call->js, (double)left * VX_STEP_MS / 1000));
}

VX_JS_FUNCTION(get_inventory) {
    vx_ivec3 at;
    char name[VX_DATUM_NAME_SIZE];
    vx_inventory *inventory;
    const bool named = !vx_js_absent(vx_js_arg(call, 1));
    VX_TRY(read_place(call, &at));
    if (named)
        VX_TRY(vx_js_string(call, vx_js_arg(call, 1), "the name", name, sizeof name));
    VX_TRY(vx_block_inventory(&call->game->active_blocks.inventories, at, named ? name : NULL,
                              &inventory));
    return inventory ? vx_js_return(call, vx_js_new_inventory(call->script, inventory->id)) : VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"getData", .function = get_data, .unloaded = VX_JS_UNDEFINED},
        {"setData", .function = set_data},
        {"getText", .function = get_text, .unloaded = VX_JS_UNDEFINED},
        {"setText", .function = set_text},
        {"startTimer", .function = set_timer, .magic = true},
        {"stopTimer", .function = set_timer},
        {"timer", .function = get_timer, .unloaded = VX_JS_UNDEFINED},
        {"inventory", .function = get_inventory, .unloaded = VX_JS_UNDEFINED}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
}

const vx_script_part vx_block_data_part = {.install = install};
