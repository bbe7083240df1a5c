#include "client/state.h"
#include "core/log.h"

enum { MAX_EDITED = 64 };

void vx_cache_settle(vx_client *client) {
    vx_chunk_cache *cache = &client->cache;
    VX_EACH (at, &cache->edited) {
        const vx_chunk *chunk = vx_world_chunk(client->world, *at);
        cache->encoded.size = 0;
        if (chunk)
            vx_voxels_encode(&chunk->voxels, &cache->encoded);
        vx_chunk_store_put(&cache->store, *at, vx_writer_bytes(&cache->encoded));
    }
    cache->edited.count = 0;
}

void vx_cache_remember(vx_client *client, vx_ivec3 at, vx_bytes encoded) {
    vx_chunk_cache *cache = &client->cache;
    if (!cache->in_force)
        return;
    if (encoded.size) {
        vx_chunk_store_put(&cache->store, at, encoded);
        return;
    }
    VX_EACH (known, &cache->edited)
        if (vx_i3_equal(*known, at))
            return;
    if (cache->edited.count == MAX_EDITED)
        vx_cache_settle(client);
    vx_array_push(&cache->edited, at);
}

void vx_cache_close(vx_client *client) {
    vx_chunk_cache *cache = &client->cache;
    vx_cache_settle(client);
    if (vx_chunk_store_close(&cache->store))
        vx_log_warning("the chunk cache was not saved: %s", vx_error_message());
    free(cache->folder);
    vx_array_free(&cache->edited);
    vx_array_free(&cache->ring);
    vx_writer_free(&cache->hashes);
    vx_writer_free(&cache->marks);
    vx_writer_free(&cache->encoded);
}

/* 0 if there is no copy. */
static uint64_t hash_copy(const vx_client *client, vx_ivec3 at) {
    vx_bytes copy = vx_chunk_store_get(&client->cache.store, at);
    return copy.size ? vx_ring_hash(&client->keys.public_key, copy) : 0;
}

static bool is_absent(const vx_client *client, vx_ivec3 at) {
    return vx_client_in_view(client, at) && !vx_world_chunk(client->world, at);
}

/* Installs the ring's chunk from its copy if that is `right`, and otherwise marks what it needs. */
static vx_ring_mark restore(vx_client *client, size_t index, bool right) {
    vx_chunk_cache *cache = &client->cache;
    const vx_ivec3 at = cache->ring.items[index];
    if (!is_absent(client, at))
        return VX_MARK_NONE;
    const vx_bytes copy = vx_chunk_store_get(&cache->store, at);
    vx_voxels voxels;
    if (right && copy.size && !vx_voxels_decode(copy, client->world->types->all.count, &voxels)) {
        vx_world_put_chunk(client->world, at, voxels);
        client->stats.chunks_from_cache++;
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_CHUNK, .at = {at.x, at.y, at.z}});
        return VX_MARK_NONE;
    }
    const vx_ring_mark mark = !right && copy.size ? VX_MARK_CACHED : VX_MARK_WANTED;
    vx_ring_set_mark(&cache->marks, index, mark);
    return mark;
}

static void send_miss(vx_client *client, vx_cache_miss_packet miss, vx_writer *marks) {
    miss.marks = vx_writer_bytes(marks);
    miss.hashes = vx_writer_bytes(&client->cache.hashes);
    if (marks->size && client->phase != VX_CLIENT_CLOSED) {
        vx_writer *outbox = vx_client_outbox(client);
        const size_t before = outbox->size;
        vx_write_cache_miss(outbox, &miss);
        client->stats.chunk_bytes += outbox->size - before;
    }
    marks->size = client->cache.hashes.size = 0;
}

/* Reports the marked chunks, in as many packets as their hashes need. */
static void report(vx_client *client, vx_ivec3 centre, uint8_t radius, bool with_hashes) {
    vx_chunk_cache *cache = &client->cache;
    const vx_cache_miss_packet miss = {.centre = centre, .radius = radius};
    vx_writer batch = {0};
    cache->hashes.size = 0;
    for (size_t i = 0; i < cache->ring.count; i++) {
        const vx_ring_mark mark = vx_ring_get_mark(vx_writer_bytes(&cache->marks), i);
        if (mark != VX_MARK_NONE)
            vx_ring_set_mark(&batch, i, mark);
        if (mark == VX_MARK_CACHED && with_hashes)
            vx_write_u64(&cache->hashes, hash_copy(client, cache->ring.items[i]));
        if (cache->hashes.size == VX_MAX_MISS_HASH_BYTES)
            send_miss(client, miss, &batch);
    }
    send_miss(client, miss, &batch);
    vx_writer_free(&batch);
}

static vx_err begin(vx_client *client, const vx_packet *packet, vx_ivec3 centre, int radius) {
    if (!client->cache.in_force)
        return vx_fail(VX_ERR_INVALID, "the cache is not in use");
    vx_cache_settle(client);
    client->stats.chunk_bytes += packet->size;
    client->cache.marks.size = 0;
    return vx_ring_list(&client->cache.ring, centre, radius);
}

static uint64_t hash_part(vx_client *client, size_t first, size_t end) {
    vx_chunk_cache *cache = &client->cache;
    cache->hashes.size = 0;
    for (size_t i = first; i < end; i++)
        vx_write_u64(&cache->hashes, hash_copy(client, cache->ring.items[i]));
    return vx_ring_hash(&client->keys.public_key, vx_writer_bytes(&cache->hashes));
}

vx_err vx_client_on_cache_offer(vx_client *client, const vx_packet *packet) {
    const vx_cache_offer_packet *offer = &packet->cache_offer;
    VX_TRY(begin(client, packet, client->view.centre, offer->radius));
    if (offer->hashes.size == 0 || offer->hashes.size % VX_RING_HASH_SIZE)
        return vx_fail(VX_ERR_INVALID, "%zu bytes are no list of hashes", offer->hashes.size);
    const size_t parts = offer->hashes.size / VX_RING_HASH_SIZE;
    vx_reader theirs = vx_reader_of(offer->hashes);
    size_t doubtful = 0;
    for (size_t part = 0, i = 0; part < parts; part++) {
        const size_t end = vx_ring_part_start(&client->cache.ring, part + 1, parts);
        const bool right = hash_part(client, i, end) == vx_read_u64(&theirs);
        for (; i < end; i++)
            doubtful += restore(client, i, right) == VX_MARK_CACHED;
    }
    /* Asking for the parts first is smaller, but takes a round trip that the ground cannot. */
    report(client, client->view.centre, offer->radius,
           parts > 1 || doubtful <= VX_RING_GROUND_CHUNKS);
    return VX_OK;
}

vx_err vx_client_on_cache_keep(vx_client *client, const vx_packet *packet) {
    const vx_cache_keep_packet *keep = &packet->cache_keep;
    VX_TRY(begin(client, packet, keep->centre, keep->radius));
    for (size_t i = 0; i < client->cache.ring.count; i++)
        if (vx_ring_get_mark(keep->marks, i) == VX_MARK_CACHED)
            restore(client, i, true);
    report(client, keep->centre, keep->radius, false);
    return VX_OK;
}
