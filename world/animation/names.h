/* The names by which the pieces of a model refer to each other. */
#pragma once

#include "core/array.h"
#include "core/json.h"
#include "core/playback.h"

/* Lower case a-z, 0-9 and _. */
typedef struct vx_name {
    char text[VX_ANIMATION_NAME_SIZE];
} vx_name;

typedef VX_ARRAY(vx_name) vx_names;

/* Folds letter case. */
vx_err vx_name_parse(const char *text, vx_name *name);
/* In any letter case; -1 if it is not there. */
int vx_names_index(const vx_names *names, const char *text);
/* The same, but the failure says that there is no such `what`, and offers the nearest. */
vx_err vx_names_find(const vx_names *names, const char *what, const char *text, uint8_t *index);
/* Appends a new name, which a file gave at `node`. `plural` is for the message at the limit. */
vx_err vx_names_add(vx_names *names, const vx_json *node, const char *text, size_t limit,
                    const char *plural);
/* Looks up the text of vx_json_get(node, key), and leaves `*index` alone if that is absent. */
vx_err vx_names_read(const vx_names *names, const char *what, const vx_json *node, const char *key,
                     uint8_t *index);
