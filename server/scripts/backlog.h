/* Events that could not be delivered to a mod when they happened. They are C data, so they outlast
 * a reload or a restart of its script. */
#pragma once

#include "core/array.h"
#include "proto/keys.h"
#include "server/scripts/handlers.h"

enum { VX_MAX_WAITING_EVENTS = 16384 }; /* in one backlog */

/* Whether it holds an event that this player caused. For 0, one that no player did. */
bool vx_backlog_has(const vx_backlog *backlog, uint32_t player);
/* False if it is full. */
bool vx_backlog_add(vx_backlog *backlog, const vx_delivery *delivery);
/* Delivers as many as the budget allows, each player's in order. `urgent` ignores players' time
 * shares. */
void vx_backlog_deliver(vx_backlog *backlog, vx_script *script, bool urgent);
/* For when another version of the mod takes over. */
void vx_backlog_hand_over(vx_backlog *backlog);
void vx_backlog_free(vx_backlog *backlog);
