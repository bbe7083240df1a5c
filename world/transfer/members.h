/* The players that an area's record names. A player's number means something on one server only, so
 * a world file says whose key each number stood for. The records are those of
 * docs/reference/records.md. */
#pragma once

#include "world/storage/store.h"

enum { VX_MEMBER_KEY_SIZE = 32 };

typedef struct vx_member {
    uint32_t number; /* 0 for nobody */
    vx_bytes name;
} vx_member;

/* Appends the record with each member as `replace` leaves it. The trusted who become nobody are
 * left out. */
vx_err vx_area_replace_members(vx_bytes record, vx_err (*replace)(void *user, vx_member *member),
                               void *user, vx_writer *out);
/* From the start of a record of the players table, into which the name then points. */
vx_err vx_member_of_player(vx_bytes record, vx_member *member);
