/* Custom messages between mods and clients. */
#pragma once

#include "server/game/events.h"

/* For `vx_subscriber`. */
vx_err vx_scripts_on_message(vx_subscriber *self, const vx_avatar *avatar, const vx_id *channel,
                             vx_bytes data);
