/* Replaces server.key with the one in a rewrite's scratch folder. */
#pragma once

#include "rewrite.h"

bool vx_server_key_is_unpacked(const vx_rewrite *rewrite);
/* Whether both are there, and are one key. */
bool vx_server_key_is_same(const vx_rewrite *rewrite);
/* A different one is set aside. Without one in the scratch folder, a sound key stays, and any other
 * gives way to a new one. */
vx_err vx_server_key_install(vx_rewrite *rewrite);
