/* What the parts of the cluster's script API have in common. */
#pragma once

#include "server/scripts/runtime/bind.h"

enum { VX_MAX_WAITING_REQUESTS = 256 }; /* of each function, for one mod */

/* A printable string of at least one byte. */
vx_err vx_js_cluster_name(vx_js_call *call, JSValueConst value, const char *what, char *name,
                          size_t capacity);
/* The text that storage would keep, of at most `max_size` bytes. The caller frees it. */
vx_err vx_js_cluster_value(vx_js_call *call, JSValueConst value, const char *what, size_t max_size,
                           char **text);
/* Takes over `outcome`. For an exception that a script could catch, it gives a promise that is
 * rejected with it. */
JSValue vx_js_reject_if_thrown(vx_script *script, JSValue outcome);
