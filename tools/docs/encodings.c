/* What blobs hold, written by the encoders that the server uses. */
#include "proto/ring.h"
#include "proto/snapshot.h"
#include "regions.h"
#include "world/blocks/voxels.h"
#include "world/field/field.h"
#include "world/level/property.h"

void vx_doc_sample_block_type(vx_writer *blob) {
    vx_block_type type = {.id = {"m:slab"},
                          .flags = VX_BLOCK_SOLID | VX_BLOCK_PLACEABLE | VX_BLOCK_REMOVABLE,
                          .shapes[0] = {1, {{{0, 0, 0}, {16, 8, 16}}}},
                          .light_blocked = 2,
                          .textures[2] = {"m:top"}};
    vx_block_type_write(blob, &type);
}

void vx_doc_sample_chunk(vx_writer *blob) {
    vx_voxels_encode(&(vx_voxels){.uniform = 3}, blob);
}

static void sample_mixed_chunk(vx_writer *blob) {
    vx_voxels voxels = {0};
    vx_voxels_set(&voxels, vx_block_index(vx_i3(1, 0, 0)), 3);
    vx_voxels_set(&voxels, vx_block_index(vx_i3(2, 3, 4)), vx_block_make(5, 1));
    vx_voxels_encode(&voxels, blob);
    vx_voxels_free(&voxels);
}

void vx_doc_sample_cell(vx_writer *blob) {
    vx_field_cell *cell = vx_field_cell_create(vx_i3(0, -20 * VX_FIELD_UNITS, 0), NULL, NULL);
    vx_field_cell_encode(cell, blob);
    free(cell);
}

void vx_doc_sample_value(vx_writer *blob) {
    vx_write_value(blob, &(vx_value){.type = VX_VALUE_FLOAT, .number = 20});
}

static void sample_text(vx_writer *blob) {
    vx_write_value(blob, &(vx_value){.type = VX_VALUE_TEXT, .text = "Café 7"});
}

static const vx_pose standing = {
    .position = {192, 256, -64}, .look = {{0, 0, 127}}, .stance = 2 | VX_STANCE_GROUNDED};

void vx_doc_sample_entry(vx_writer *blob) {
    vx_write_snapshot_entry(blob, 4, &standing, NULL, false, 0, &(uint8_t){0});
}

static void sample_deltas(vx_writer *blob) {
    vx_pose moved = standing, turned = standing;
    moved.position[0] += 20;
    turned.look = (vx_direction){{-127, 0, 0}};
    uint8_t age = 0;
    vx_write_snapshot_entry(blob, 4, &moved, &standing, false, 3, &age);
    vx_write_snapshot_entry(blob, 5, &turned, &standing, false, 3, &age);
    vx_write_snapshot_entry(blob, 6, &standing, NULL, false, 0, &age);
}

static void sample_coarse(vx_writer *blob) {
    const vx_attitude was = {standing.look, standing.stance};
    const vx_attitude turned = {{{-127, 0, 0}}, standing.stance};
    uint8_t bytes[2 * VX_MAX_ENTRY_BYTES], age = 0;
    uint32_t last = VX_MAX_HANDLES;
    uint8_t *mask = vx_put_varint(bytes, VX_MAX_HANDLES);
    uint8_t *end = vx_put_coarse_change(mask, 4, &last, (int64_t[]){16, 0, 0}, was, was);
    end = vx_put_age(end, mask, 15, &age);
    end = vx_put_coarse_change(end, 5, &last, (int64_t[]){0, 0, 0}, turned, was);
    vx_write_raw(blob, bytes, (size_t)(end - bytes));
}

static void sample_animated(vx_writer *blob) {
    vx_pose animated = standing;
    animated.animation = (vx_playback){
        .model = 1, .since = 1000, .rate = 1024, .now = {.phase = 16384, .state = 2, .entries = 9}};
    vx_write_snapshot_entry(blob, 4, &animated, &standing, true, 1, &(uint8_t){0});
}

static void sample_numbers(vx_writer *blob) {
    vx_write_varint(blob, 300);
    vx_write_svarint(blob, -1);
    vx_write_svarint(blob, 64);
    vx_write_f32(blob, 1.5f);
    vx_write_string(blob, "é");
}

static uint64_t sample_hash(vx_bytes bytes) {
    vx_public_key player;
    for (size_t i = 0; i < sizeof player.bytes; i++)
        player.bytes[i] = (uint8_t)i;
    return vx_ring_hash(&player, bytes);
}

static void sample_chunk_hash(vx_writer *blob) {
    vx_writer chunk = {0};
    vx_doc_sample_chunk(&chunk);
    vx_write_u64(blob, sample_hash(vx_writer_bytes(&chunk)));
    vx_writer_free(&chunk);
}

void vx_doc_sample_offer(vx_writer *blob) {
    vx_writer hashes = {0};
    for (int i = 0; i < VX_RING_GROUND_CHUNKS; i++)
        sample_chunk_hash(&hashes);
    vx_write_u64(blob, sample_hash(vx_writer_bytes(&hashes)));
    vx_writer_free(&hashes);
}

static const struct {
    const char *label;
    void (*write)(vx_writer *blob);
} samples[] = {
    {"The varint 300, the svarints -1 and 64, the f32 1.5 and the string `é`", sample_numbers},
    {"Block type `m:slab`: solid, placeable, removable, blocks 2 of light, the lower half of a "
     "block, texture `m:top` on +y",
     vx_doc_sample_block_type},
    {"Chunk full of block 3", vx_doc_sample_chunk},
    {"Chunk of air, with block 3 at (1, 0, 0) and type 5 in orientation 1 at (2, 3, 4)",
     sample_mixed_chunk},
    {"Field cell of (0, -20, 0) m/s² throughout", vx_doc_sample_cell},
    {"Typed value: the float 20", vx_doc_sample_value},
    {"Typed value: the text `Café 7`", sample_text},
    {"Entry without a baseline: handle 4 is on the ground at (1.5, 2, -0.5), with +y up, and looks "
     "along +z. Call this pose P.",
     vx_doc_sample_entry},
    {"Delta entries: 4 and 5 were at P three snapshots ago; 4 has gone 20/128 m along x, and 5 "
     "looks along -x; 6 is at P and has no baseline",
     sample_deltas},
    {"Coarse entries: 4 and 5 were at P 15 snapshots ago; 4 has gone 1 m along x, and 5 looks "
     "along -x",
     sample_coarse},
    {"Animated entry: 4, at P one snapshot ago, plays state 2 of model 1 (9th start), at phase "
     "16384 in tick 1000 and gaining 1024 a step",
     sample_animated},
    {"Cache hash of the chunk full of block 3, for a public key of the bytes 00 to 1f",
     sample_chunk_hash},
    {"Cache hash of ring 2 in one part, if all 33 chunks are that one", vx_doc_sample_offer},
};

void vx_doc_encodings(vx_writer *out) {
    vx_doc_print(out, "| What | Bytes |\n| --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(samples); i++) {
        vx_writer blob = {0};
        samples[i].write(&blob);
        vx_doc_bytes_row(out, samples[i].label, vx_writer_bytes(&blob));
        vx_writer_free(&blob);
    }
}
