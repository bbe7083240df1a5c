/* One function for each client's row of proto/packet_table.h. A handler fails only when the packet
 * breaks the protocol. It answers a mere refusal itself. */
#pragma once

#include "server/sessions/session.h"

typedef vx_err vx_packet_handler(vx_sessions *sessions, vx_session *session,
                                 const vx_packet *packet);

#define VX_HANDLER_OF_CLIENT(name) vx_packet_handler vx_on_##name;
#define VX_HANDLER_OF_SERVER(name)
#define VX_HANDLER(NAME, name, number, sender, ...) VX_HANDLER_OF_##sender(name)
VX_PACKETS(VX_HANDLER)
