/* What kicks, bans, mutes and roles do to those who are connected, wherever they were decided. */
#pragma once

#include "server/accounts/notes.h"
#include "server/cluster/accounts/sharing.h"
#include "server/sessions/countdown.h"
#include "server/sessions/sessions.h"

/* Disconnects all whom the listing concerns, and returns their names. `cause` is as for a kick. */
json_t *vx_sessions_kick_listed(vx_sessions *sessions, const vx_listing *listing,
                                const char *cause);
void vx_sessions_tell_muted(vx_sessions *sessions, const vx_listing *listing);
void vx_sessions_tell_role(vx_sessions *sessions, const vx_avatar *avatar, const char *role);
/* False unless its player is playing here. */
bool vx_sessions_tell_warning(vx_sessions *sessions, const vx_note *warning);
/* Ends each connection with that key, which saves the player. */
void vx_sessions_disconnect(vx_sessions *sessions, const vx_public_key *key, const char *reason);

vx_countdown *vx_sessions_countdown(vx_sessions *sessions);

/* For the changes that other servers make. */
vx_account_effects vx_sessions_account_effects(vx_sessions *sessions);
