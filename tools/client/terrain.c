/* The chunks around the player, as the server sends them. The view bounds how many are held. */
#include "client/state.h"
#include "world/field/field.h"
#include "world/light/light.h"

static void emit_at(vx_client *client, vx_client_event_kind kind, vx_ivec3 at, const char *name) {
    vx_client_emit(client, (vx_client_event){.kind = kind, .at = {at.x, at.y, at.z}, .name = name});
}

bool vx_client_in_view(const vx_client *client, vx_ivec3 chunk) {
    int64_t kept = client->view.distance + 1;
    return vx_chunk_in_world(chunk) &&
           vx_i3_length_squared(vx_i3_sub(chunk, client->view.centre)) <= kept * kept;
}

static vx_err check_in_view(const vx_client *client, vx_ivec3 chunk) {
    if (!vx_client_in_view(client, chunk))
        return vx_fail(VX_ERR_INVALID, "chunk %d %d %d is out of view", chunk.x, chunk.y, chunk.z);
    return VX_OK;
}

static vx_err check_held(const vx_client *client, vx_ivec3 chunk) {
    if (!vx_world_chunk(client->world, chunk))
        return vx_fail(VX_ERR_INVALID, "chunk %d %d %d was not sent", chunk.x, chunk.y, chunk.z);
    return VX_OK;
}

/* An offered chunk gets news before the server hears that the cache lacked it. What the server
 * sends or confirms then is up to date. */
static bool is_awaited(const vx_client *client, vx_ivec3 chunk) {
    return client->cache.in_force && vx_client_in_view(client, chunk) &&
           !vx_world_chunk(client->world, chunk);
}

static vx_err check_block(const vx_client *client, vx_block block) {
    if (!vx_block_valid(client->world->types, block))
        return vx_fail(VX_ERR_INVALID, "block %u has no known type or orientation", block);
    return VX_OK;
}

static void install(vx_client *client, vx_ivec3 at, vx_voxels voxels, uint64_t after_step) {
    vx_block_texts_forget(&client->block_texts, at);
    if (vx_world_chunk(client->world, at)) {
        vx_timed_change change = {
            .kind = VX_CHANGE_VOXELS, .after_step = after_step, .at = at, .voxels = voxels};
        vx_prediction_change(&client->prediction, change);
    } else {
        vx_world_put_chunk(client->world, at, voxels);
    }
    client->stats.chunks_received++;
    emit_at(client, VX_EVENT_CHUNK, at, NULL);
}

vx_err vx_client_on_block_type(vx_client *client, const vx_packet *packet) {
    client->prediction.near.known = false;
    vx_type_table_note(client, packet->block_type.description);
    return vx_block_types_read(client->world->types, packet->block_type.number,
                               packet->block_type.description);
}

static void drop_chunks(vx_client *client, bool all) {
    vx_cache_settle(client);
    VX_ARRAY(vx_ivec3) gone = {0};
    VX_EACH_CHUNK (chunk, &client->world->chunks)
        if (all || !vx_client_in_view(client, chunk->pos))
            vx_array_push(&gone, chunk->pos);
    VX_EACH (at, &gone) {
        vx_prediction_forget_chunk(&client->prediction, *at);
        vx_world_remove_chunk(client->world, *at);
        emit_at(client, VX_EVENT_CHUNK_GONE, *at, NULL);
    }
    vx_array_free(&gone);
}

void vx_client_close_view(vx_client *client) {
    client->view = (vx_view_packet){0};
    vx_block_texts_free(&client->block_texts);
    drop_chunks(client, true);
}

vx_err vx_client_on_view(vx_client *client, const vx_packet *packet) {
    if (!vx_chunk_in_world(packet->view.centre))
        return vx_fail(VX_ERR_INVALID, "the centre is outside the world");
    client->view = packet->view;
    vx_client_forget_distant_texts(client);
    drop_chunks(client, false);
    return VX_OK;
}

