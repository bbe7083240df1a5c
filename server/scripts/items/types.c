/* What `items` tells of item types and recipes. */
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"

static JSValue new_tool(JSContext *js, const vx_item_type *type) {
    JSValue tool = JS_NewObject(js), speeds = JS_NewObject(js);
    VX_EACH (entry, &type->speeds)
        vx_js_put(js, speeds, entry->tag.text, JS_NewFloat64(js, entry->speed));
    vx_js_put(js, tool, "speeds", speeds);
    vx_js_put(js, tool, "level", JS_NewInt32(js, type->level));
    vx_js_put(js, tool, "damage", JS_NewFloat64(js, type->damage));
    return tool;
}

VX_JS_FUNCTION(get_type) {
    JSContext *js = call->js;
    vx_id id;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the item", &id));
    const vx_item_type *type = vx_item_type_named(&vx_game_items(call->game)->types, id.text);
    if (!type)
        return VX_OK;
    VX_TRY(vx_js_return(call, JS_NewObject(js)));
    JSValueConst object = call->result;
    JSValue tags = JS_NewArray(js);
    VX_TRY(vx_js_keep(call, tags));
    for (uint32_t i = 0; i < type->tags.count; i++)
        VX_TRY(vx_js_append(js, tags, i, JS_NewString(js, type->tags.items[i].text)));
    const char *properties = type->properties ? type->properties : "{}";
    vx_js_put(js, object, "id", JS_NewString(js, id.text));
    vx_js_put(js, object, "name", JS_NewString(js, type->name));
    vx_js_put(js, object, "description", JS_NewString(js, type->description));
    vx_js_put(js, object, "stack", JS_NewInt32(js, (int32_t)type->stack_size));
    if (type->places)
        vx_js_put(js, object, "places",
                  JS_NewString(js, vx_block_type_of(call->game->types, type->places)->id.text));
    vx_js_put(js, object, "tags", JS_DupValue(js, tags));
    vx_js_put(js, object, "uses", JS_NewInt32(js, (int32_t)type->uses));
    if (type->is_tool)
        vx_js_put(js, object, "tool", new_tool(js, type));
    vx_js_put(js, object, "properties",
              JS_ParseJSON(js, properties, strlen(properties), "properties"));
    return VX_OK;
}

VX_JS_FUNCTION(with_tag) {
    vx_item_filter filter;
    uint32_t found = 0;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_item_filter(call, vx_js_arg(call, 0), "the tag", &filter));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    VX_EACH (type, &vx_game_items(call->game)->types.all)
        if (vx_item_has_tag(*type, &filter.id))
            VX_TRY(vx_js_append(call->js, call->result, found++,
                                JS_NewString(call->js, (*type)->id.text)));
    return VX_OK;
}

static JSValue new_needs(JSContext *js, const vx_item_recipe *recipe) {
    JSValue needs = JS_NewArray(js);
    uint32_t found = 0;
    for (int i = 0; i < recipe->need_count && !JS_IsException(needs); i++) {
        char text[VX_ITEM_FILTER_SIZE];
        if (*vx_item_filter_text(&recipe->needs[i], text) &&
            vx_js_append(js, needs, found++, JS_NewString(js, text))) {
            JS_FreeValue(js, needs);
            return JS_EXCEPTION;
        }
    }
    return needs;
}

static JSValue new_recipe(const vx_js_call *call, const vx_item_recipe *recipe) {
    JSContext *js = call->js;
    const vx_item_type *type =
        vx_item_type_named(&vx_game_items(call->game)->types, recipe->makes.text);
    JSValue object = JS_NewObject(js);
    vx_js_put(js, object, "id", JS_NewString(js, recipe->id.text));
    vx_js_put(js, object, "kind",
              recipe->kind.text[0] ? JS_NewString(js, recipe->kind.text) : JS_UNDEFINED);
    vx_js_put(js, object, "needs", new_needs(js, recipe));
    vx_js_put(js, object, "makes",
              vx_js_new_stack(js, &(vx_stack){.type = type, .count = type ? recipe->count : 0}));
    vx_js_put(js, object, "seconds", JS_NewFloat64(js, recipe->seconds));
    return object;
}

static vx_err read_kind(vx_js_call *call, vx_id *kind) {
    *kind = (vx_id){""};
    VX_TRY(vx_js_running(call));
    return vx_js_absent(vx_js_arg(call, 0)) ? VX_OK
                                            : vx_js_id(call, vx_js_arg(call, 0), "the kind", kind);
}

VX_JS_FUNCTION(recipes) {
    vx_id kind;
    uint32_t found = 0;
    VX_TRY(read_kind(call, &kind));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    VX_EACH (recipe, &vx_game_items(call->game)->recipes)
        if (!kind.text[0] || strcmp(recipe->kind.text, kind.text) == 0)
            VX_TRY(vx_js_append(call->js, call->result, found++, new_recipe(call, recipe)));
    return VX_OK;
}

VX_JS_FUNCTION(match) {
    vx_stack slots[VX_MAX_SLOTS];
    vx_id kind;
    uint32_t length;
    VX_TRY(read_kind(call, &kind));
    VX_TRY(vx_js_stack_list_length(call, vx_js_arg(call, 1), "the input", &length));
    for (uint32_t i = 0; i < length; i++) {
        JSValue value = JS_GetPropertyUint32(call->js, vx_js_arg(call, 1), i);
        VX_TRY(vx_js_keep(call, value));
        VX_TRY(vx_js_optional_stack(call, value, "the input", &slots[i]));
    }
    const vx_item_recipe *recipe =
        vx_item_recipes_match(&vx_game_items(call->game)->recipes, kind.text, slots, length);
    return recipe ? vx_js_return(call, new_recipe(call, recipe)) : VX_OK;
}

VX_JS_FUNCTION(get_name) {
    vx_id id;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the item", &id));
    const vx_item_type *type = vx_item_type_named(&vx_game_items(call->game)->types, id.text);
    return vx_js_return(call, type ? vx_js_new_translated(call->script, type->text_mod, type->name)
                                   : vx_js_new_translated(call->script, "", id.text));
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"type", .function = get_type},
                                           {"name", .function = get_name},
                                           {"withTag", .function = with_tag},
                                           {"recipes", .function = recipes},
                                           {"match", .function = match}};
    vx_js_define_exported(script, "items", members, VX_COUNT(members));
}

const vx_script_part vx_item_types_part = {.install = install};
