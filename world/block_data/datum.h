/* One thing that a block holds, and its record. Each has its own, so that a change writes only
 * what changed, and what a missing mod left is never touched. */
#pragma once

#include "core/buffer.h"
#include "core/id.h"
#include "world/blocks/position.h"
#include "world/storage/keys.h"
#include "world/storage/tables.h"

/* The numbers are stored. */
typedef enum vx_datum_kind {
    VX_DATUM_VALUE = 1, /* named by a mod */
    VX_DATUM_TEXT,      /* named by a side */
    VX_DATUM_TIMER,     /* named by a mod */
    VX_DATUM_INVENTORY,
    /* What the inventory of a block that is gone held, until that is on the ground. */
    VX_DATUM_SPILL,
} vx_datum_kind;

enum {
    VX_DATUM_NAME_SIZE = VX_NAMESPACE_SIZE,
    VX_MAX_BLOCK_VALUE = 16 * 1024,
    VX_MAX_FACE_TEXT = 400,
    VX_MAX_TIMER_SECONDS = 1000000000,
};

typedef struct vx_datum {
    vx_ivec3 at;
    uint8_t kind; /* a vx_datum_kind, or one of a later release */
    bool damaged; /* then `value` is empty, and the record stays until it is replaced */
    char name[VX_DATUM_NAME_SIZE];
    vx_bytes value;        /* owned; as in the record */
    struct vx_datum *next; /* of the same block */
    void *open;            /* an inventory's decoded form, once somebody has asked for it */

    size_t place;  /* of a timer in its heap, or of a spill in their list */
    uint64_t wake; /* the tick at which a timer is next looked at */
} vx_datum;

typedef struct vx_datum_key {
    uint8_t data[VX_CHUNK_KEY_SIZE + 3 + VX_DATUM_NAME_SIZE];
    size_t size;
} vx_datum_key;

vx_datum_key vx_datum_key_of(const vx_datum *datum);
/* Fills in the place, the kind and the name. False for a key that means nothing. */
bool vx_datum_read_key(vx_bytes key, vx_datum *datum);
/* Whether the value suits the kind. Inventories are checked by whoever decodes them. */
vx_err vx_datum_check(unsigned kind, vx_bytes value);
/* Such as: the timer "farm". The caller frees it. */
char *vx_datum_describe(const vx_datum *datum);

/* By side; NULL ends them. */
extern const char *const vx_face_names[VX_SIDE_COUNT + 1];
/* VX_SIDE_COUNT if the name is none. */
vx_side vx_face_named(const char *name);

typedef struct vx_face_text {
    uint32_t colour; /* 0xRRGGBB */
    char text[VX_MAX_FACE_TEXT + 1];
} vx_face_text;

void vx_write_face_text(vx_writer *value, const vx_face_text *text);

/* These read values that have passed the check. The first gives a script's stored text. */
vx_bytes vx_datum_stored_text(vx_bytes value);
vx_face_text vx_datum_face_text(vx_bytes value);
uint64_t vx_datum_due(vx_bytes value);

/* A timer runs for at least one step. */
static inline uint64_t vx_timer_steps(double seconds) {
    const double steps = ceil(seconds * 1000 / VX_STEP_MS - 1e-6);
    return steps > 1 ? (uint64_t)steps : 1;
}

/* ---- Copies ---- */

/* A copy of what one block holds is a run of these. It names no place, and its timers count the
 * steps that are left, so it can be put on any block at any time. */
typedef struct vx_copied_datum {
    unsigned kind;
    char name[VX_DATUM_NAME_SIZE];
    vx_bytes value;
} vx_copied_datum;

void vx_copy_add(vx_writer *copy, unsigned kind, const char *name, vx_bytes value);
/* False at the end, or at one that is malformed. */
bool vx_copy_next(vx_reader *copy, vx_copied_datum *datum);
/* Empty if it has none. */
vx_bytes vx_copy_find(vx_bytes copy, vx_datum_kind kind, const char *name);
