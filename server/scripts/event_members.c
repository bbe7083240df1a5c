#include "server/scripts/event_members.h"

#include "core/text.h"
#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/stored_value.h"

/* `value` is the address of the field, or the field itself if the type has `save`. */
typedef JSValue converter(vx_script *script, const void *value);

typedef struct member_type {
    converter *to_js;
    /* The rest is for fields that are pointers. They are never called for NULL. */
    void *(*save)(const void *value);
    converter *saved_to_js;       /* by default, to_js */
    void (*release)(void *saved); /* by default, free() */
} member_type;

typedef struct saved_actor {
    vx_actor_ref ref;
    char name[VX_ACTOR_NAME_SIZE];
    bool is_player;
    vx_avatar_id avatar;
    vx_public_key key;
} saved_actor;

static JSValue actor_to_js(vx_script *script, const void *value) {
    return vx_js_actor(script, (vx_actor *)value);
}

static void *save_actor(const void *value) {
    vx_actor *actor = (vx_actor *)value;
    const vx_avatar *avatar = vx_avatar_of_actor(vx_game_of(actor), actor);
    saved_actor *saved = vx_alloc(1, sizeof *saved);
    *saved = (saved_actor){.ref = vx_actor_ref_of(actor), .is_player = avatar != NULL};
    vx_text_copy(saved->name, sizeof saved->name, actor->name);
    if (avatar) {
        saved->avatar = avatar->id;
        saved->key = avatar->identity.key;
    }
    return saved;
}

/* A player who has left meanwhile is still known by name and key. */
static JSValue saved_actor_to_js(vx_script *script, const void *value) {
    const saved_actor *saved = value;
    JSContext *js = script->js;
    const vx_avatar *avatar =
        saved->is_player ? vx_avatar_get(&script->scripts->worlds->common.avatars, saved->avatar)
                         : NULL;
    /* They may have moved to another world. */
    const vx_actor_ref ref = avatar && vx_actor_deref(avatar->actor) ? avatar->actor : saved->ref;
    JSValue object = vx_js_actor_or_dead(script, ref);
    if (JS_IsException(object) || vx_actor_deref(ref))
        return object;
    vx_js_put(js, object, "name", JS_NewString(js, saved->name));
    char key[VX_KEY_TEXT_SIZE];
    if (saved->is_player)
        vx_js_put(js, object, "key", JS_NewString(js, vx_public_key_text(&saved->key, key)));
    return object;
}

static JSValue text_to_js(vx_script *script, const void *value) {
    return JS_NewString(script->js, value);
}

static JSValue world_to_js(vx_script *script, const void *value) {
    return vx_js_world(script, value);
}

static void *save_text(const void *value) {
    return vx_copy_string(value);
}

static JSValue block_to_js(vx_script *script, const void *value) {
    return vx_js_new_block_pos(script->js, *(const vx_ivec3 *)value);
}

static JSValue point_to_js(vx_script *script, const void *value) {
    return vx_js_new_pos(script->js, *(const vx_pos *)value);
}

static JSValue number_to_js(vx_script *script, const void *value) {
    return JS_NewFloat64(script->js, *(const double *)value);
}

static JSValue integer_to_js(vx_script *script, const void *value) {
    return JS_NewInt32(script->js, *(const int *)value);
}

static JSValue flag_to_js(vx_script *script, const void *value) {
    return JS_NewBool(script->js, *(const bool *)value);
}

static JSValue stack_to_js(vx_script *script, const void *value) {
    return vx_js_new_stack(script->js, value);
}

static void *save_stack(const void *value) {
    const vx_stack *stack = value, copy = vx_stack_copy(stack, stack->count);
    return vx_copy(&copy, sizeof copy);
}

static void release_stack(void *saved) {
    vx_stack_free(saved);
    free(saved);
}

static JSValue inventory_to_js(vx_script *script, const void *value) {
    return vx_js_new_inventory(script, *(const uint64_t *)value);
}

static JSValue held_to_js(vx_script *script, const void *value) {
    return vx_js_new_block_value(
        script->js, vx_copy_find(*(const vx_bytes *)value, VX_DATUM_VALUE, script->mod));
}

