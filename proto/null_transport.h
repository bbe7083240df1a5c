/* A transport on which nothing arrives, and all that is sent is gone at once. For replays. */
#pragma once

#include "proto/transport.h"

vx_transport *vx_null_transport_create(uint32_t peer_slots, uint32_t shares) VX_ALLOCATES;
