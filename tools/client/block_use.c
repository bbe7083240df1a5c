/* Using blocks. */
#include "client/faces.h"
#include "client/state.h"

bool vx_client_block_is_usable(const vx_client *client, const int32_t at[3]) {
    vx_block block;
    return vx_world_block(client->world, vx_i3(at[0], at[1], at[2]), &block) &&
           vx_block_flags(client->world->types, block) & VX_BLOCK_USABLE;
}

int vx_client_use_block(vx_client *client, const int32_t at[3], unsigned side, uint32_t *request) {
    const vx_ivec3 block = vx_i3(at[0], at[1], at[2]);
    VX_TRY(vx_client_check_joined(client));
    if (!client->uses_blocks)
        return vx_fail(VX_ERR_VERSION, "this server is too old for using blocks");
    if (!vx_block_in_world(block))
        return vx_fail(VX_ERR_INVALID, "block %d %d %d is outside the world", at[0], at[1], at[2]);
    if (side >= VX_SIDE_COUNT)
        return vx_fail(VX_ERR_INVALID, "the side is %u; use 0 to %d", side, VX_SIDE_COUNT - 1);
    VX_TRY(vx_client_begin_request(client, request));
    vx_write_use_block(vx_client_outbox(client),
                       &(vx_use_block_packet){client->requests.last, block, (uint8_t)side});
    return VX_OK;
}
