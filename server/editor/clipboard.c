#include "server/editor/clipboard.h"

vx_clipboard *vx_clipboard_create(vx_ivec3 size) {
    vx_clipboard *clipboard = VX_NEW(vx_clipboard);
    const size_t volume = (size_t)size.x * (size_t)size.y * (size_t)size.z;
    *clipboard = (vx_clipboard){1, size, .blocks = vx_alloc(volume, sizeof(vx_block))};
    return clipboard;
}

vx_clipboard *vx_clipboard_share(vx_clipboard *clipboard) {
    clipboard->owners++;
    return clipboard;
}

void vx_clipboard_release(vx_clipboard *clipboard) {
    if (!clipboard || --clipboard->owners)
        return;
    VX_MAP_EACH (entry, &clipboard->contents) {
        vx_writer_free(entry->value);
        free(entry->value);
    }
    vx_map_free(&clipboard->contents);
    free(clipboard->blocks);
    free(clipboard);
}

vx_block *vx_clipboard_at(const vx_clipboard *clipboard, vx_ivec3 within) {
    const vx_ivec3 size = clipboard->size;
    return &clipboard->blocks[(within.y * size.z + within.z) * size.x + within.x];
}

static vx_ivec3 unit(int axis) {
    return vx_side_normal((vx_side)(axis % 3 * 2));
}

/* The orientation that takes two different axes to these directions. */
static unsigned orientation_taking(vx_ivec3 first, vx_ivec3 first_to, vx_ivec3 second,
                                   vx_ivec3 second_to) {
    unsigned found = 0;
    while (found < VX_ORIENTATIONS - 1 &&
           !(vx_i3_equal(vx_orientation_apply(found, first), first_to) &&
             vx_i3_equal(vx_orientation_apply(found, second), second_to)))
        found++;
    return found;
}

static unsigned compose(unsigned first, unsigned then) {
    return orientation_taking(
        unit(0), vx_orientation_apply(then, vx_orientation_apply(first, unit(0))), unit(1),
        vx_orientation_apply(then, vx_orientation_apply(first, unit(1))));
}

unsigned vx_orientation_about(int axis, unsigned quarters) {
    const unsigned quarter =
        orientation_taking(unit(axis), unit(axis), unit(axis + 1), unit(axis + 2));
    unsigned orientation = 0;
    for (unsigned i = 0; i < quarters; i++)
        orientation = compose(orientation, quarter);
    return orientation;
}

vx_stamp vx_stamp_of(const vx_clipboard *clipboard, vx_ivec3 low, unsigned orientation) {
    vx_stamp stamp = {.clipboard = clipboard, .low = low, .orientation = orientation};
    const vx_ivec3 size = vx_orientation_apply(orientation, clipboard->size);
    for (int axis = 0; axis < 3; axis++) {
        stamp.high.v[axis] = low.v[axis] + abs(size.v[axis]) - 1;
        stamp.axes[axis] = vx_orientation_apply(orientation, unit(axis));
    }
    for (unsigned own = 0; own < VX_ORIENTATIONS; own++)
        stamp.turned[own] = (uint8_t)compose(own, orientation);
    return stamp;
}

static vx_ivec3 place_within(const vx_stamp *stamp, vx_ivec3 at) {
    const vx_ivec3 offset = vx_i3_sub(at, stamp->low);
    vx_ivec3 within;
    for (int axis = 0; axis < 3; axis++) {
        const vx_ivec3 way = stamp->axes[axis];
        const int32_t along = offset.x * way.x + offset.y * way.y + offset.z * way.z;
        const bool backward = way.x + way.y + way.z < 0;
        within.v[axis] = backward ? stamp->clipboard->size.v[axis] - 1 + along : along;
    }
    return within;
}

vx_bytes vx_stamp_contents(const vx_stamp *stamp, vx_ivec3 at) {
    const vx_map *contents = &stamp->clipboard->contents;
    const vx_writer *copy =
        contents->count ? vx_map_get(contents, vx_key_ivec3(place_within(stamp, at))) : NULL;
    return copy ? vx_writer_bytes(copy) : (vx_bytes){0};
}

vx_block vx_stamp_block(const vx_stamp *stamp, vx_ivec3 at) {
    const vx_block block = *vx_clipboard_at(stamp->clipboard, place_within(stamp, at));
    if (vx_block_type_number(block) == VX_AIR)
        return VX_AIR;
    return vx_block_make(vx_block_type_number(block), stamp->turned[vx_block_orientation(block)]);
}
