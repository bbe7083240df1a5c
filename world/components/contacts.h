/* Finds the pairs of boxes that overlap, afresh for each step. Each stage is a loop over an array
 * with hardly a branch, since which boxes share a cell cannot be predicted. */
#pragma once

#include "core/array.h"
#include "core/lanes.h"

typedef struct vx_contact_box {
    vx_u4 low, high; /* the low 32 bits of its first and last unit */
    vx_ivec3 cell;   /* that `low` is in */
    float weight;    /* the caller's, as are the spare lanes */
} vx_contact_box;

typedef struct vx_contact {
    uint32_t later, earlier; /* in `boxes` */
} vx_contact;

/* All zeroes at the start. */
typedef struct vx_contacts {
    VX_ARRAY(vx_contact_box) boxes; /* the caller fills these two */
    VX_ARRAY(uint32_t) listed;      /* the boxes that take part */
    VX_ARRAY(vx_contact) pairs;

    /* Private. */
    bool packed; /* in the last search, some cell held more boxes than are compared */
    VX_ARRAY(struct vx_contact_filing) filings;
    VX_ARRAY(uint32_t) newest; /* by hash of a cell: a filing, or 0 */
    VX_ARRAY(struct vx_contact_trial) trials;
    VX_ARRAY(uint32_t) meeting;
} vx_contacts;

enum { VX_CONTACT_CELL_BITS = 17 }; /* 2 m, in units */

/* Fills `pairs`, in an order that does not depend on the hashes of cells. In a packed cell a box
 * meets only some of the others, and `tick` decides which. */
void vx_contacts_find(vx_contacts *contacts, uint64_t tick);
void vx_contacts_free(vx_contacts *contacts);
