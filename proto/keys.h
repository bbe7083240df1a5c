/* The X25519 keys that identify servers and players, and the files that keep them. */
#pragma once

#include "core/memory.h"

enum { VX_KEY_SIZE = 32, VX_KEY_TEXT_SIZE = 2 * VX_KEY_SIZE + 1 };

typedef struct vx_public_key {
    uint8_t bytes[VX_KEY_SIZE];
} vx_public_key;

typedef struct vx_keypair {
    vx_public_key public_key;
    uint8_t secret[VX_KEY_SIZE];
} vx_keypair;

static inline bool vx_public_key_equal(const vx_public_key *a, const vx_public_key *b) {
    return memcmp(a->bytes, b->bytes, VX_KEY_SIZE) == 0;
}

/* Lower-case hexadecimal. Returns `text`. */
const char *vx_public_key_text(const vx_public_key *key, char text[VX_KEY_TEXT_SIZE]);
vx_err vx_public_key_parse(const char *text, vx_public_key *key);

void vx_keypair_generate(vx_keypair *keys);
/* VX_ERR_NOT_FOUND if the host file is missing, and _CORRUPT if it is empty or damaged. */
vx_err vx_keypair_load(const char *path, vx_keypair *keys);
/* `path` is a host file in a folder that exists. A missing one is created with mode 0600; a
 * damaged one is an error and is left as it is. */
vx_err vx_keypair_load_or_create(const char *path, vx_keypair *keys);

/* Trust on first use. Adds `server` (HOST:PORT as the user gave it) to the host file `path` if it
 * is new there, and fails with VX_ERR_REFUSED, saying what to do, if it had another key. */
vx_err vx_known_servers_check(const char *path, const char *server, const vx_public_key *key);
