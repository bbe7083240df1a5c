/* Terrain for a client with a chunk cache: a hash stands in for a whole ring of the view.
 * An offered chunk counts as sent, so a client whose copy matches needs to answer nothing. */
#pragma once

#include "server/sessions/session.h"

/* Offers the nearest rings that need it and are loaded. */
void vx_offers_send(vx_server *server, vx_connection *client);
/* Whether an unsent chunk in view must wait for an offer instead of being sent whole. */
bool vx_offers_will_cover(vx_view *view, vx_ivec3 chunk);
vx_err vx_on_cache_miss(vx_server *server, vx_connection *client, const vx_packet *packet);
