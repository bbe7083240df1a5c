/* Bans, mutes, the allow list and invites: four lists of one shape. All of it is in memory, and a
 * change is part of its step's commit. Main thread only. */
#pragma once

#include "core/map.h"
#include "server/accounts/identity.h"
#include "server/tape/time.h"
#include "world/storage/clock.h"
#include "world/storage/store.h"

typedef enum vx_list { VX_BANS, VX_MUTES, VX_ALLOWED, VX_INVITES, VX_LIST_COUNT } vx_list;

enum { VX_TARGET_SIZE = VX_KEY_TEXT_SIZE, VX_MAX_REASON = 200, VX_MAX_LISTINGS = 20000 };

/* The range of every address, IPv6 too. Staff match no address. */
#define VX_EVERYONE "0.0.0.0/0"

typedef struct vx_listing {
    /* A key in hexadecimal, a name in lower case or an address range; or an invite's hash. */
    char target[VX_TARGET_SIZE];
    char name[VX_MAX_NAME + 1]; /* of the key's player, if known; or an invite's id */
    char by[VX_MAX_NAME + 1];
    char reason[VX_MAX_REASON + 1];
    int64_t since_ms, until_ms; /* the end is 0 if there is none */
} vx_listing;

typedef struct vx_lists {
    /* The owner sets these, and they outlive it. */
    vx_store *store;
    const vx_world_clock *clock;
    const vx_time *now;

    /* May be NULL. Hears of each change but an expiry. `listing` is NULL for a removal. */
    void (*on_change)(void *listener, vx_list list, const char *target, const vx_listing *listing);
    void *listener;

    vx_writer scratch;
    vx_map by_target[VX_LIST_COUNT];
    /* The key of each damaged record that names no target, as blobs. */
    vx_writer odd_keys[VX_LIST_COUNT];
} vx_lists;

vx_err vx_lists_load(vx_lists *lists);
/* All of an entry but its target. */
void vx_listing_encode(vx_writer *record, const vx_listing *listing);
vx_err vx_listing_decode(vx_bytes value, vx_listing *listing);
bool vx_listing_target_is_valid(const char *target);
/* Gives the entry as it stands if its value is damaged. False if the key means nothing. */
bool vx_listing_read_key(vx_bytes key, vx_list *list, vx_listing *listing);
/* Whether a stored entry can be read. */
vx_err vx_listing_record_check(const vx_record *record);
/* A description such as "the ban of ann", to be freed; NULL if the key is invalid. */
char *vx_listing_record_name(vx_bytes key);
/* For a lost ban or mute, stores one without an end. If the key is empty or names nobody, that is
 * for every address. False for a key of another list. */
bool vx_listing_record_replace(vx_store *store, vx_bytes key);
void vx_lists_free(vx_lists *lists);

/* NULL if there is no entry, or it has expired. Valid until the list changes. */
const vx_listing *vx_list_find(const vx_lists *lists, vx_list list, const char *target);
/* Replaces any entry for the same target. */
vx_err vx_list_put(vx_lists *lists, vx_list list, const vx_listing *listing);
/* Returns whether an unexpired entry was removed. */
bool vx_list_remove(vx_lists *lists, vx_list list, const char *target);
/* For another server's change: puts the entry whatever the list's size, or with NULL removes it,
 * and tells no listener. */
void vx_list_adopt(vx_lists *lists, vx_list list, const char *target, const vx_listing *listing);
/* Removes the target's entry if it has expired, even if the wall clock is wrong. */
void vx_list_prune_target(vx_lists *lists, vx_list list, const char *target);
/* Exchanges the entries of two targets, in every list. */
void vx_lists_swap(vx_lists *lists, const char *one, const char *other);

/* " until DATE: REASON", or whichever part there is. Returns `text`. */
enum { VX_TERMS_SIZE = VX_MAX_REASON + 48 };
const char *vx_listing_terms(const vx_listing *listing, char text[VX_TERMS_SIZE]);
