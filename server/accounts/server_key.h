/* The file server.key. Clients remember the key and refuse another, so one is generated only for a
 * new world. */
#pragma once

#include "proto/keys.h"

char *vx_identity_path(const char *user_dir) VX_ALLOCATES;
/* For a file that is missing or damaged, the message says what to do. */
vx_err vx_server_key_load(const char *user_dir, vx_keypair *keys);
/* Likewise, but a missing one is made. */
vx_err vx_server_key_load_or_create(const char *user_dir, vx_keypair *keys);
