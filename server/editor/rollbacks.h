/* What each rollback covers. The world keeps that, since a rollback also takes back edits that lie
 * under later work, and so changes no block for them until that work is taken back too. Undoing a
 * rollback is a rollback of its author. Any one thread at a time. */
#pragma once

#include "core/map.h"
#include "server/accounts/authors.h"
#include "server/game/areas.h"

/* In the place of a rollback's author: all but other rollbacks. No change has it. */
#define VX_EVERY_AUTHOR (VX_AUTHOR_MOD - 1)

typedef struct vx_rollback {
    uint32_t number, author;
    int64_t from_ms, to_ms;
    uint64_t end_stamp; /* the journal's end when it was ordered */
    vx_block_box box;
} vx_rollback;

/* Who changed which block, and when. */
typedef struct vx_journal_entry {
    uint32_t author;
    vx_ivec3 at;
    int64_t unix_ms;
    uint64_t stamp;
} vx_journal_entry;

/* Those of one world. They are numbered across all. All zeroes is none. */
typedef struct vx_rollbacks {
    VX_ARRAY(struct vx_listed_rollback {
        vx_rollback rollback;
        size_t earlier; /* 1 + the index of the one before with this author, or 0 */
    })
    all;
    vx_map by_author, by_number; /* 1 + an index; by author, the latest */
    vx_map elsewhere;            /* 1 + the world of each other one */
} vx_rollbacks;

/* `who` ordered it. Main thread. Both take the world's store. */
void vx_rollback_write(vx_store *store, const vx_rollback *rollback, const char *who);
vx_err vx_rollbacks_load(vx_store *store, vx_rollbacks *rollbacks);
/* In rising order of number. */
void vx_rollbacks_add(vx_rollbacks *rollbacks, vx_rollback rollback);
void vx_rollbacks_free(vx_rollbacks *rollbacks);

/* The rollback that makes changes as `author`. NULL if there is none, or its record does not say
 * what it covers. */
const vx_rollback *vx_rollbacks_find(const vx_rollbacks *rollbacks, uint32_t author);
/* Whether that rollback was in another world, and in which. */
bool vx_rollback_is_elsewhere(const vx_rollbacks *rollbacks, uint32_t author, uint32_t *world);
/* The latest that was aimed at `author`, or NULL. */
const vx_rollback *vx_rollbacks_latest_of(const vx_rollbacks *rollbacks, uint32_t author);

bool vx_rollback_covers(const vx_rollback *rollback, const vx_journal_entry *entry);
/* Whether any rollback covers the entry, even one that was undone. */
bool vx_rollbacks_cover(const vx_rollbacks *rollbacks, const vx_journal_entry *entry);

#define VX_NOT_TAKEN_BACK UINT32_MAX
/* The number of the rollback since which the entry has been taken back without a break. */
uint32_t vx_rollbacks_taken_back_since(const vx_rollbacks *rollbacks,
                                       const vx_journal_entry *entry);
