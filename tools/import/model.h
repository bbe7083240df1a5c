/* A build from another program: turned to our axes, but still with that program's names and
 * colours. See docs/modding/import.md. */
#pragma once

#include "core/array.h"
#include "core/vec.h"

enum {
    VX_IMPORT_MAX_FILE = 80 << 20,
    VX_IMPORT_MAX_INFLATED = 64 << 20,
    VX_IMPORT_MAX_BLOCKS = 256 * 256 * 256,
    VX_IMPORT_MAX_STATES = 32768,
    VX_IMPORT_MAX_NAME = 512, /* bytes, with the properties */
};

typedef enum vx_import_finish {
    VX_FINISH_PLAIN,
    VX_FINISH_GLASS,
    VX_FINISH_EMISSIVE,
} vx_import_finish;

/* One kind of block in the file. */
typedef struct vx_import_state {
    char *name;       /* in lower case; NULL for a colour */
    char *properties; /* "key=value,key=value", in the allocation of `name` */
    uint32_t colour;  /* 0xRRGGBB */
    vx_import_finish finish;
} vx_import_state;

/* X(name, its key in JSON, its words for people) */
#define VX_IMPORT_OMISSIONS(X)                                         \
    X(ENTITIES, "entities", "entities")                                \
    X(CONTENTS, "container_contents", "contents of containers")        \
    X(BLOCK_DATA, "block_data", "data of other blocks, such as signs") \
    X(BIOMES, "biomes", "biomes")                                      \
    X(HIDDEN, "hidden_nodes", "hidden objects and groups")             \
    X(FRAMES, "animation_frames", "later frames of animations")

typedef enum vx_import_omission {
#define VX_OMISSION(name, key, words) VX_OMITTED_##name,
    VX_IMPORT_OMISSIONS(VX_OMISSION)
#undef VX_OMISSION
        VX_OMISSION_KINDS
} vx_import_omission;

typedef struct vx_import_model {
    const char *format; /* "vox", "schem" or "mts" */
    uint32_t version;
    vx_ivec3 size;
    uint16_t *cells; /* 0 for nothing, or 1 + an index into `states` */
    VX_ARRAY(vx_import_state) states;
    size_t omitted[VX_OMISSION_KINDS];
    size_t by_chance; /* blocks and layers that the file places only sometimes */
} vx_import_model;

/* Tells the format by the content, and trusts nothing. What the file leaves to chance is drawn from
 * `seed`, or all kept if that is NULL. Free the model after a failure too. */
vx_err vx_import_read(vx_bytes file, const uint64_t *seed, vx_import_model *model);
void vx_import_model_free(vx_import_model *model);

/* As in a level, x runs fastest, then z, then y. */
static inline uint16_t *vx_import_cell(const vx_import_model *model, int x, int y, int z) {
    const vx_ivec3 size = model->size;
    return &model->cells[((size_t)y * (size_t)size.z + (size_t)z) * (size_t)size.x + (size_t)x];
}

static inline size_t vx_import_volume(vx_ivec3 size) {
    return (size_t)size.x * (size_t)size.y * (size_t)size.z;
}

/* Copies the value of `key`, which is empty if the state has none. Returns `value`. */
const char *vx_import_property(const vx_import_state *state, const char *key,
                               char value[VX_IMPORT_MAX_NAME + 1]);
/* From "name" or "name[key=value,...]". The caller frees its name. */
vx_import_state vx_import_state_parse(const char *text);

/* ---- For the readers ---- */

/* Refuses a box that is empty or over the limit. */
vx_err vx_import_check_size(vx_ivec3 size);
/* Makes the cells, of a size that has passed that. */
void vx_import_allocate(vx_import_model *model, vx_ivec3 size);
/* Adds what vx_import_state_parse() makes of the text, and gives its cell value. */
vx_err vx_import_add_state(vx_import_model *model, const char *text, uint16_t *cell);
/* Refuses a name that is empty, too long or not printable. */
vx_err vx_import_check_name(vx_bytes name);
