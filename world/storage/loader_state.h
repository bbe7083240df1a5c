/* What the loader's files share: loader.c has the holds and the unloading, regions.c the regions
 * and their scans, loading.c the queue and its tasks, fresh.c and late_passes.c the
 * decorating, and checkpoint.c the edits. */
#pragma once

#include "world/field/emitters.h"
#include "world/storage/history_index.h"
#include "world/storage/journal.h"
#include "world/storage/loader_def.h"
#include "world/storage/purge.h"
#include "world/storage/source.h"

enum {
    VX_LOADER_PRIORITIES = 1024, /* anything later counts as the last */
    VX_LOADER_MAX_TASKS = 192,
    /* With a decorator, loading runs only this many chunks ahead, so that urgent ones wait little.
     */
    VX_LOADER_MAX_FRESH = 512,
    /* Chunks taken from the queue in one step, and likewise unloaded. */
    VX_LOADER_STEP_BUDGET = 8192,
};

/* A ring. A list is one of these that stands for no item. */
typedef struct vx_linked_list {
    struct vx_linked_list *previous, *next;
} vx_linked_list;

static inline void vx_linked_list_init(vx_linked_list *node) {
    *node = (vx_linked_list){node, node};
}

static inline bool vx_linked_list_empty(const vx_linked_list *node) {
    return node->next == node;
}

static inline void vx_linked_list_append(vx_linked_list *node, vx_linked_list *item) {
    *item = (vx_linked_list){node->previous, node};
    node->previous->next = item;
    node->previous = item;
}

static inline void vx_linked_list_remove(vx_linked_list *item) {
    item->previous->next = item->next;
    item->next->previous = item->previous;
    vx_linked_list_init(item);
}

typedef enum vx_slot_state {
    VX_SLOT_EMPTY,
    VX_SLOT_QUEUED,  /* in the loader's queue */
    VX_SLOT_PARKED,  /* in its region's list, until the scans around it are done */
    VX_SLOT_LOADING, /* in a job */
    VX_SLOT_FRESH,   /* generated, and in the list of those to decorate */
    VX_SLOT_DECORATING,
    VX_SLOT_HELD, /* in the world */
    VX_SLOT_IDLE, /* in the world, and in the list of those to unload */
} vx_slot_state;

/* One chunk of a region. */
typedef struct vx_slot {
    union {
        vx_linked_list node;
        struct vx_load_job *job;
    };
    uint32_t holds;
    uint32_t idle_since; /* a step */
    uint16_t index, priority;
    uint8_t state;
    bool unsaved, damaged;
    bool in_view; /* it has been held for a player */
} vx_slot;

typedef struct vx_slots {
    struct vx_region *region;
    unsigned in_use;
    vx_slot at[VX_REGION_CHUNKS];
} vx_slots;

typedef struct vx_region {
    vx_ivec3 pos;
    vx_slots *slots; /* NULL while none of its chunks is wanted or loaded */

    /* A region whose chunks load pins itself and its 26 neighbours, as their fields reach in. */
    unsigned pins;
    bool pinning;
    unsigned unscanned; /* among those it pins */
    vx_linked_list parked;

    vx_linked_list scan_queue;
    uint16_t priority;
    struct vx_region_scan *scan;
    bool scanned;
    bool has_emitters;  /* the fields know it, perhaps from a scan that is being done again */
    bool scan_outdated; /* an edited chunk has left since the latest began */
    vx_region_plan plan;
    vx_chunk_set empty, with_actors, with_block_data;
    vx_undecorated undecorated;
} vx_region;

/* When a mod's missed passes are tried. Times are in steps. */
typedef struct vx_retry {
    vx_decorator_name mod;
    bool has_due;                 /* some region may have */
    uint32_t at, interval;        /* of the next round; 0 if none is planned */
    uint32_t paused_until, pause; /* after it had to be stopped */
} vx_retry;

typedef struct vx_unsaved_chunk {
    vx_ivec3 pos;
    uint32_t step;  /* of the first edit since it was written */
    uint64_t stamp; /* of that edit's journal record */
} vx_unsaved_chunk;

struct vx_loader {
    vx_loader_def def;
    vx_loader_watcher watcher;
    vx_block_watcher block_watcher;
    VX_ARRAY(vx_decorating_mod) decorators; /* those that work or are off */
    vx_decorator_names decorating_mods;     /* as stored */
    VX_ARRAY(vx_retry) retries;
    size_t changes_noted; /* of world->changes, by vx_loader_note_edits() */
    vx_source *source;
    vx_journal *journal;
    vx_purge purge;
    vx_history_index history_index;
    vx_block damaged_block;
    vx_emitting_types emitting;
    uint32_t step;
    bool store_full;
    uint32_t explored_while_full; /* regions */
    vx_loader_stats stats;
    vx_err read_failure;        /* the latest passing fault; its work is queued again */
    uint64_t read_failures;     /* since the start */
    uint32_t failure_logged_at; /* a step */

