/* The texts, images and bars that mods show to one player. Only the latest state of each is sent,
 * and only while the connection keeps up, so no rate of changes can fill a queue. */
#pragma once

#include "core/array.h"
#include "core/id.h"
#include "proto/ui.h"
#include "server/network/connection.h"

/* Bytes queued. Chat and the like must not push a slow client over the limit that disconnects it.
 */
enum { VX_BACKLOG = VX_MAX_QUEUED / 8 };

enum { VX_HUD_TEXTS_PER_MOD = 16, VX_HUD_GRAPHICS_PER_MOD = 16 };

typedef struct vx_hud_entry {
    vx_id id;
    bool graphic;     /* texts have names and limits of their own */
    vx_writer packet; /* empty once it is removed */
    bool shown;       /* the client has some version of it */
    bool changed;
} vx_hud_entry;

/* All zeroes at the start. */
typedef struct vx_hud {
    VX_ARRAY(vx_hud_entry) entries;
    bool changed;
    bool sends_graphics; /* the client has VX_FEATURE_UI */
} vx_hud;

/* An empty text removes it, and so does VX_HUD_NOTHING. */
vx_err vx_hud_set_text(vx_hud *hud, const vx_hud_packet *packet);
vx_err vx_hud_set_graphic(vx_hud *hud, const vx_hud_graphic_packet *packet);
void vx_hud_remove_mod(vx_hud *hud, const char *mod);
void vx_hud_send(vx_hud *hud, vx_connection *connection);
void vx_hud_free(vx_hud *hud);
