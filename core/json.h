/* Data files in JSON, read as people save them: with a BOM, in UTF-16, with CRLF, comments and
 * trailing commas, and with keys in any letter case. Duplicate keys are refused; those that differ
 * in case only by the accessors, so that free-form values may have them. Every message
 * reads "FILE:LINE: key.path[2]: cause". Any thread. */
#pragma once

#include <jansson.h>

#include "core/id.h"
#include "core/vec.h"
#include "core/vfs.h"

enum { VX_JSON_MAX_SIZE = 4 << 20, VX_JSON_MAX_DEPTH = 32, VX_JSON_MAX_VALUES = 500000 };

/* A value and its place. VX_EACH (member, node) walks an object or an array in the file's order. */
typedef struct vx_json {
    json_t *value;
    const char *key; /* as typed, in a member of an object; otherwise NULL */
    struct vx_json *items;
    size_t count;
    const struct vx_json *parent;
    const struct vx_json *twin; /* an object's first member that repeats a key in another case */
    const char *file;
    int line;
} vx_json;

/* The top level must be an object or an array. `name` is for messages. */
vx_err vx_json_parse(const char *name, vx_bytes bytes, vx_json **root);
/* With another limit than VX_JSON_MAX_DEPTH. */
vx_err vx_json_parse_deep(const char *name, vx_bytes bytes, int max_depth, vx_json **root);
/* VX_ERR_NOT_FOUND only if the file is missing. */
vx_err vx_json_load(const vx_vfs *vfs, const char *path, vx_json **root);
void vx_json_free(vx_json *root);

/* Puts the node's place before the current message. */
void vx_json_locate(const vx_json *node);
/* VX_ERR_INVALID with a new message about `node`. */
#define vx_json_fail(node, ...) (vx_error_set(__VA_ARGS__), vx_json_locate(node), VX_ERR_INVALID)
/* Yields `err`, and places its message at `node` if it is a failure. */
vx_err vx_json_context(const vx_json *node, vx_err err);

/* The member `key` of `node`, or `node` itself if `key` is NULL. NULL if that is absent or null,
 * or if `node` is NULL. */
const vx_json *vx_json_get(const vx_json *node, const char *key);
/* Fails unless the member is there. */
vx_err vx_json_require(const vx_json *object, const char *key);
/* Fails if `object` is not one, or has a key outside `keys`, which NULL ends. NULL passes. */
vx_err vx_json_check_keys(const vx_json *object, const char *const *keys);
#define VX_JSON_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Checks the member "format", which is 1 if absent. VX_ERR_VERSION if it is above `newest`. */
vx_err vx_json_check_format(const vx_json *root, int newest);

/* Each reads vx_json_get(node, key). If that is NULL it succeeds and leaves `*value` alone. */
vx_err vx_json_bool(const vx_json *node, const char *key, bool *value);
vx_err vx_json_int(const vx_json *node, const char *key, int min, int max, int *value);
vx_err vx_json_int64(const vx_json *node, const char *key, int64_t min, int64_t max,
                     int64_t *value);
vx_err vx_json_float(const vx_json *node, const char *key, float min, float max, float *value);
vx_err vx_json_double(const vx_json *node, const char *key, double min, double max, double *value);
/* Both are [x, y, z], each in the range. */
vx_err vx_json_vec3(const vx_json *node, const char *key, float min, float max, vx_vec3 *value);
vx_err vx_json_ivec3(const vx_json *node, const char *key, int min, int max, vx_ivec3 *value);
/* At most `max_size` bytes. The text lasts as long as the root. */
vx_err vx_json_string(const vx_json *node, const char *key, size_t max_size, const char **value);
vx_err vx_json_id(const vx_json *node, const char *key, const char *default_namespace,
                  vx_id *value);
/* The index of the text among `words`, which NULL ends, in any letter case. */
vx_err vx_json_word(const vx_json *node, const char *key, const char *const *words, int *value);

/* These two give an empty node if it is absent, so the result can always be walked and queried. */
vx_err vx_json_object(const vx_json *node, const char *key, const vx_json **value);
vx_err vx_json_array(const vx_json *node, const char *key, size_t min_count, size_t max_count,
                     const vx_json **value);
