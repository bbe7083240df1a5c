/* A say in logins, for parts that must ask something slow. A login comes to the gates once it has
 * passed every local check, the mods' included. It has a place on the server while it waits. */
#pragma once

#include "server/accounts/identity.h"

/* In the order in which they are asked. */
typedef enum vx_gate_place {
    VX_GATE_TRANSFER,
    VX_GATE_ACCOUNTS,
    VX_GATE_CUSTODY,
    VX_GATE_PLACES
} vx_gate_place;

typedef struct vx_login {
    uint64_t id;     /* one for each connection, and never 0 */
    vx_identity who; /* its number is 0 for a key that has no record here */
    bool name_is_owned;
    const char *invite; /* may be empty */

    /* For the gate to set. */
    const char *cause; /* of a refusal: a static, stable word */
    bool rewritten;    /* it passes, and has changed the player's records in the store */
} vx_login;

/* Embed it, and put it in `common->login_gates`. */
typedef struct vx_login_gate {
    /* VX_OK passes, VX_ERR_NOT_LOADED waits, and any other error refuses. The message is for the
     * player. While any gate waits, the player is looked up again about once a step, and every
     * check before it runs again. After the last gate passes, the login is decided at once. */
    vx_err (*check)(struct vx_login_gate *self, vx_login *login);
    /* Optional. A session that came to the gates has ended, and its avatar, if any, has left. */
    void (*on_end)(struct vx_login_gate *self, uint64_t id, const vx_public_key *key);
} vx_login_gate;
