#include "server/scripts/items/values.h"

#include "server/scripts/actors/as_json.h"
#include "server/scripts/runtime/part.h"

/* ---- Stacks ---- */

/* One of a missing mod passes if the world has held it, so that it can be moved. */
static vx_err read_type(vx_js_call *call, JSValueConst value, const char *what,
                        const vx_item_type **type) {
    const vx_item_types *types = &vx_game_items(call->game)->types;
    vx_id id;
    VX_TRY(vx_js_id(call, value, what, &id));
    *type = vx_item_types_look_up(types, id.text);
    return *type ? VX_OK : vx_item_types_find(types, id.text, type);
}

static vx_err read_data(vx_js_call *call, JSValueConst value, vx_stack *stack) {
    char text[VX_MAX_STACK_DATA + 1];
    JSValueConst json;
    vx_stack owner = {0};
    VX_TRY(vx_js_to_json(call, value, "data", &json));
    VX_TRY(vx_js_string(call, json, "data", text, sizeof text));
    VX_TRY(vx_stack_set_data(&owner, text));
    if (!owner.data)
        return VX_OK;
    JSValue copy =
        JS_NewArrayBufferCopy(call->js, (const uint8_t *)owner.data, strlen(owner.data) + 1);
    vx_stack_free(&owner);
    VX_TRY(vx_js_keep(call, copy));
    stack->data = (char *)JS_GetArrayBuffer(call->js, &(size_t){0}, copy);
    return stack->data ? VX_OK : vx_js_thrown();
}

