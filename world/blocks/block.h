/* A placed block, and the types that blocks have. */
#pragma once

#include "core/array.h"
#include "core/buffer.h"
#include "core/id.h"
#include "core/map.h"
#include "world/blocks/position.h"
#include "world/blocks/renames.h"
#include "world/blocks/terrain_list.h"

/* The type's number in the low 16 bits and the orientation above them. Zero is air. */
typedef uint32_t vx_block;

enum {
    VX_AIR = 0,
    VX_MAX_BLOCK_TYPES = 65536,
    VX_ORIENTATIONS = 24, /* the turns of a cube; 0 leaves it as it is */
    VX_MAX_SHAPE_BOXES = 8,
    VX_SHAPE_GRID = 16, /* shapes are drawn in sixteenths of a block */
    VX_MAX_BLOCK_TAGS = 32,
    VX_MAX_BLOCK_INVENTORIES = 8,
    VX_MAX_BLOCK_SLOTS = 256, /* in each */
    VX_MAX_LIGHT = 15,
    VX_MAX_FIELD_REACH = 128,
    VX_MAX_FIELD_STRENGTH = 100,
};

static inline vx_block vx_block_make(uint16_t type, unsigned orientation) {
    return type | (uint32_t)orientation << 16;
}

static inline uint16_t vx_block_type_number(vx_block block) {
    return (uint16_t)block;
}

static inline unsigned vx_block_orientation(vx_block block) {
    return block >> 16;
}

/* Turns a vector of the block's own frame into the world's. It makes `orientation` % 4 quarter
 * turns about y (z to x), then tilts y to +y, -y, +z, -z, +x or -x, by `orientation` / 4. */
vx_ivec3 vx_orientation_apply(unsigned orientation, vx_ivec3 vector);
/* The one turn that does the same as these two. */
unsigned vx_orientation_compose(unsigned first, unsigned then);

typedef struct vx_shape_box {
    uint8_t min[3], max[3];
} vx_shape_box;

typedef struct vx_shape {
    uint8_t count;
    vx_shape_box boxes[VX_MAX_SHAPE_BOXES];
} vx_shape;

/* Refuses too many boxes, and any that is empty or leaves the block. */
vx_err vx_shape_check(const vx_shape *shape);
vx_shape vx_shape_turn(const vx_shape *shape, unsigned orientation);
/* Whether the boxes together leave no gap in the block. */
bool vx_shape_is_full(const vx_shape *shape);

typedef enum vx_emission_kind { VX_EMITS_NOTHING, VX_EMITS_RADIAL, VX_EMITS_BOX } vx_emission_kind;

/* The force field that one block gives out. Lengths are in blocks, at most VX_MAX_FIELD_REACH. */
typedef struct vx_emission {
    vx_emission_kind kind;
    /* Radial: m/s² toward the block's centre (negative pushes), in full out to `full_reach` and
     * fading in a straight line to nothing at `reach`. */
    float strength;
    int32_t full_reach, reach;
    /* Box: m/s² in the blocks from `min` to `max` inclusive, counted from the emitter. The box
     * and the acceleration both turn with the block. */
    vx_vec3 acceleration;
    vx_ivec3 min, max;
} vx_emission;

bool vx_emission_equal(const vx_emission *a, const vx_emission *b);

typedef enum vx_noise_field {
    VX_SOLIDITY,
    VX_HUMIDITY,
    VX_TEMPERATURE,
    VX_RICHNESS,
    VX_NOISE_FIELDS
} vx_noise_field;

/* A value qualifies when min <= value < max. An open end is -FLT_MAX or FLT_MAX. */
typedef struct vx_range {
    float min, max;
} vx_range;

/* One place where the generator may choose a type. */
typedef struct vx_occurrence {
    vx_range ranges[VX_NOISE_FIELDS];
    uint16_t weight;
    vx_terrain_list terrains;
} vx_occurrence;

enum { VX_MAX_OCCURRENCES = 4 };

typedef enum vx_block_flag {
    VX_BLOCK_SOLID = 1 << 0,       /* its shape stops actors */
    VX_BLOCK_OPAQUE = 1 << 1,      /* its shape stops sight */
    VX_BLOCK_REPLACEABLE = 1 << 2, /* a block may be placed into it, as into air */
    VX_BLOCK_PLACEABLE = 1 << 3,   /* players may place it */
    VX_BLOCK_REMOVABLE = 1 << 4,   /* players may remove it */
    VX_BLOCK_FULL_CUBE = 1 << 5,   /* its shape fills the block */
    VX_BLOCK_MISSING = 1 << 6, /* its mod is not loaded: a solid cube that players cannot edit */
    VX_BLOCK_USABLE = 1 << 7,  /* a click uses it, and does not build on it */
} vx_block_flag;

typedef enum vx_block_sound {
    VX_SOUND_PLACE,
    VX_SOUND_REMOVE,
    VX_SOUND_STEP,
    VX_BLOCK_SOUNDS
} vx_block_sound;

/* An inventory that each block of a type has. */
typedef struct vx_block_slots {
    char name[VX_NAMESPACE_SIZE];
    uint16_t size;
} vx_block_slots;

