/* A player in the game, who is in one world at a time. Their session and their viewer find it by
 * its id, which a move to another world does not change. */
#pragma once

#include "proto/ui.h"
#include "server/accounts/identity.h"
#include "server/accounts/players.h"
#include "server/game/belongings.h"
#include "server/game/load_area.h"
#include "server/game/mod_data.h"
#include "server/game/spawn_search.h"
#include "server/stats/log_budget.h"
#include "world/components/controller.h"
#include "world/level/record.h"

typedef struct vx_game vx_game;

/* All zeroes is none. */
typedef struct vx_avatar_id {
    uint32_t slot, generation;
} vx_avatar_id;

typedef enum vx_avatar_state {
    VX_AVATAR_ARRIVING, /* waiting for the ground that it will stand on */
    VX_AVATAR_PLAYING,
    VX_AVATAR_LEFT,
} vx_avatar_state;

/* The rate limits that outlast a visit, so that coming back does not refill them. */
typedef struct vx_player_limits {
    vx_allowance edit_rate, edit_sound_rate, field_rate, chat_rate, command_rate;
    vx_log_share log_share;
} vx_player_limits;

/* See digging.h. */
typedef struct vx_dig {
    bool active;
    vx_ivec3 at;
    vx_block block;
    const vx_item_type *tool; /* NULL for a bare hand */
    uint64_t ends;            /* a tick */
} vx_dig;

/* The members that every step reads come first, up to the start of `inputs`. */
typedef struct vx_avatar {
    vx_avatar_id id;
    vx_avatar_state state;
    vx_game *game;
    vx_actor_ref actor;
    /* Owned; the player is disconnected at the next step, and their packets are ignored. */
    char *kick_reason;
    vx_load_area area;
    uint64_t newest_input;
    int32_t input_lead;
    uint32_t saved_revision; /* the actor's, when its components were last compared */
    uint32_t alive_revision; /* the actor's, when its health was last looked at */
    uint32_t looks_imposed;
    uint64_t look_held_until; /* inputs up to this step do not turn the player */
    uint8_t wanted_view_distance;
    bool landing;    /* teleported, and held until there is known to be room */
    bool respawning; /* dead, and held until there is ground to stand on */
    bool announced;  /* subscribers have heard of the join, and not yet of the leave */
    vx_belongings belongings;
    vx_inputs inputs;

    const _Atomic uint32_t *round_trip_ms; /* its connection's; NULL without one */
    vx_identity identity;
    char language[VX_MAX_LANGUAGE + 1]; /* the client's; empty if it has named none */
    bool shows_forms;
    vx_player_limits limits;
    vx_allowance hit_rate, message_rate, item_rate;
    uint64_t counted_tick; /* up to which the record's steps_played goes */
    uint64_t moved_tick;   /* of the latest move between worlds, or 0 */
    uint8_t search_warps;  /* the actor's, when the search below last moved it */
    float fallen;          /* metres of the present fall along the uniform field */
    vx_dig dig;
    vx_spawn_search spawn_search;
    vx_player record; /* as it was last saved */
    vx_unknown_fields unknown_fields;
    vx_mod_data mod_data;
} vx_avatar;

typedef VX_ARRAY(vx_avatar *) vx_avatar_list;

enum { VX_REMEMBERED_LEAVERS = 1024 };

/* Those of all worlds. All zeroes at the start. */
typedef struct vx_avatars {
    vx_avatar_list all; /* oldest first; it shrinks only in vx_avatar_destroy() */
    VX_ARRAY(vx_avatar *) by_slot;
    VX_ARRAY(uint32_t) free_slots;
    vx_map by_name, by_number, by_key; /* those that have not left */
    uint32_t created;
    size_t present;                             /* arriving or playing */
    vx_allowance chat_rate, newcomer_chat_rate; /* of all together */
    struct {
        uint32_t number;
        vx_player_limits limits;
    } leavers[VX_REMEMBERED_LEAVERS]; /* by player number, which wraps */
} vx_avatars;

/* Takes over an avatar that has its identity, and gives it its id. */
void vx_avatars_add(vx_avatars *avatars, vx_avatar *avatar);
/* From then on only its id finds it. */
void vx_avatars_mark_left(vx_avatars *avatars, vx_avatar *avatar);
/* For one that has left. Not during an event, or a loop over the avatars. */
void vx_avatar_destroy(vx_avatars *avatars, vx_avatar *avatar);
void vx_avatars_free(vx_avatars *avatars);

/* NULL once it is destroyed. */
static inline vx_avatar *vx_avatar_get(const vx_avatars *avatars, vx_avatar_id id) {
    vx_avatar *avatar = id.slot < avatars->by_slot.count ? avatars->by_slot.items[id.slot] : NULL;
    return avatar && avatar->id.generation == id.generation ? avatar : NULL;
}

/* These find one that is arriving or playing, or yield NULL. Names match in any letter case. */
vx_avatar *vx_avatar_named(const vx_avatars *avatars, const char *name);
vx_avatar *vx_avatar_numbered(const vx_avatars *avatars, uint32_t player_number);
vx_avatar *vx_avatar_with_key(const vx_avatars *avatars, const vx_public_key *key);