static vx_err read_number(vx_js_call *call, JSValueConst object, const char *name, int64_t min,
                          int64_t max, uint32_t *number) {
    JSValueConst value;
    int64_t read = *number;
    VX_TRY(vx_js_option(call, object, name, &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_integer(call, value, name, min, max, &read));
    *number = (uint32_t)read;
    return VX_OK;
}

static vx_err read_members(vx_js_call *call, JSValueConst value, int least, vx_stack *stack) {
    JSValueConst member;
    VX_TRY(vx_js_check_options(call, value, "item", "count", "wear", "data"));
    VX_TRY(vx_js_option(call, value, "item", &member));
    VX_TRY(read_type(call, member, "item", &stack->type));
    VX_TRY(read_number(call, value, "count", least, VX_MAX_SCRIPT_COUNT, &stack->count));
    VX_TRY(read_number(call, value, "wear", 0, VX_MAX_ITEM_USES, &stack->wear));
    VX_TRY(vx_js_option(call, value, "data", &member));
    return vx_js_absent(member) ? VX_OK : read_data(call, member, stack);
}

static vx_err read_stack(vx_js_call *call, JSValueConst value, const char *what, int least,
                         vx_stack *stack) {
    *stack = (vx_stack){.count = 1};
    VX_TRY(vx_js_running(call));
    if (JS_IsString(value))
        return read_type(call, value, what, &stack->type);
    if (!JS_IsObject(value) || JS_IsArray(call->js, value))
        return vx_fail(VX_ERR_INVALID, "%s must be an item's identifier or {item, count}", what);
    return vx_context(read_members(call, value, least, stack), "%s", what);
}

vx_err vx_js_stack(vx_js_call *call, JSValueConst value, const char *what, vx_stack *stack) {
    return read_stack(call, value, what, 1, stack);
}

vx_err vx_js_optional_stack(vx_js_call *call, JSValueConst value, const char *what,
                            vx_stack *stack) {
    if (!vx_js_absent(value))
        VX_TRY(read_stack(call, value, what, 0, stack));
    if (vx_js_absent(value) || !stack->count)
        *stack = (vx_stack){0};
    return VX_OK;
}

JSValue vx_js_new_stack(JSContext *js, const vx_stack *stack) {
    if (!stack->count)
        return JS_UNDEFINED;
    JSValue data =
        stack->data ? JS_ParseJSON(js, stack->data, strlen(stack->data), "data") : JS_UNDEFINED;
    if (JS_IsException(data))
        return data;
    JSValue object = JS_NewObject(js);
    vx_js_put(js, object, "item", JS_NewString(js, stack->type->id.text));
    vx_js_put(js, object, "count", JS_NewInt32(js, (int32_t)stack->count));
    if (stack->wear)
        vx_js_put(js, object, "wear", JS_NewInt32(js, (int32_t)stack->wear));
    if (stack->data)
        vx_js_put(js, object, "data", data);
    return object;
}

vx_err vx_js_item_filter(vx_js_call *call, JSValueConst value, const char *what,
                         vx_item_filter *filter) {
    char text[VX_ID_SIZE + 1];
    VX_TRY(vx_js_string(call, value, what, text, sizeof text));
    return vx_context(vx_item_filter_parse(text, call->script->mod, filter), "%s", what);
}

vx_err vx_js_stack_list_length(vx_js_call *call, JSValueConst list, const char *what,
                               uint32_t *length) {
    if (JS_IsArray(call->js, list) <= 0)
        return vx_fail(VX_ERR_INVALID, "%s must be a list of stacks", what);
    *length = 0;
    return vx_context(read_number(call, list, "length", 0, VX_MAX_SLOTS, length), "%s", what);
}

/* ---- Inventories ---- */

/* An object's opaque value is its inventory's id. */
static JSClassID inventory_class;

enum { FIRST_SWEEP = 64 };

typedef struct known_inventories {
    vx_map objects;  /* from ids to the pointers of counted references */
    size_t sweep_at; /* the count at which those that are gone are next let go */
} known_inventories;

static JSValue object_of(void *pointer) {
    return JS_MKPTR(JS_TAG_OBJECT, pointer);
}

static void sweep(vx_script *script, known_inventories *known) {
    const vx_inventories *list = &vx_game_items(vx_script_game(script))->inventories;
    vx_map old = known->objects;
    known->objects = (vx_map){0};
    VX_MAP_EACH (entry, &old)
        if (vx_inventory_find(list, entry->key.low))
            vx_map_put(&known->objects, entry->key, entry->value);
        else
            JS_FreeValue(script->js, object_of(entry->value));
    vx_map_free(&old);
    known->sweep_at = 2 * known->objects.count;
}

JSValue vx_js_new_inventory(vx_script *script, uint64_t id) {
    known_inventories *known = script->parts[VX_PART_ITEMS];
    void *pointer = vx_map_get(&known->objects, vx_key_number(id));
    if (pointer)
        return JS_DupValue(script->js, object_of(pointer));
    if (vx_script_game(script) && known->objects.count >= known->sweep_at + FIRST_SWEEP)
        sweep(script, known);
    JSValue object = JS_NewObjectClass(script->js, (int)inventory_class);
    if (JS_IsException(object))
        return object;
    JS_SetOpaque(object, (void *)(uintptr_t)id);
    vx_map_put(&known->objects, vx_key_number(id), JS_VALUE_GET_PTR(object));
    return JS_DupValue(script->js, object);
}

uint64_t vx_js_inventory_id(JSValueConst value) {
    return (uintptr_t)JS_GetOpaque(value, inventory_class);
}

vx_err vx_js_inventory(vx_js_call *call, JSValueConst value, const char *what,
                       vx_inventory **inventory) {
    if (!vx_js_inventory_id(value))
        return vx_fail(VX_ERR_INVALID, "%s must be an inventory", what);
    VX_TRY(vx_js_running(call));
    *inventory =
        vx_inventory_find(&vx_game_items(call->game)->inventories, vx_js_inventory_id(value));
    return *inventory ? VX_OK
                      : vx_fail(VX_ERR_NOT_FOUND, "that inventory is gone; check `alive` first");
}

vx_game *vx_js_inventory_game(const vx_js_call *call, const vx_inventory *inventory) {
    const vx_actor *actor = vx_actor_deref(inventory->owner.actor);
    if (actor)
        return vx_game_of(actor);
    VX_EACH (game, &call->game->common->games)
        if ((*game)->world == inventory->owner.world)
            return *game;
    return call->game;
}

void vx_js_define_inventory(vx_script *script, const vx_js_member *members, size_t count) {
    JSValue prototype = JS_GetClassProto(script->js, inventory_class);
    vx_js_define(script->js, prototype, members, count);
    JS_FreeValue(script->js, prototype);
}

VX_JS_FUNCTION(construct) {
    (void)call;
    return vx_fail(VX_ERR_REFUSED, "use the inventory() of a player, an actor or the world");
}

static void install(vx_script *script) {
    JSContext *js = script->js;
    JS_NewClass(script->runtime, JS_NewClassID(&inventory_class),
                &(JSClassDef){.class_name = "Inventory"});
    JSValue prototype = JS_NewObject(js);
    JSValue constructor =
        JS_NewCFunctionMagic(js, construct, "Inventory", 0, JS_CFUNC_constructor_magic, 0);
    JS_SetConstructor(js, constructor, prototype);
    JS_SetClassProto(js, inventory_class, prototype);
    vx_js_put(js, script->exports, "Inventory", constructor);
}

static void release(vx_script *script) {
    vx_map_free(&((known_inventories *)script->parts[VX_PART_ITEMS])->objects);
}

const vx_script_part vx_items_part = {
    .state_size = sizeof(known_inventories), .install = install, .release = release};
