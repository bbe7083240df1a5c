/* Values on their way from one mod's heap to another's, as bytes that are never stored. What
 * storage can keep is copied, as are NaN and the infinities. Actors and the like stay themselves.
 */
#pragma once

#include "server/scripts/runtime/bind.h"

/* Appends the values. It may run the mod's code. */
vx_err vx_parcel_pack(vx_js_call *call, JSValueConst *values, int count, vx_writer *parcel);
/* The next value, or an exception. It may run the mod's constructors. */
JSValue vx_parcel_unpack(vx_script *script, vx_reader *parcel);
/* Whether its first value is a plain object. */
bool vx_parcel_is_object(vx_bytes parcel);