vx_err vx_client_on_chunk(vx_client *client, const vx_packet *packet) {
    const vx_chunk_packet *chunk = &packet->chunk;
    VX_TRY(check_in_view(client, chunk->at));
    vx_voxels voxels;
    VX_TRY(vx_chunk_memo_decode(client->hub->chunk_memo, chunk->voxels,
                                client->world->types->all.count, &voxels));
    client->stats.chunk_bytes += packet->size;
    vx_cache_remember(client, chunk->at, chunk->voxels);
    install(client, chunk->at, voxels, chunk->after_step);
    return VX_OK;
}

vx_err vx_client_on_uniform_chunks(vx_client *client, const vx_packet *packet) {
    const vx_uniform_chunks_packet *group = &packet->uniform_chunks;
    VX_TRY(check_block(client, group->block));
    if (!vx_chunk_in_world(group->first))
        return vx_fail(VX_ERR_INVALID, "the chunks are outside the world");
    client->stats.chunk_bytes += packet->size;
    for (uint64_t left = group->which; left; left &= left - 1) {
        int bit = __builtin_ctzll(left);
        vx_ivec3 at = vx_i3_add(group->first, vx_i3(bit & 3, bit >> 2 & 3, bit >> 4));
        VX_TRY(check_in_view(client, at));
        install(client, at, (vx_voxels){.uniform = group->block}, 0);
        vx_cache_remember(client, at, (vx_bytes){0});
    }
    return VX_OK;
}

vx_err vx_client_on_block_change(vx_client *client, const vx_packet *packet) {
    const vx_block_change_packet *sent = &packet->block_change;
    VX_TRY(check_block(client, sent->block));
    if (is_awaited(client, vx_chunk_of_block(sent->at)))
        return VX_OK;
    VX_TRY(check_held(client, vx_chunk_of_block(sent->at)));
    vx_timed_change change = {.kind = VX_CHANGE_BLOCK,
                              .after_step = sent->after_step,
                              .at = sent->at,
                              .block = sent->block};
    vx_prediction_change(&client->prediction, change);
    vx_cache_remember(client, vx_chunk_of_block(sent->at), (vx_bytes){0});
    client->stats.block_changes++;
    vx_client_end_digs(client, sent->at);
    emit_at(client, VX_EVENT_BLOCK, sent->at,
            vx_block_type_of(client->world->types, sent->block)->id.text);
    return VX_OK;
}

vx_err vx_client_on_field(vx_client *client, const vx_packet *packet) {
    const vx_field_packet *sent = &packet->field;
    if (is_awaited(client, sent->at))
        return VX_OK;
    VX_TRY(check_held(client, sent->at));
    vx_timed_change change = {
        .kind = VX_CHANGE_FIELD, .after_step = sent->after_step, .at = sent->at};
    VX_TRY(vx_field_cell_decode(sent->cell, &change.field));
    /* A first cell is news of what was there all along, not a change. */
    vx_chunk *chunk = vx_world_chunk(client->world, sent->at);
    if (chunk->field)
        vx_prediction_change(&client->prediction, change);
    else
        chunk->field = change.field;
    return VX_OK;
}

const char *vx_client_block(const vx_client *client, const int32_t at[3], unsigned *orientation) {
    vx_block block;
    if (!vx_world_block(client->world, vx_i3(at[0], at[1], at[2]), &block))
        return NULL;
    if (orientation)
        *orientation = vx_block_orientation(block);
    return vx_block_type_of(client->world->types, block)->id.text;
}

int vx_client_light(vx_client *client, const int32_t at[3]) {
    const vx_ivec3 block = vx_i3(at[0], at[1], at[2]);
    return vx_light_is_known(client->world, block) ? vx_light_at(client->world, block) : -1;
}

int vx_client_view(const vx_client *client, int32_t centre[3]) {
    memcpy(centre, client->view.centre.v, sizeof client->view.centre.v);
    return client->view.distance;
}

vx_world *vx_client_world(const vx_client *client) {
    return client->world;
}
