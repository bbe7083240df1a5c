/* Calls into a module, and looks at what each call did to the component's properties. */
#pragma once

#include "server/modules/loaded.h"

/* Gives the type a callback for each that the module declares. */
void vx_native_bind_callbacks(vx_native_type *native);
/* Whether the property has a value in `data` that may be stored and sent. */
vx_err vx_native_check_value(const vx_property *property, void *data);
