/* What the files that serve a mod's classes call of each other. */
#pragma once

#include "server/scripts/actors/definition.h"
#include "server/scripts/runtime/bind.h"

/* declarations.c: reads the static members of definition->type, and gives its prototype an
 * accessor for each declared property. */
vx_err vx_js_declare(vx_js_call *call, vx_js_definition *definition);

/* instances.c: fills in the callbacks of definition->component. */
void vx_js_bind_life_cycle(vx_js_definition *definition);
/* NULL unless the type is one that this script registered. */
vx_js_definition *vx_js_definition_of(const vx_script *script, const vx_component_type *type);
/* Good until the mod's code next runs. */
vx_js_instance *vx_js_instance_at(vx_js_definition *definition, const vx_actor *actor);
/* Constructs it if need be. Undefined if that is not possible. Not a new reference. */
JSValueConst vx_js_instance_object(vx_js_definition *definition, vx_actor *actor);
/* Does nothing if the object has no such method. `argument` is a number, or undefined for none. */
void vx_js_instance_call(vx_js_definition *definition, vx_actor *actor, vx_js_callback callback,
                         JSValue argument);

/* carry.c: after a reload, gives the new objects what the old ones held. */
void vx_js_carry_over(vx_script *script, vx_script *previous);

/* components.c: adds `attach`, `detach` and the related methods to Actor. */
void vx_js_define_component_members(vx_script *script);
