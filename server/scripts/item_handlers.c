/* registerItem */
#include "core/log.h"
#include "server/scripts/handlers.h"
#include "server/scripts/runtime/part.h"

enum { MAX_REGISTERED_ITEMS = 4096 }; /* by one mod */

typedef VX_ARRAY(vx_item_filter) registered_items;

static registered_items *registered_by(const vx_script *script) {
    return script->parts[VX_PART_ITEM_HANDLERS];
}

/* An earlier handler may have used the item up, and this one would then take another. */
static bool is_still_held(const vx_script *script, const vx_delivery *delivery) {
    const vx_avatar *avatar =
        vx_avatar_numbered(&script->scripts->worlds->common.avatars, delivery->player);
    return avatar && vx_stack_same_kind(&avatar->belongings.main->slots[delivery->event->slot],
                                        delivery->event->stack);
}

static bool accepts(const vx_script *script, const vx_delivery *delivery, int index) {
    return vx_item_filter_matches(&registered_by(script)->items[index],
                                  delivery->event->stack->type) &&
           is_still_held(script, delivery);
}

VX_JS_FUNCTION(register_item) {
    registered_items *all = registered_by(call->script);
    char name[VX_ID_SIZE + 1];
    vx_item_filter filter;
    JSValueConst use;
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the item", name, sizeof name));
    VX_TRY(vx_item_filter_parse(name, call->script->mod, &filter));
    if (!JS_IsObject(vx_js_arg(call, 1)) || JS_IsFunction(call->js, vx_js_arg(call, 1)))
        return vx_fail(VX_ERR_INVALID, "the handlers must be an object, such as { use(event) {} }");
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "use"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), "use", &use));
    if (vx_js_absent(use))
        return VX_OK;
    VX_TRY(vx_js_function(call, use, "use"));
    VX_EACH (other, all)
        if (other->is_tag == filter.is_tag && strcmp(other->id.text, filter.id.text) == 0)
            return vx_fail(VX_ERR_EXISTS, "the mod has handlers for %s already", name);
    if (all->count == MAX_REGISTERED_ITEMS)
        return vx_fail(VX_ERR_LIMIT, "a mod may register %d items", MAX_REGISTERED_ITEMS);
    vx_handlers_add(call, VX_ON_USE_ITEM, use, accepts, (int)all->count);
    vx_array_push(all, filter);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"registerItem", .function = register_item}};
    vx_js_define(script->js, script->exports, members, VX_COUNT(members));
}

/* An item of a mod that is not loaded may be an optional dependency's. */
static void start(vx_script *script, vx_script *previous) {
    (void)previous;
    const vx_game *game = script->scripts->worlds->main;
    VX_EACH (filter, registered_by(script)) {
        char mod[VX_NAMESPACE_SIZE];
        const vx_item_type *type;
        vx_id_namespace(&filter->id, mod);
        if (!filter->is_tag && vx_mods_find(&game->assets->mods, mod) &&
            vx_item_types_find(&vx_game_items(game)->types, filter->id.text, &type))
            vx_log_warning("mod %s: registerItem: %s", script->mod, vx_error_message());
    }
}

static void release(vx_script *script) {
    vx_array_free(registered_by(script));
}

const vx_script_part vx_item_handlers_part = {
    .state_size = sizeof(registered_items), .install = install, .start = start, .release = release};
