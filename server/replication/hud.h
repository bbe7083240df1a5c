/* The texts that mods show to one player. Only the latest state of each is sent, and only while the
 * connection keeps up, so no rate of changes can fill a queue. */
#pragma once

#include "core/array.h"
#include "core/id.h"
#include "proto/packets.h"
#include "server/network/connection.h"

/* Bytes queued. Chat and the like must not push a slow client over the limit that disconnects it.
 */
enum { VX_BACKLOG = VX_MAX_QUEUED / 8 };

enum { VX_HUD_TEXTS_PER_MOD = 16 };

typedef struct vx_hud_text {
    vx_hud_packet packet;
    bool shown; /* the client has some version of it */
    bool changed;
} vx_hud_text;

/* All zeroes at the start. */
typedef struct vx_hud {
    VX_ARRAY(vx_hud_text) texts;
    bool changed;
} vx_hud;

/* An empty text removes it. */
vx_err vx_hud_set(vx_hud *hud, const vx_hud_packet *packet);
void vx_hud_remove_mod(vx_hud *hud, const char *mod);
void vx_hud_send(vx_hud *hud, vx_connection *connection);
