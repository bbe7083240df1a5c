/* All worlds of a server, loaded or not. A world is loaded when it is asked for, and unloaded once
 * nothing is in it and nothing holds it. The main one always stays. */
#pragma once

#include "server/game/game.h"

enum {
    VX_MAX_WORLDS = 16384, /* with those that are set aside */
    VX_MAX_LOADED_WORLDS = 1024,
};

/* It lasts until its data has been purged, so keep its number beyond a step, not a pointer. */
typedef struct vx_world_entry {
    vx_world_record record; /* after a change, call vx_worlds_save_record() */
    vx_game *game;          /* NULL unless it is loaded */

    /* The rest belongs to loading.c. */
    bool queued, read_ahead;
    struct vx_read_ahead *reading;
    uint64_t wanted_tick;
    vx_err failure; /* of the latest try to load it */
    char *failure_message;
    uint64_t failed_tick;
} vx_world_entry;

/* The state of operations.c. */
typedef struct vx_purging {
    VX_ARRAY(vx_world_entry *) waiting;
    vx_world_entry *entry;
    struct vx_world_job *job; /* on that; or NULL */
} vx_purging;

typedef struct vx_worlds {
    vx_common common;
    vx_game *main;                  /* a reset replaces it, at the start of a step */
    VX_ARRAY(vx_world_entry *) all; /* by rising number */
    vx_map by_number;
    vx_map by_name;                    /* those that are ready, or being made */
    VX_ARRAY(vx_world_entry *) wanted; /* to be loaded */
    VX_ARRAY(struct vx_journey *) journeys;
    vx_map journeys_by_avatar;
    VX_ARRAY(struct vx_world_operation *) operations;
    vx_purging purging;
    bool stopping;
} vx_worlds;

/* ---- Finding ---- */

/* In any stage. NULL if there is none. */
vx_world_entry *vx_worlds_numbered(const vx_worlds *worlds, uint32_t number);
/* One that is ready and has exactly that name, or NULL. */
vx_world_entry *vx_worlds_named(const vx_worlds *worlds, const char *name);
/* One that is ready, in any letter case. The message offers the nearest name. */
vx_err vx_worlds_find(const vx_worlds *worlds, const char *name, vx_world_entry **entry);

static inline bool vx_world_has_its_name(const vx_world_entry *entry) {
    return entry->record.stage == VX_WORLD_READY || entry->record.stage == VX_WORLD_MAKING;
}

static inline vx_world_entry *vx_world_entry_of(const vx_game *game) {
    return VX_CONTAINER_OF(game->record, vx_world_entry, record);
}

/* ---- Changing the list ---- */

/* Checks a name as somebody has typed it, and gives it in lower case. */
vx_err vx_world_name_fold(const char *name, char folded[VX_WORLD_NAME_SIZE]);
/* Together, whether a world of that name can be added. */
vx_err vx_worlds_check_free(const vx_worlds *worlds, const char *name);
vx_err vx_worlds_check_room(const vx_worlds *worlds);

/* What a new world has unless it is told otherwise. It lacks a name, a terrain and a seed. */
vx_world_record vx_world_record_default(const vx_worlds *worlds);
/* Gives it its number. Its stage is VX_WORLD_READY, or VX_WORLD_MAKING until its data is there. */
vx_err vx_worlds_add(vx_worlds *worlds, vx_world_record record, vx_world_entry **added);
void vx_worlds_save_record(vx_worlds *worlds, const vx_world_entry *entry);
/* Any stage but VX_WORLD_READY frees its name, sends its players away and unloads it. Only a name
 * that is free can become ready. The main world must get a successor in the same step. */
void vx_worlds_set_stage(vx_worlds *worlds, vx_world_entry *entry, vx_world_stage stage);
/* If the world has its name, the new one must be free. */
void vx_worlds_set_name(vx_worlds *worlds, vx_world_entry *entry, const char *name);
/* For one that is neither loaded nor loading, and whose data is gone. */
void vx_worlds_forget(vx_worlds *worlds, vx_world_entry *entry);

/* For the start and the stop: these two leave the store alone. */
vx_world_entry *vx_worlds_insert(vx_worlds *worlds, const vx_world_record *record);
void vx_world_entry_destroy(vx_world_entry *entry);
