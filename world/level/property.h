/* A component's fields, declared once. Saving, replication, data files and commands all go through
 * these declarations. */
#pragma once

#include "core/buffer.h"
#include "core/json.h"
#include "world/blocks/position.h"

/* The numbers are stored and sent, so types are only ever added. */
typedef enum vx_value_type {
    VX_VALUE_BOOL = 1, /* bool */
    VX_VALUE_INT,      /* int32_t */
    VX_VALUE_FLOAT,    /* float */
    VX_VALUE_VEC3,     /* vx_vec3 */
    VX_VALUE_ID,       /* vx_id; an empty text means none */
    VX_VALUE_TEXT,     /* char[], printable, of at most VX_VALUE_TEXT_SIZE */
    VX_VALUE_ACTOR,    /* vx_actor_id */
    VX_VALUE_DOUBLE,   /* double */
    VX_VALUE_DVEC3,    /* double[3] */
    VX_VALUE_JSON,     /* char[] of at most VX_VALUE_JSON_SIZE: any one JSON value, as text */
    VX_VALUE_TYPES
} vx_value_type;

enum {
    VX_VALUE_TEXT_SIZE = 256,
    VX_VALUE_JSON_SIZE = 2048,
    VX_PROPERTY_NAME_SIZE = 48,
    VX_MAX_PROPERTIES = 64
};

typedef struct vx_value {
    vx_value_type type;
    union {
        bool flag;
        int32_t integer;
        float number;
        vx_vec3 vector;
        char text[VX_VALUE_JSON_SIZE]; /* an identifier's and JSON's too */
        double reals[3];               /* a double is the first */
        uint64_t actor;
    };
} vx_value;

/* The type as a byte, then the value as a blob. A reader that does not know the type skips the
 * value, and gets one whose `type` is VX_VALUE_TYPES. */
void vx_write_value(vx_writer *writer, const vx_value *value);
void vx_read_value(vx_reader *reader, vx_value *value);
bool vx_value_equal(const vx_value *a, const vx_value *b);
/* A new reference. */
json_t *vx_value_json(const vx_value *value);

typedef enum vx_property_flag {
    VX_SAVED = 1 << 0,
    VX_REPLICATED = 1 << 1, /* every client that sees the actor is told */
    VX_READ_ONLY = 1 << 2,  /* files and commands cannot set it */
    VX_OWNER_ONLY = 1 << 3, /* only the player whose actor it is, even with VX_REPLICATED */
} vx_property_flag;

typedef struct vx_property {
    const char *name;
    vx_value_type type;
    size_t offset, size;
    unsigned flags;
    double min, max; /* of a number, or of each part of a vector */
    const char *help;
} vx_property;

/* VX_PROPERTY(vx_body, physique.width, "width", FLOAT, VX_SAVED, .min = 0, .max = 8, .help = "m")
 */
#define VX_PROPERTY(owner, member, name, type, flag_bits, ...)                        \
    {                                                                                 \
        name, VX_VALUE_##type, offsetof(owner, member), sizeof(((owner *)0)->member), \
            .flags = (flag_bits), __VA_ARGS__                                         \
    }

vx_value vx_property_get(const vx_property *property, const void *data);
/* Checks the type and the range, and changes nothing if they are wrong. */
vx_err vx_property_put(const vx_property *property, void *data, const vx_value *value);

/* Both yield a value of the property's type. A bare identifier takes the namespace given, or base.
 * As text, a vector is "X,Y,Z". */
vx_err vx_property_read_json(const vx_property *property, const vx_json *node, const char *mod,
                             vx_value *value);
vx_err vx_property_parse(const vx_property *property, const char *text, vx_value *value);
