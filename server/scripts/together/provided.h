/* provide(): the functions that a mod offers to others. */
#pragma once

#include "server/scripts/together/answer.h"

enum {
    VX_FUNCTION_NAME_SIZE = 65,
    VX_MAX_CALL_DEPTH = 16, /* of calls and events between mods, one inside another */
};

typedef struct vx_mod_call {
    const char *caller, *function;
    vx_bytes arguments; /* a parcel */
} vx_mod_call;

/* Whether JavaScript itself looks for a function of that name on any object. */
bool vx_is_reserved_function(const char *name);

/* Within a loan: see vx_script_borrow(). A failure is only put in the answer, which is the
 * caller's to free. */
vx_answer *vx_provided_call(vx_script *provider, const vx_mod_call *request) VX_ALLOCATES;
/* The mod whose call the script is serving, or NULL. */
const char *vx_provided_caller(const vx_script *provider);

/* Fails if no further call or event may begin inside those under way. */
vx_err vx_check_call_depth(const vx_scripts *scripts);
