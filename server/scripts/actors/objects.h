/* The objects that stand for actors and their components, for the files of this folder. */
#pragma once

#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/definition.h"
#include "server/scripts/runtime/roster.h"
#include "world/components/body.h"

/* What such an object holds. */
typedef struct vx_js_handle {
    vx_actor_ref owner;
    vx_component_kind kind; /* where its properties are */
    bool declared;          /* the mod's own class made it */
    bool constructing;
    bool follows_player; /* a view of a player's component, which goes on after a move */
    vx_avatar_id player;
    bool detached; /* its component is gone, even if the actor has since got another */
} vx_js_handle;

extern const char *const vx_js_base_names[VX_JS_BASES];

/* Of Actor, Script or Component. It lasts as long as the script. */
JSValueConst vx_js_base_prototype(const vx_script *script, vx_js_base base);
/* NULL unless the value is an Actor, a Script or a Component. */
vx_js_handle *vx_js_handle_of(JSValueConst value);
/* Has the rest of the call work in the actor's world. Fails if the actor is gone. */
vx_err vx_js_owner(vx_js_call *call, const vx_js_handle *handle, vx_actor **actor);
/* Fails for an actor of another world than the call's. Accepts NULL. */
vx_err vx_js_check_here(const vx_js_call *call, const vx_actor *actor, const char *what);

/* Runs `new type()` for a component of the actor. From super() on, `*made` is a new reference to
 * the object, even if the result is an exception. */
JSValue vx_js_construct(vx_script *script, JSValueConst type, vx_js_base base, vx_actor *actor,
                        vx_component_kind kind, JSValue *made);
/* The actor's object if it has one yet, and otherwise undefined. Not a new reference. */
JSValueConst vx_js_known_actor(const vx_script *script, const vx_actor *actor);

/* Like vx_js_actor(), but one that is gone gives an object that is not `alive`. */
JSValue vx_js_actor_or_dead(vx_script *script, vx_actor_ref ref);
/* An object that holds a copy of `handle`, for its finalizer to free with js_free_rt(). */
JSValue vx_js_new_handle(JSContext *js, JSValueConst prototype, JSClassID class_id,
                         vx_js_handle handle);

/* What Actor.prototype has. */
void vx_js_define_actor_members(vx_script *script);

static inline vx_level *vx_js_level(const vx_js_call *call) {
    return vx_game_level(call->game);
}

/* Has the rest of the call work in the actor's world. */
static inline vx_err vx_js_this_actor(vx_js_call *call, vx_actor **actor) {
    VX_TRY(vx_js_to_actor(call, call->self, "this", actor));
    vx_js_work_in(call, vx_game_of(*actor));
    return VX_OK;
}

bool vx_js_is_player(const vx_actor *actor);
/* A velocity within the engine's limit, a direction made length 1, and a name for an actor. */
vx_err vx_js_velocity(vx_js_call *call, JSValueConst value, vx_vec3 *velocity);
vx_err vx_js_look(vx_js_call *call, JSValueConst value, vx_vec3 *look);
vx_err vx_js_actor_name(vx_js_call *call, JSValueConst value, char name[VX_ACTOR_NAME_SIZE]);
/* At rest at `wanted`, or just above if the body would be inside blocks. False if it is not known
 * to be free there. `body` may be NULL. */
bool vx_js_find_room(vx_level *level, const vx_body *body, vx_pos wanted, vx_motion *motion);
