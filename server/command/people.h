/* Players as arguments, whether or not they are online. */
#pragma once

#include "server/command/command.h"

typedef struct vx_person {
    uint32_t number;            /* 0 if they have never joined */
    char name[VX_MAX_NAME + 1]; /* empty for a key that has never joined */
    bool has_key;               /* false for a name that has never joined */
    vx_public_key key;
    vx_avatar *online; /* or NULL; good until the function returns */
} vx_person;

/* Takes a name, in any letter case, or a key. An offline player is read from the disk in a job, so
 * call this before the command begins a job of its own. A command may call it twice. */
vx_err vx_arg_anyone(vx_call *call, vx_person *person);
/* Likewise, but they must have joined before. */
vx_err vx_arg_person(vx_call *call, vx_person *person);

/* In each run that reads or changes an offline player's record. In a cluster it waits for their
 * belongings, or says where those are. */
vx_err vx_call_borrow(vx_call *call, const vx_person *person);

/* Staff act only on those with a lesser role. Admins and the operator act on anyone. */
vx_err vx_call_check_outranks(const vx_call *call, uint32_t player_number, const char *name);
/* The same for the player whose actor it is, unless that is the caller. Accepts NULL. */
vx_err vx_call_check_may_change(const vx_call *call, const vx_actor *actor);
