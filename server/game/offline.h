/* Mods' data of the players that scripts have looked up. It is in one place at a time: with the
 * avatar while there is one, and otherwise here, until it has not been used for a while. */
#pragma once

#include "server/accounts/identity.h"
#include "server/game/kept_players.h"
#include "world/physics/physics.h"

/* After a script's last use. It is short, since a crash meanwhile keeps the player out. */
enum { VX_SCRIPT_LOAN_MS = 2000, VX_SCRIPT_LOAN_STEPS = VX_SCRIPT_LOAN_MS / VX_STEP_MS };

typedef struct vx_common vx_common;
typedef struct vx_avatar vx_avatar;

/* A worker's read of a player can miss what happens meanwhile. So note `offline.mark` before it,
 * and read again if either of these is true. The first takes a name or a key. Ask it
 * first: a replay's worker may have found another number. */
bool vx_offline_left_since(const vx_offline *offline, uint64_t mark, const char *name,
                           const vx_public_key *key);
bool vx_offline_dropped_since(const vx_offline *offline, uint64_t mark, uint32_t number);
/* For when names or records move between keys. */
void vx_offline_outdate_reads(vx_offline *offline);

/* The same for one player, who has a new record or name. */
void vx_offline_outdate_player(vx_offline *offline, const vx_identity *who);

/* After a player's stored records were changed while they have no avatar. */
void vx_offline_reload(vx_common *common, const vx_identity *who);

/* Ask in each step that reads or changes what an offline player has: in a cluster it may be on
 * another server. VX_ERR_NOT_LOADED while it is being fetched. It then stays for `steps`, unless it
 * is needed elsewhere. `loan` starts as 0, or is NULL; a later call fails if what was read since
 * the first may be out of date. */
vx_err vx_offline_borrow(vx_common *common, const vx_public_key *key, unsigned steps,
                         uint64_t *loan);
/* The same for a player who is kept, and does nothing for any other. It never waits. */
vx_err vx_offline_check_here(vx_common *common, uint32_t number);

/* Keeps the player, and adds a holder. It takes over `read` unless the data is in memory already.
 * NULL if there is no room now. */
vx_kept_player *vx_offline_hold(vx_common *common, const vx_identity *who, vx_mod_data *read);
void vx_offline_release(vx_common *common, vx_kept_player *player);
/* The player's data, online or kept, or NULL. */
vx_mod_data *vx_player_mod_data(vx_common *common, uint32_t number);

/* For a new avatar, and for one that leaves. */
void vx_offline_join(vx_offline *offline, vx_avatar *avatar);
void vx_offline_leave(vx_offline *offline, vx_avatar *avatar);

void vx_offline_step(vx_common *common);
void vx_offline_write_digest(const vx_offline *offline, vx_writer *out);
void vx_offline_free(vx_offline *offline);
