#include "proto/content.h"

#include <sodium.h>

const vx_file_rule vx_file_rules[VX_FILE_KINDS] = {
    [VX_FILE_TEXTURE] = {"texture", "textures", ".png", VX_MAX_ART_SIZE},
    [VX_FILE_MODEL] = {"model", "models", ".json", VX_MAX_ART_SIZE},
    [VX_FILE_ANIMATION] = {"animation", "animations", ".json", VX_MAX_ART_SIZE},
    [VX_FILE_SOUND] = {"sound", "sounds", ".wav", 16 << 20},
    [VX_FILE_OGG_SOUND] = {"sound", "sounds", ".ogg", 16 << 20},
};

vx_hash vx_hash_of(vx_bytes data) {
    vx_hash hash;
    crypto_hash_sha256(hash.bytes, data.data, data.size);
    return hash;
}

vx_err vx_hash_parse(vx_bytes field, vx_hash *hash) {
    if (field.size != VX_HASH_SIZE)
        return vx_fail(VX_ERR_INVALID, "a hash has %d bytes, not %zu", VX_HASH_SIZE, field.size);
    memcpy(hash->bytes, field.data, VX_HASH_SIZE);
    return VX_OK;
}
