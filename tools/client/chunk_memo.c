#include "client/chunk_memo.h"

#include "client/state.h"
#include "core/map.h"

typedef struct slot {
    vx_voxels voxels;  /* shrunk, or all zeroes */
    size_t type_count; /* that they were checked against */
} slot;

/* A chunk takes the place of any other with its slot. */
struct vx_chunk_memo {
    size_t bytes;
    slot slots[VX_CHUNK_MEMO_SLOTS];
};

vx_chunk_memo *vx_chunk_memo_create(void) {
    return VX_NEW(vx_chunk_memo);
}

void vx_chunk_memo_destroy(vx_chunk_memo *memo) {
    for (size_t i = 0; i < VX_COUNT(memo->slots); i++)
        if (memo->slots[i].voxels.bits)
            vx_voxels_free(&memo->slots[i].voxels);
    free(memo);
}

static size_t bytes_of(vx_voxels *voxels) {
    return voxels->bits ? vx_voxels_encoded(voxels).size + voxels->palette_count * sizeof(vx_block)
                        : 0;
}

vx_err vx_chunk_memo_decode(vx_chunk_memo *memo, vx_bytes bytes, size_t type_count,
                            vx_voxels *voxels) {
    if (!memo)
        return vx_voxels_decode(bytes, type_count, voxels);
    slot *known = &memo->slots[vx_key_bytes(bytes.data, bytes.size).low % VX_CHUNK_MEMO_SLOTS];
    if (known->voxels.bits && known->type_count <= type_count &&
        vx_bytes_equal(vx_voxels_encoded(&known->voxels), bytes)) {
        *voxels = vx_voxels_copy_shrunk(&known->voxels);
        return VX_OK;
    }
    VX_TRY(vx_voxels_decode(bytes, type_count, voxels));
    if (!voxels->bits)
        return VX_OK;
    vx_voxels_keep_encoding(voxels, bytes);
    vx_voxels_shrink(voxels);
    const size_t total = memo->bytes - bytes_of(&known->voxels) + bytes_of(voxels);
    if (total <= VX_CHUNK_MEMO_BYTES) {
        memo->bytes = total;
        vx_voxels_free(&known->voxels);
        *known = (slot){vx_voxels_copy_shrunk(voxels), type_count};
    }
    return VX_OK;
}

void vx_client_hub_use_memo(vx_client_hub *hub, vx_chunk_memo *memo) {
    hub->chunk_memo = memo;
}
