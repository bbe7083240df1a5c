/* Identifiers such as mymod:some/thing. The namespace names a mod. Both parts use a-z, 0-9 and _;
 * the path may also have - and single inner slashes, so it is always safe as a file name. */
#pragma once

#include "core/memory.h"

enum { VX_ID_SIZE = 96, VX_NAMESPACE_SIZE = 33 }; /* both count the NUL */

typedef struct vx_id {
    char text[VX_ID_SIZE];
} vx_id;

/* Folds letter case and trims spaces. A bare path takes `default_namespace`, unless that is NULL.
 */
vx_err vx_id_parse(const char *text, const char *default_namespace, vx_id *id);
vx_err vx_id_check_namespace(const char *name);
void vx_id_namespace(const vx_id *id, char name[VX_NAMESPACE_SIZE]);
bool vx_id_belongs_to(const vx_id *id, const char *name_space);
/* The part after the colon. */
const char *vx_id_path(const vx_id *id);
