#include "world/transfer/packing.h"

enum { MAX_CHOICES = 256 };

vx_voxels vx_voxels_of_blocks(const vx_block blocks[VX_CHUNK_VOLUME]) {
    vx_block palette[MAX_CHOICES] = {blocks[0]};
    uint8_t choices[VX_CHUNK_VOLUME] = {0};
    size_t count = 1, choice = 0;
    unsigned index = 0;
    for (; index < VX_CHUNK_VOLUME; index++) {
        if (palette[choice] != blocks[index])
            for (choice = 0; choice < count && palette[choice] != blocks[index];)
                choice++;
        if (choice == MAX_CHOICES)
            break;
        if (choice == count)
            palette[count++] = blocks[index];
        choices[index] = (uint8_t)choice;
    }
    vx_voxels voxels = vx_voxels_pack(palette, count, choices);
    for (; index < VX_CHUNK_VOLUME; index++)
        vx_voxels_set(&voxels, index, blocks[index]);
    return voxels;
}
