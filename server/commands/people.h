/* Players as arguments, whether or not they are online. */
#pragma once

#include "server/commands/command.h"

typedef struct vx_person {
    uint32_t number;
    char name[VX_MAX_NAME + 1];
    vx_connection *online; /* or NULL; good until the function returns */
} vx_person;

/* The name, in any letter case, of someone who has joined before. For one who is away it waits for
 * the disk, and that is the call's one job. */
vx_err vx_arg_person(vx_call *call, vx_person *person);
