#include "server/scripts/storage.h"

#include "server/game/offline.h"
#include "server/game/saving.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/stored_value.h"

/* An object's opaque value is its owner's number + 1. */
static JSClassID storage_class;

JSValue vx_js_player_storage(vx_script *script, uint32_t player_number) {
    JSValue object = JS_NewObjectClass(script->js, (int)storage_class);
    JS_SetOpaque(object, (void *)((uintptr_t)player_number + 1));
    return object;
}

static vx_err find_place(const vx_js_call *call, vx_data_place *place) {
    VX_TRY(vx_js_running(call));
    uintptr_t opaque = (uintptr_t)JS_GetOpaque(call->self, storage_class);
    if (!opaque)
        return vx_fail(VX_ERR_INVALID, "this is not a storage");
    *place = (vx_data_place){.store = vx_game_store(call->game),
                             .owner = (uint32_t)(opaque - 1),
                             .mod = call->script->mod};
    VX_TRY(vx_offline_check_here(call->game->common, place->owner));
    vx_mod_data *data = place->owner ? vx_player_mod_data(call->game->common, place->owner)
                                     : &call->game->common->mod_data;
    if (!data)
        return vx_fail(VX_ERR_NOT_FOUND, "that player has left; use players.lookup()");
    place->bucket = vx_mod_data_bucket(data, place->mod);
    place->max_bytes =
        place->owner ? VX_MAX_PLAYER_DATA : (size_t)*call->script->limits.memory_mib << 20;
    return VX_OK;
}

static vx_err read_key(vx_js_call *call, char key[VX_MAX_DATA_KEY + 1]) {
    return vx_js_string(call, vx_js_arg(call, 0), "the key", key, VX_MAX_DATA_KEY + 1);
}

VX_JS_FUNCTION(get) {
    char key[VX_MAX_DATA_KEY + 1];
    vx_data_place place;
    VX_TRY(read_key(call, key));
    VX_TRY(find_place(call, &place));
    const vx_data_entry *entry = vx_text_index_get(&place.bucket->entries, key);
    if (!entry)
        return VX_OK;
    if (!entry->value)
        return vx_fail(VX_ERR_CORRUPT, "the stored value of \"%s\" is damaged", key);
    return vx_js_return(call, vx_js_decode_stored(call->js, entry->value, key));
}

static vx_err put(vx_js_call *call, const char *key, const char *value) {
    vx_data_place place;
    VX_TRY(find_place(call, &place));
    VX_TRY(vx_saving_check_room(call->game));
    return vx_mod_data_put(&place, key, value);
}

VX_JS_FUNCTION(set) {
    char key[VX_MAX_DATA_KEY + 1];
    VX_TRY(read_key(call, key));
    char *text;
    VX_TRY(vx_js_encode_stored(call, vx_js_arg(call, 1), key, &text));
    vx_err err = put(call, key, text);
    js_free(call->js, text);
    return err;
}

VX_JS_FUNCTION(delete_key) {
    char key[VX_MAX_DATA_KEY + 1];
    VX_TRY(read_key(call, key));
    return put(call, key, NULL);
}

VX_JS_FUNCTION(keys) {
    char prefix[VX_MAX_DATA_KEY + 1] = "";
    vx_data_place place;
    if (!vx_js_absent(vx_js_arg(call, 0)))
        VX_TRY(read_key(call, prefix));
    VX_TRY(find_place(call, &place));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    vx_text_cursor cursor = vx_text_index_seek(&place.bucket->entries, prefix);
    for (uint32_t i = 0;; i++) {
        const vx_data_entry *entry = vx_text_index_next(&place.bucket->entries, &cursor);
        if (!entry || strncmp(entry->key, prefix, strlen(prefix)) != 0)
            return VX_OK;
        VX_TRY(vx_js_append(call->js, call->result, i, JS_NewString(call->js, entry->key)));
    }
}

VX_JS_FUNCTION(construct) {
    (void)call;
    return vx_fail(VX_ERR_REFUSED, "use storage or player.storage");
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"get", .function = get},
                                           {"set", .function = set},
                                           {"delete", .function = delete_key},
                                           {"keys", .function = keys}};
    JSContext *js = script->js;
    JS_NewClass(script->runtime, JS_NewClassID(&storage_class),
                &(JSClassDef){.class_name = "Storage"});
    JSValue prototype = JS_NewObject(js);
    vx_js_define(js, prototype, members, VX_COUNT(members));
    JSValue constructor =
        JS_NewCFunctionMagic(js, construct, "Storage", 0, JS_CFUNC_constructor_magic, 0);
    JS_SetConstructor(js, constructor, prototype);
    JS_SetClassProto(js, storage_class, prototype);
    vx_js_put(js, script->exports, "Storage", constructor);
    vx_js_put(js, script->exports, "storage", vx_js_player_storage(script, 0));
}

const vx_script_part vx_storage_part = {.install = install};
