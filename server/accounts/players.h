/* The stored players, by key, and who owns each name. */
#pragma once

#include "server/accounts/identity.h"
#include "server/accounts/parked.h"
#include "world/level/record.h"
#include "world/storage/store.h"

typedef struct vx_accounts vx_accounts;

enum { VX_MAX_NAMES_OF_A_KEY = 8 };
enum { VX_NEWCOMER_SECONDS = 300 }; /* of play */

/* What is kept of a player between visits. Its place is in `world`, and its components and
 * belongings are those of `group`. The others are parked. */
typedef struct vx_player {
    uint32_t number; /* the author of their edits */
    char name[VX_MAX_NAME + 1];
    vx_actor_id actor; /* 0 until they have stood in the world */
    vx_motion motion;
    vx_vec3 look;
    vx_writer components;                               /* owned; see vx_write_components() */
    char names[VX_MAX_NAMES_OF_A_KEY][VX_MAX_NAME + 1]; /* all that the key owns */
    size_t name_count;
    uint64_t steps_played; /* over all visits, up to the last save */
    vx_writer belongings;  /* owned; see vx_belongings_write() */
    bool has_respawn;
    vx_pos respawn; /* where a mod has them return after a death; otherwise all zeroes */
    uint32_t world;
    uint32_t home; /* the latest world that was not temporary */
    vx_group group;
    bool unplaced;    /* they have not stood in this world, and `motion` means nothing */
    vx_parked parked; /* owned; empty unless vx_parked_read() has filled it */
} vx_player;

vx_err vx_player_check_name(const char *name);

/* Any thread. VX_ERR_NOT_FOUND for a key or a name that is new. */
vx_err vx_player_read(vx_store *store, const vx_public_key *key, vx_player *player);
void vx_player_free(vx_player *player);
/* `spelling` gets the name in the letter case that its owner first used. */
vx_err vx_name_read(vx_store *store, const char *name, vx_public_key *owner,
                    char spelling[VX_MAX_NAME + 1]);

/* These two park what the record has, and take out what was parked for the other world or group, or
 * else start afresh. `parked` must have been read. Put the record in the same step. */
void vx_player_change_world(vx_store *store, vx_player *player, const vx_world_record *world);
/* What is parked for the group must not be damaged. */
void vx_player_change_group(vx_store *store, vx_player *player, const vx_group *group);

void vx_name_write(vx_accounts *accounts, const char *name, const vx_public_key *owner);
/* `record` is an empty writer to work in. */
void vx_player_put(vx_store *store, const vx_public_key *key, const vx_player *player,
                   vx_writer *record);
/* Deletes the record, and frees the names. */
void vx_player_delete(vx_store *store, const vx_public_key *key, const vx_player *player);
/* Gives each key the other's record and names. A record is all zeroes for a key that is new. */
void vx_players_exchange(vx_accounts *accounts, const vx_public_key keys[2],
                         const vx_player *players);

/* At a login: gives a new player their number, and notes the name that they now use. */
void vx_player_register(vx_accounts *accounts, const vx_public_key *key, vx_player *player,
                        const char *name, bool name_is_new);
