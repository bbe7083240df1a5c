/* Actors as scripts see them. Call these between vx_script_enter() and vx_script_leave(). */
#pragma once

#include "server/scripts/runtime/bind.h"
#include "world/level/actor.h"

/* A new reference to the one object that stands for the actor in this mod: a Player for a player,
 * and the class's own instance for one of the mod's classes. Undefined for NULL. It may run the
 * mod's constructor, and may be an exception. */
JSValue vx_js_actor(vx_script *script, vx_actor *actor);

/* Runs none of the mod's code. Fails for anything but an actor that is still there. */
vx_err vx_js_to_actor(vx_js_call *call, JSValueConst value, const char *what, vx_actor **actor);
/* The player on whom a method was called. The rest of the call works in their world. */
vx_err vx_js_this_player(vx_js_call *call, vx_avatar **avatar);
/* Whether the value stands for an actor, which may be gone. */
bool vx_js_is_actor(JSValueConst value);

/* Adds to Player.prototype. For the `install` of a part that comes after ACTORS. */
void vx_js_define_player(vx_script *script, const vx_js_member *members, size_t count);
