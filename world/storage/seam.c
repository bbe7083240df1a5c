#include "world/storage/seam.h"

void vx_seam_write(vx_writer *writer, const vx_seam *seam) {
    vx_write_varint(writer, seam ? seam->count : 0);
    for (size_t i = 0; seam && i < seam->count; i++) {
        vx_write_ivec3(writer, seam->elders[i].offset);
        vx_write_varint(writer, seam->elders[i].rank);
        vx_write_u64(writer, seam->elders[i].recipe);
    }
}

void vx_seam_read(vx_reader *reader, vx_seam *seam) {
    const size_t count = vx_read_varint(reader, VX_COUNT(seam->elders));
    for (seam->count = 0; seam->count < count && !reader->failure; seam->count++) {
        vx_elder *elder = &seam->elders[seam->count];
        *elder = (vx_elder){.offset = vx_read_ivec3(reader)};
        elder->rank = (uint32_t)vx_read_varint(reader, UINT32_MAX);
        elder->recipe = vx_read_u64(reader);
        if (!vx_coordinates_within(elder->offset, -1, 2))
            vx_reader_reject(reader, "a region at its seam is no neighbour");
    }
}

uint32_t vx_seam_settle(vx_seam *seam, uint64_t recipe) {
    uint32_t rank = 0;
    bool foreign = false;
    for (size_t i = 0; i < seam->count; i++) {
        const vx_elder *elder = &seam->elders[i];
        rank = VX_MAX(rank, elder->rank + (elder->recipe != recipe));
        foreign |= elder->recipe != recipe;
    }
    size_t kept = 0;
    for (size_t i = 0; foreign && i < seam->count; i++)
        if (seam->elders[i].rank < rank)
            seam->elders[kept++] = seam->elders[i];
    seam->count = kept;
    return rank;
}