typedef struct vx_block_type {
    vx_id id;
    uint32_t flags;
    vx_shape shapes[VX_ORIENTATIONS]; /* already turned */
    uint8_t light_emitted;
    uint8_t light_blocked; /* levels lost inside it; VX_MAX_LIGHT stops all light */
    vx_emission emission;
    vx_id textures[VX_SIDE_COUNT]; /* by side of the unturned block; an empty text means none */
    vx_id sounds[VX_BLOCK_SOUNDS];
    VX_ARRAY(vx_id) tags; /* free gameplay flags */
    vx_id concealed_as;   /* an empty text if it is not; clients are not told */
    uint8_t occurrence_count;
    vx_occurrence occurrences[VX_MAX_OCCURRENCES];
    bool public_use; /* protection does not keep anyone from using it, or its inventories */
    uint8_t inventory_count;
    vx_block_slots inventories[VX_MAX_BLOCK_INVENTORIES];
} vx_block_type;

/* Fills a chunk whose record cannot be read. No mod defines it, so it is a missing type. */
#define VX_DAMAGED_BLOCK_ID "base:damaged"

/* By type number: the type that it was renamed to, or itself. Higher numbers stand for themselves,
 * so it is empty where nothing is renamed. */
typedef VX_ARRAY(uint16_t) vx_successors;

/* What a stored block is today. */
static inline vx_block vx_block_successor(const vx_successors *successors, vx_block block) {
    const uint16_t type = vx_block_type_number(block);
    return type < successors->count
               ? vx_block_make(successors->items[type], vx_block_orientation(block))
               : block;
}

/* The caller frees it. */
vx_successors vx_successors_copy(const vx_successors *successors);

/* Types by number. A number belongs to its identifier for the life of a world, so stored chunks,
 * loaded chunks and the wire all use the same ones. For the main thread and the stepper's: give
 * workers a copy of what they need. */
typedef struct vx_block_types {
    VX_ARRAY(vx_block_type *) all;
    /* The same flags again, dense for hot loops, with an entry for every possible number. */
    uint8_t *flags;
    vx_map by_id;
    uint32_t revision; /* grows whenever a type is added or defined */
    /* A renamed type keeps its number as a missing one, which no loaded chunk holds. The renames of
     * items are here too, since they are saved with this table. */
    vx_renames renames;
    uint32_t renames_revision; /* grows whenever those may have changed */
    vx_successors successors;  /* fixed once the mods are loaded */
} vx_block_types;

/* Starts with base:air as number 0. */
vx_block_types *vx_block_types_create(void);
void vx_block_types_destroy(vx_block_types *types);

/* The identifier's number, which is the next free one if it is new. It is a missing type until
 * it is defined. A world's saved table is reserved, in order, before any mod is read. An old
 * name gives the new one's number. */
vx_err vx_block_types_reserve(vx_block_types *types, const vx_id *id, uint16_t *number);
/* A plain solid, opaque cube that players may place and remove. */
vx_block_type vx_block_type_default(const vx_id *id);
/* Whether a block's orientation makes any difference. */
bool vx_block_type_has_sides(const vx_block_type *type);
/* Refuses a type that is outside the limits above, as vx_block_types_define() would. */
vx_err vx_block_type_check(const vx_block_type *type);
/* Copies `type` and its tags, replacing any earlier definition. It derives the turned shapes from
 * shapes[0], and VX_BLOCK_FULL_CUBE. */
vx_err vx_block_types_define(vx_block_types *types, const vx_block_type *type, uint16_t *number);
vx_block_types *vx_block_types_copy(const vx_block_types *types);
/* Makes every type of the mod a missing one, except air. They keep their numbers and stand-ins. */
void vx_block_types_forget(vx_block_types *types, const char *mod);
/* Derives the successors from the renames. */
vx_err vx_block_types_link_renamed(vx_block_types *types);
/* Replaces the renames with some that have the same successors. */
void vx_block_types_set_renames(vx_block_types *types, const vx_renames *renames);
/* What an identifier, which may be an old one, is called today. */
const vx_id *vx_block_types_present_id(const vx_block_types *types, const vx_id *id);
/* By its full identifier, or an old one. `number` may be NULL. */
bool vx_block_types_look_up(const vx_block_types *types, const vx_id *id, uint16_t *number);
/* For identifiers as people type them: the message names the nearest type. */
vx_err vx_block_types_find(const vx_block_types *types, const char *id, uint16_t *number);

/* The block's type must be in the table; chunk decoding and edits make sure of that. */
static inline const vx_block_type *vx_block_type_of(const vx_block_types *types, vx_block block) {
    return types->all.items[vx_block_type_number(block)];
}

static inline unsigned vx_block_flags(const vx_block_types *types, vx_block block) {
    return types->flags[vx_block_type_number(block)];
}

static inline const vx_shape *vx_block_shape(const vx_block_types *types, vx_block block) {
    return &vx_block_type_of(types, block)->shapes[vx_block_orientation(block)];
}

static inline bool vx_block_valid(const vx_block_types *types, vx_block block) {
    return vx_block_type_number(block) < types->all.count &&
           vx_block_orientation(block) < VX_ORIENTATIONS;
}

/* What a client needs of one type: no fields and no generation. The reader trusts nothing, and
 * defines the type under `number`, which must be in use or the next free one. */
void vx_block_type_write(vx_writer *writer, const vx_block_type *type);
vx_err vx_block_types_read(vx_block_types *types, uint32_t number, vx_bytes description);
