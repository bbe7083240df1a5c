/* The terrains to which a mod limits one of its entries, such as a block's range or a spawn rule.
 */
#pragma once

#include "core/id.h"

struct vx_json;
struct vx_vfs;

enum { VX_MAX_LISTED_TERRAINS = 8 };

/* All zeroes names none, and so sets no limit. */
typedef struct vx_terrain_list {
    uint8_t count;
    uint64_t hashes[VX_MAX_LISTED_TERRAINS]; /* of the identifiers, which keeps block types small */
} vx_terrain_list;

/* Refuses a terrain that its mod lacks. One of a mod that is not installed is let through. */
vx_err vx_terrain_list_add(vx_terrain_list *list, const struct vx_vfs *vfs, const char *mod,
                           const vx_id *terrain);
/* Reads the member "terrains" of an entry of `mod`. */
vx_err vx_terrain_list_read(vx_terrain_list *list, const struct vx_vfs *vfs, const char *mod,
                            const struct vx_json *entry);
bool vx_terrain_list_has(const vx_terrain_list *list, const vx_id *terrain);
