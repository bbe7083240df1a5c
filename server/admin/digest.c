#include "server/admin/digest.h"

#include <xxhash.h>

#include "server/state.h"

/* Of the chunks' map, in one step. Uniform chunks cost next to nothing. */
enum { SLOTS_PER_STEP = 256, PACKED_CHUNKS_PER_STEP = 8 };

static void add(vx_server *server, vx_digest_part part, const vx_writer *bytes) {
    uint64_t *hash = &server->digest.parts[part];
    *hash = XXH3_64bits_withSeed(bytes->data, bytes->size, *hash);
}

static void add_edits(vx_server *server) {
    vx_writer *out = vx_server_scratch(server);
    VX_EACH (change, &server->world->changes) {
        vx_write_ivec3(out, change->at);
        vx_write_varint(out, change->before);
        vx_write_varint(out, change->after);
        vx_write_varint(out, change->author);
    }
    add(server, VX_DIGEST_EDITS, out);
}

static void add_chunk(vx_server *server, const vx_chunk *chunk) {
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_writer *out = vx_server_scratch(server);
    vx_write_ivec3(out, chunk->pos);
    if (chunk->voxels.bits) {
        vx_voxels_unpack(&chunk->voxels, blocks);
        vx_write_raw(out, blocks, sizeof blocks);
    } else {
        vx_write_varint(out, chunk->voxels.uniform);
    }
    add(server, VX_DIGEST_CHUNKS, out);
}

static void add_chunks(vx_server *server, size_t slots, size_t packed) {
    const vx_map *chunks = &server->world->chunks;
    for (slots = VX_MIN(slots, chunks->capacity); slots && packed; slots--) {
        const vx_chunk *chunk =
            chunks->entries[server->digest.next_chunk++ % chunks->capacity].value;
        if (chunk) {
            add_chunk(server, chunk);
            packed -= chunk->voxels.bits != 0;
        }
    }
    vx_writer *out = vx_server_scratch(server);
    vx_write_varint(out, chunks->count);
    add(server, VX_DIGEST_CHUNKS, out);
}

static void add_actors(vx_server *server, size_t stride) {
    const vx_level *level = vx_server_level(server);
    vx_writer *out = vx_server_scratch(server);
    vx_write_varint(out, level->actors.count);
    vx_write_varint(out, level->next_id);
    vx_write_u64(out, level->random.state);
    for (size_t i = level->tick % stride; i < level->actors.count; i += stride) {
        vx_write_varint(out, level->actors.items[i]->id);
        vx_write_actor(out, level, level->actors.items[i], &(vx_leftovers){0});
    }
    add(server, VX_DIGEST_ACTORS, out);
}

static void write_data(vx_writer *out, const vx_mod_data *data) {
    VX_MAP_EACH (entry, &data->buckets)
        vx_write_u64(out, ((const vx_data_bucket *)entry->value)->history);
}

static void add_data(vx_server *server) {
    vx_writer *out = vx_server_scratch(server);
    write_data(out, &server->mod_data);
    VX_EACH (client, &server->clients.all) {
        vx_write_varint(out, (*client)->state);
        write_data(out, &(*client)->player.mod_data);
    }
    add(server, VX_DIGEST_DATA, out);
}

static vx_err compare(const vx_digest *digest, vx_reader *recorded) {
    static const char *const names[VX_DIGEST_PARTS] = {"the block changes", "the loaded chunks",
                                                       "the actors", "the players or mods' data"};
    for (size_t part = 0; part < VX_DIGEST_PARTS; part++) {
        const uint32_t hash = vx_read_u32(recorded);
        VX_TRY(vx_reader_check(recorded));
        if (hash != (uint32_t)digest->parts[part])
            return vx_fail(VX_ERR_INVALID, "%s differ from those of the recorded run", names[part]);
    }
    return VX_OK;
}

static void note_or_check(vx_server *server) {
    vx_tape *tape = server->def.tape;
    add_data(server);
    vx_reader recorded;
    if (vx_tape_records(tape)) {
        vx_writer *fields = vx_tape_draft(tape);
        for (size_t part = 0; part < VX_DIGEST_PARTS; part++)
            vx_write_u32(fields, (uint32_t)server->digest.parts[part]);
        vx_tape_note(tape, VX_FACT_HASH);
    } else if (vx_tape_take(tape, VX_FACT_HASH, &recorded)) {
        server->digest.checks += vx_tape_insist(tape, compare(&server->digest, &recorded));
    } else if (!tape->exhausted) {
        vx_tape_insist(tape, vx_fail(VX_ERR_CORRUPT, "a hash is missing"));
    }
}

void vx_digest_step(vx_server *server) {
    if (!server->def.tape)
        return;
    add_edits(server);
    add_chunks(server, SLOTS_PER_STEP, PACKED_CHUNKS_PER_STEP);
    add_actors(server, VX_DIGEST_STEPS);
    if (vx_server_tick(server) % VX_DIGEST_STEPS == 0)
        note_or_check(server);
}

void vx_digest_all(vx_server *server) {
    if (!server->def.tape)
        return;
    add_edits(server);
    add_chunks(server, SIZE_MAX, SIZE_MAX);
    add_actors(server, 1);
    note_or_check(server);
}

uint64_t vx_digest_value(const vx_digest *digest) {
    return XXH3_64bits(digest->parts, sizeof digest->parts);
}
