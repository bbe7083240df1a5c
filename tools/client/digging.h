/* Digging in survival, dropped items, and using the held item. A part of the client library. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* In survival vx_client_remove starts to dig, and its verdict comes when the dig ends. A remove of
 * another block takes its place. This ends it early, and does nothing if there is no dig. */
int vx_client_stop_digging(vx_client *client);

typedef struct vx_client_dig {
    uint64_t actor; /* who digs, which may be the player */
    int32_t at[3];
    float progress; /* from 0 to 1 */
} vx_client_dig;

/* The digs nearby. Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_dig(const vx_client *client, size_t *cursor, vx_client_dig *dig);

/* These two are requests. The first throws items from a slot of the inventory "main". */
int vx_client_drop_item(vx_client *client, unsigned slot, unsigned count, uint32_t *request);
/* `at` is the block aimed at, or NULL. Its `side` is 0 to 5, for +x -x +y -y +z -z. */
int vx_client_use_item(vx_client *client, const int32_t at[3], unsigned side, uint32_t *request);

typedef struct vx_client_dropped {
    char item[96];
    uint32_t count, wear;
} vx_client_dropped;

/* False unless the actor is a dropped stack in view. One of the class base:item has no box or
 * model: draw its item about 0.25 m wide, standing on its feet. */
bool vx_client_get_dropped(const vx_client *client, uint64_t actor, vx_client_dropped *dropped);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
