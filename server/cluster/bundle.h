/* All that travels with a player: the belongings and components of each named group of worlds, and
 * mods' values. It is a row of entries, so two bundles one after the other are a bundle. */
#pragma once

#include "server/accounts/players.h"
#include "world/items/items.h"

enum { VX_MAX_BUNDLE = 16 << 20, VX_MAX_BUNDLE_ENTRIES = 200000 };

/* Stored. Any other kind is from a newer release, and is carried along. */
typedef enum vx_bundle_kind {
    VX_BUNDLE_COMPONENTS = 1,
    VX_BUNDLE_BELONGINGS,
    VX_BUNDLE_VALUE
} vx_bundle_kind;

typedef struct vx_bundle_entry {
    uint8_t kind;
    vx_bytes name;  /* a group, or MOD:KEY */
    vx_bytes value; /* as in the player's or the mod's record */
} vx_bundle_entry;

/* False at the end, and after a failure. */
bool vx_bundle_next(vx_reader *reader, vx_bundle_entry *entry);
vx_err vx_bundle_check(vx_bytes bundle);

/* These work on a stored player, whose `parked` has been read. Put the record afterwards. */

/* Appends what they have. What is damaged is left out. */
vx_err vx_bundle_copy(vx_store *store, const vx_player *player, vx_writer *bundle);
/* Takes from them what vx_bundle_copy() has just yielded. */
void vx_bundle_remove(vx_store *store, vx_player *player, vx_bytes bundle);

typedef struct vx_bundle_leftovers {
    vx_writer rest;      /* items without room, and entries of unknown kinds */
    vx_writer overruled; /* components and values that differ from an earlier entry */
} vx_bundle_leftovers;

/* Gives a checked bundle to a player who has nothing. Later items of a group join the first. */
void vx_bundle_unpack(vx_store *store, vx_items *items, vx_player *player, vx_bytes bundle,
                      vx_bundle_leftovers *leftovers);
