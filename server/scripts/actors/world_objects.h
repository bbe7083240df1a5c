/* The objects that stand for worlds, and the members that work in one. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* vx_js_define_exported() for methods and getters that work in `call->game`. On the export that is
 * the current world. Every World gets those of "world", "level" and "game" too, for its own. */
void vx_js_define_in_world(vx_script *script, const char *name, const vx_js_member *members,
                           size_t count);
/* Adds to World.prototype members that need no loaded world. */
void vx_js_define_world(vx_script *script, const vx_js_member *members, size_t count);

/* A new reference to the one object that stands for the world in this mod, or an exception. */
JSValue vx_js_world(vx_script *script, const char *name);
/* Gives an event its `world`. That is not enumerable, so that copies of the event stay plain data.
 */
bool vx_js_put_world(vx_script *script, JSValueConst event, const char *name);
/* NULL unless the value is a World. It lasts as long as the value. */
const char *vx_js_world_name(JSValueConst value);
/* Reads a World or a name. Fails unless that world is there and ready. */
vx_err vx_js_to_world(vx_js_call *call, JSValueConst value, const char *what,
                      vx_world_entry **entry);
