#include "proto/ring.h"

#include <sodium.h>

#include "proto/packets.h"

enum { MARKS_PER_BYTE = 4, MARK_BITS = 2, MARK_MASK = 3 };

vx_err vx_ring_list(vx_ring *ring, vx_ivec3 centre, int radius) {
    if (radius < VX_RING_GROUND || radius > VX_MAX_VIEW_DISTANCE)
        return vx_fail(VX_ERR_INVALID, "there is no ring of radius %d", radius);
    for (int axis = 0; axis < 3; axis++)
        if (llabs(centre.v[axis]) > INT32_MAX - radius)
            return vx_fail(VX_ERR_INVALID, "the centre is outside the world");
    const int inner = radius == VX_RING_GROUND ? -1 : (radius - 1) * (radius - 1);
    ring->count = 0;
    for (int z = -radius; z <= radius; z++)
        for (int y = -radius; y <= radius; y++)
            for (int x = -radius; x <= radius; x++) {
                int squared = x * x + y * y + z * z;
                if (squared > inner && squared <= radius * radius)
                    vx_array_push(ring, vx_i3_add(centre, vx_i3(x, y, z)));
            }
    return VX_OK;
}

uint64_t vx_ring_hash(const vx_public_key *player, vx_bytes bytes) {
    uint8_t hash[crypto_shorthash_siphash24_BYTES];
    crypto_shorthash_siphash24(hash, bytes.size ? bytes.data : player->bytes, bytes.size,
                               player->bytes);
    vx_reader reader = vx_reader_of((vx_bytes){hash, sizeof hash});
    return vx_read_u64(&reader);
}

void vx_ring_set_mark(vx_writer *marks, size_t index, vx_ring_mark mark) {
    while (marks->size <= index / MARKS_PER_BYTE)
        vx_write_u8(marks, 0);
    marks->data[index / MARKS_PER_BYTE] |= (uint8_t)(mark << index % MARKS_PER_BYTE * MARK_BITS);
}

vx_ring_mark vx_ring_get_mark(vx_bytes marks, size_t index) {
    if (index / MARKS_PER_BYTE >= marks.size)
        return VX_MARK_NONE;
    return marks.data[index / MARKS_PER_BYTE] >> index % MARKS_PER_BYTE * MARK_BITS & MARK_MASK;
}
