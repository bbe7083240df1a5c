/* Components' properties as JavaScript values. */
#pragma once

#include "server/scripts/actors/objects.h"

/* A new reference, or an exception. */
JSValue vx_js_get_property(const vx_js_call *call, const vx_property *property, const void *data);
/* Checks the type only. It may run the mod's code. */
vx_err vx_js_to_value(vx_js_call *call, JSValueConst from, const vx_property *property,
                      vx_value *value);

/* A bare name is the mod's own type if it has one, and otherwise a built-in one. */
vx_err vx_js_find_component(vx_js_call *call, const char *name, const vx_component_type **type);
/* Puts {PROPERTY: VALUE}, which may be absent, into data that has no actor yet, and configures it.
 */
vx_err vx_js_read_properties(vx_js_call *call, JSValueConst settings, const vx_component_type *type,
                             void *data);
/* Adds {COMPONENT: {PROPERTY: VALUE}} to `list`, or with NULL only checks it. `base` may be NULL.
 */
vx_err vx_js_read_components(vx_js_call *call, JSValueConst settings, const vx_class *base,
                             vx_prototypes *list);