static void *save_held(const void *value) {
    const vx_bytes *held = value;
    vx_bytes *saved = vx_alloc(1, sizeof *saved + held->size);
    *saved = (vx_bytes){memcpy(saved + 1, held->data, held->size), held->size};
    return saved;
}

static const member_type TYPES[VX_MEMBER_TYPES] = {
    [VX_MEMBER_ACTOR] = {.to_js = actor_to_js,
                         .save = save_actor,
                         .saved_to_js = saved_actor_to_js},
    [VX_MEMBER_TEXT] = {.to_js = text_to_js, .save = save_text},
    [VX_MEMBER_WORLD] = {.to_js = world_to_js, .save = save_text},
    [VX_MEMBER_BLOCK] = {.to_js = block_to_js},
    [VX_MEMBER_POINT] = {.to_js = point_to_js},
    [VX_MEMBER_NUMBER] = {.to_js = number_to_js},
    [VX_MEMBER_INTEGER] = {.to_js = integer_to_js},
    [VX_MEMBER_HELD] = {.to_js = held_to_js, .save = save_held},
    [VX_MEMBER_FLAG] = {.to_js = flag_to_js},
    [VX_MEMBER_STACK] = {.to_js = stack_to_js, .save = save_stack, .release = release_stack},
    [VX_MEMBER_INVENTORY] = {.to_js = inventory_to_js},
};

/* NULL if the event lacks it. */
static const void *value_of(const vx_event *event, const vx_event_member *member) {
    const void *value = (const char *)event + member->offset;
    if (member->optional && !event->has_optional)
        return NULL;
    if (TYPES[member->type].save)
        memcpy((void *)&value, value, sizeof(void *));
    return value;
}

static JSValue member_to_js(vx_script *script, const vx_event *event, size_t index,
                            const vx_waiting_event *waiting) {
    const vx_event_member *member = &vx_event_forms[event->kind].members[index];
    const member_type *type = &TYPES[member->type];
    const bool is_saved = waiting && type->save;
    const void *value = is_saved ? waiting->saved[index] : value_of(event, member);
    if (!value)
        return JS_UNDEFINED;
    return (is_saved && type->saved_to_js ? type->saved_to_js : type->to_js)(script, value);
}

JSValue vx_js_new_event(vx_script *script, const vx_event *event, const vx_waiting_event *waiting) {
    JSContext *js = script->js;
    const vx_event_member *members = vx_event_forms[event->kind].members;
    JSValue object = JS_NewObject(js);
    for (size_t i = 0; members[i].name && !JS_IsException(object); i++) {
        JSValue value = member_to_js(script, event, i, waiting);
        if (JS_IsException(value) ||
            JS_DefinePropertyValueStr(js, object, members[i].name, value, JS_PROP_C_W_E) < 0) {
            JS_FreeValue(js, object);
            return JS_EXCEPTION;
        }
    }
    if (vx_event_forms[event->kind].worldless ||
        vx_js_put_world(script, object, vx_current_world(script->scripts).name))
        return object;
    JS_FreeValue(js, object);
    return JS_EXCEPTION;
}

void vx_event_members_save(vx_waiting_event *waiting) {
    vx_text_copy(waiting->world.text, sizeof waiting->world.text,
                 vx_event_forms[waiting->event.kind].worldless ? VX_MAIN_WORLD
                                                               : waiting->event.game->record->name);
    const vx_event_member *members = vx_event_forms[waiting->event.kind].members;
    for (size_t i = 0; members[i].name; i++) {
        const member_type *type = &TYPES[members[i].type];
        const void *value = value_of(&waiting->event, &members[i]);
        waiting->saved[i] = type->save && value ? type->save(value) : NULL;
        if (type->save == save_text)
            *(const char **)(void *)((char *)&waiting->event + members[i].offset) =
                waiting->saved[i];
    }
}

void vx_event_members_free(vx_waiting_event *waiting) {
    const vx_event_member *members = vx_event_forms[waiting->event.kind].members;
    for (size_t i = 0; members[i].name; i++) {
        const member_type *type = &TYPES[members[i].type];
        if (waiting->saved[i])
            (type->release ? type->release : free)(waiting->saved[i]);
    }
}
