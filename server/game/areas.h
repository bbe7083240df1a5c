/* Boxes of blocks that only some may change by hand. All are in memory, and a change is part of its
 * step's commit. Main thread only. */
#pragma once

#include "core/array.h"
#include "proto/packets.h"
#include "world/storage/store.h"

enum { VX_AREA_NAME_SIZE = 33, VX_MAX_AREAS = 10000, VX_MAX_TRUSTED = 32 };
enum { VX_CLAIM_CLEARANCE = 16 }; /* blocks that claims keep from the spawn, protected or not */

typedef struct vx_block_box {
    vx_ivec3 low, high; /* both belong to it */
} vx_block_box;

static inline bool vx_block_boxes_overlap(vx_block_box a, vx_block_box b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline bool vx_block_box_holds(vx_block_box box, vx_ivec3 at) {
    return vx_block_boxes_overlap(box, (vx_block_box){at, at});
}

typedef struct vx_area_member {
    uint32_t number; /* 0 for nobody */
    char name[VX_MAX_NAME + 1];
} vx_area_member;

typedef struct vx_area {
    char name[VX_AREA_NAME_SIZE];
    vx_block_box box;
    vx_area_member owner, trusted[VX_MAX_TRUSTED];
    size_t trusted_count;
    bool at_spawn; /* staff gave it to its owner while it was near the spawn, so it holds there */
    bool damaged;  /* its box is unknown, so it closes the whole world */
    vx_writer odd_key; /* owned; the key of a damaged record, if that is not a valid name */
} vx_area;

/* All zeroes at the start. */
typedef struct vx_areas {
    vx_store *store;
    VX_ARRAY(vx_area *) all;
    VX_ARRAY(vx_block_box) boxes; /* of the same, side by side for the search at every edit */
} vx_areas;

vx_err vx_areas_load(vx_areas *areas, vx_store *store);
/* Whether a stored area can be read. */
vx_err vx_area_record_check(const vx_record *record);
/* Stores a damaged area in the place of a lost one. The key is empty if that has no name. */
void vx_area_record_replace(vx_store *store, vx_bytes key);
void vx_areas_free(vx_areas *areas);

/* In any letter case; NULL if there is none. */
vx_area *vx_area_named(const vx_areas *areas, const char *name);
/* The smallest that holds the block, or NULL. With `near_spawn`, only those that hold there count.
 */
const vx_area *vx_area_at(const vx_areas *areas, vx_ivec3 at, bool near_spawn);
/* Whether the rules of `a` apply where both hold a block: the smaller comes first. */
bool vx_area_precedes(const vx_area *a, const vx_area *b);
/* Near the spawn a player's area is not in force, unless staff gave it to them there. */
bool vx_area_holds_at_spawn(const vx_area *area);
bool vx_area_admits(const vx_area *area, uint32_t player_number);
/* Whether the box overlaps a player's area in which this player may not build. */
bool vx_areas_overlap_claim(const vx_areas *areas, vx_block_box box, uint32_t player_number);

/* Copies the area, whose name must be free. */
void vx_area_add(vx_areas *areas, const vx_area *area);
/* After a change to its members. */
void vx_area_save(vx_areas *areas, const vx_area *area);
void vx_area_delete(vx_areas *areas, vx_area *area);
