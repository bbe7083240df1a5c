/* Bodies that overlap push each other apart. */
#pragma once

#include "world/components/body.h"
#include "world/components/contacts.h"

/* The spare lane of a box's `high` has the axis along which it is not pushed: a walker's up side,
 * or -1 for a floater. */
enum { VX_HELD_LANE = 3 };

/* Memory that is reused from step to step, by index in the store of bodies. All zeroes is an empty
 * one. */
typedef struct vx_crowd {
    vx_contacts contacts;
    VX_ARRAY(bool) present;
    VX_ARRAY(vx_f4) pushes;      /* m; all zeroes between steps */
    VX_ARRAY(uint64_t) touching; /* a bit each; likewise */
} vx_crowd;

/* In each step: this, then vx_crowd_place() for every body after its move, on any thread, then
 * vx_crowd_push_apart(). */
void vx_crowd_begin(vx_crowd *crowd, size_t bodies);

static inline void vx_crowd_place(vx_crowd *crowd, size_t index, const vx_component_entry *entry,
                                  const vx_body *body) {
    const bool present = body->weight != 0 && !body->waiting && !body->unstepped &&
                         vx_component_active(entry) && !entry->owner->hidden;
    crowd->present.items[index] = present;
    if (!present)
        return;
    const vx_motion *motion = &entry->owner->motion;
    const int32_t width = (int32_t)(body->physique.width * VX_UNITS_PER_BLOCK);
    const int32_t height = (int32_t)(body->physique.height * VX_UNITS_PER_BLOCK);
    const vx_i4 along = vx_i4_axis(motion->up / 2), chunk = vx_i4_of(motion->position.chunk);
    const vx_i4 low = vx_i4_of(motion->position.offset) - (~along & width / 2) -
                      (along & (motion->up % 2 ? height : 0));
    const vx_u4 wrapped = ((vx_u4)chunk << VX_CHUNK_UNIT_BITS) + (vx_u4)low;
    vx_contact_box *box = &crowd->contacts.boxes.items[index];
    box->low = wrapped;
    box->high = wrapped + (vx_u4)((~along & width) + (along & height) - 1);
    box->cell = vx_i4_to_i3(chunk * (VX_UNITS_PER_CHUNK >> VX_CONTACT_CELL_BITS) +
                            (low >> VX_CONTACT_CELL_BITS));
    box->weight = body->weight;
    box->high[VX_HELD_LANE] = motion->up / 2u | -(uint32_t)body->physique.floats;
}

void vx_crowd_push_apart(vx_crowd *crowd, vx_level *level);
void vx_crowd_free(vx_crowd *crowd);