    vx_map regions;
    vx_linked_list scan_queue;
    size_t scans_queued;
    vx_linked_list queue[VX_LOADER_PRIORITIES];
    unsigned first_priority; /* nothing is queued before it */
    unsigned ration, ration_left;
    vx_linked_list idle;        /* oldest first */
    vx_linked_list fresh_queue; /* likewise */
    vx_map fresh;               /* their blocks, by position */

    VX_ARRAY(vx_unsaved_chunk) unsaved; /* oldest first, from `first_unsaved` on */
    size_t first_unsaved;
    uint64_t journaled_tick; /* of the latest block edit */
};

static inline vx_slot *vx_first_slot(const vx_linked_list *list) {
    return VX_CONTAINER_OF(list->next, vx_slot, node);
}

static inline vx_region *vx_slot_region(vx_slot *slot) {
    return VX_CONTAINER_OF(slot - slot->index, vx_slots, at)->region;
}

static inline vx_ivec3 vx_slot_pos(vx_slot *slot) {
    return vx_chunk_at_index(vx_slot_region(slot)->pos, slot->index);
}

static inline vx_region *vx_region_at(const vx_loader *loader, vx_ivec3 pos) {
    return vx_map_get(&loader->regions, vx_key_ivec3(pos));
}

static inline bool vx_loader_paused(const vx_loader *loader) {
    return loader->store_full && loader->explored_while_full >= loader->def.regions_while_full;
}

enum { VX_READ_CAUSE_SIZE = 160 };

/* Notes a passing fault in reading the chunk or region `pos`. Few of them reach the log. */
void vx_loader_read_failed(vx_loader *loader, vx_err err, const char *what, vx_ivec3 pos,
                           const char *cause);

/* regions.c */

/* NULL for a chunk that is neither wanted nor loaded. */
vx_slot *vx_slot_find(const vx_loader *loader, vx_ivec3 chunk);
/* For such a chunk. The caller queues the slot. */
vx_slot *vx_slot_claim(vx_loader *loader, vx_ivec3 chunk);
/* The slot must be in no list. It and its region may be gone afterwards. */
void vx_slot_vacate(vx_loader *loader, vx_slot *slot);
/* Whether its chunks can load. If not, the scans that it lacks are queued. */
bool vx_region_prepare(vx_loader *loader, vx_region *region, uint16_t priority);
/* Has the unexplored ones scanned again, so that new regions can tell where the old recipe ends. */
void vx_regions_follow_recipe(vx_loader *loader);
void vx_regions_start_scans(vx_loader *loader);
void vx_regions_free(vx_loader *loader);

/* loading.c */

/* The slot must be in no list or job. */
void vx_slot_enqueue(vx_loader *loader, vx_slot *slot);
/* Takes a slot that is not loaded out of its list or job. */
void vx_slot_withdraw(vx_loader *loader, vx_slot *slot);
void vx_loader_dispatch(vx_loader *loader);
/* Puts the chunk in the world. Takes over `voxels` and their `form`, which may be NULL. */
void vx_slot_install(vx_loader *loader, vx_slot *slot, vx_voxels voxels, vx_chunk_form *form,
                     vx_bytes actors);

/* fresh.c */

/* Installs a chunk that has been read or generated, or has it wait for the decorator. */
void vx_slot_arrive(vx_loader *loader, vx_slot *slot, vx_voxels voxels, vx_chunk_form *form,
                    vx_bytes actors);
vx_decoration vx_slot_decoration(const vx_loader *loader, vx_slot *slot, vx_voxels *voxels);
void vx_slot_drop_fresh(vx_loader *loader, vx_slot *slot);

/* late_passes.c */

void vx_slot_miss_pass(vx_loader *loader, vx_slot *slot, const vx_decorating_mod *mod);
/* For a chunk that arrives. Returns whether a mod can make up for a pass with it now. */
bool vx_slot_make_due(vx_loader *loader, vx_slot *slot);
/* A loaded chunk with a pass that is due, or NULL. */
vx_slot *vx_loader_next_late_pass(vx_loader *loader);
/* The chunk must be loaded and held. */
void vx_slot_take_late_passes(vx_loader *loader, vx_slot *slot);
/* Records which blocks have been edited in chunks that are owed a pass. */
void vx_loader_note_edits(vx_loader *loader);

/* checkpoint.c */

void vx_loader_journal_changes(vx_loader *loader, vx_moment moment);
void vx_loader_write_due(vx_loader *loader);
/* Writes the chunk whole, if it is unsaved. */
void vx_slot_write(vx_loader *loader, vx_slot *slot);
