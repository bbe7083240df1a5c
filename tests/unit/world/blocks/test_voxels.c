#include "support/test.h"

#include <pthread.h>

#include "core/compress.h"
#include "core/random.h"
#include "world/blocks/choices.h"
#include "world/blocks/voxels.h"

static void assert_holds(const vx_voxels *voxels, const vx_block expected[VX_CHUNK_VOLUME]) {
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_voxels_unpack(voxels, blocks);
    assert_memory_equal(blocks, expected, sizeof blocks);
}

static void assert_round_trip(const vx_voxels *voxels, const vx_block expected[VX_CHUNK_VOLUME]) {
    vx_writer writer = {0};
    vx_voxels decoded;
    vx_voxels_encode(voxels, &writer);
    assert_ok(vx_voxels_decode(vx_writer_bytes(&writer), VX_MAX_BLOCK_TYPES, &decoded));
    assert_holds(&decoded, expected);
    vx_voxels_free(&decoded);
    vx_writer_free(&writer);
}

static void assert_same_encoding(const vx_voxels *a, const vx_voxels *b) {
    vx_writer first = {0}, second = {0};
    vx_voxels_encode(a, &first);
    vx_voxels_encode(b, &second);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    vx_writer_free(&first);
    vx_writer_free(&second);
}

static vx_block random_block(vx_random *random, uint32_t types) {
    uint16_t type = (uint16_t)vx_random_below(random, types);
    return vx_block_make(type, type % VX_ORIENTATIONS);
}

TEST(random_edits_match_a_plain_array_at_every_width) {
    static const struct {
        uint32_t types, bits;
    } cases[] = {{1, 0}, {2, 1}, {4, 2}, {16, 4}, {17, 8}, {256, 8}, {257, 16}, {65536, 16}};
    vx_random random = {1};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_block model[VX_CHUNK_VOLUME] = {0};
        vx_voxels voxels = {0};
        for (int edit = 0; edit < 9000; edit++) {
            unsigned index = vx_random_below(&random, VX_CHUNK_VOLUME);
            model[index] = random_block(&random, cases[i].types);
            vx_voxels_set(&voxels, index, model[index]);
        }
        assert_int_equal(voxels.bits, cases[i].bits);
        vx_voxels copy = vx_voxels_copy(&voxels);
        vx_voxels_free(&voxels);
        assert_holds(&copy, model);
        assert_round_trip(&copy, model);
        vx_voxels_free(&copy);
    }
}

TEST(a_chunk_of_all_different_blocks_can_be_edited_and_sent) {
    vx_block model[VX_CHUNK_VOLUME];
    vx_voxels voxels = {0};
    for (unsigned i = 0; i < VX_CHUNK_VOLUME + 1000; i++) {
        model[i % VX_CHUNK_VOLUME] = vx_block_make((uint16_t)(i * 40503), i % VX_ORIENTATIONS);
        vx_voxels_set(&voxels, i % VX_CHUNK_VOLUME, model[i % VX_CHUNK_VOLUME]);
    }
    assert_round_trip(&voxels, model);
    vx_voxels_free(&voxels);
}

TEST(replacing_one_block_over_and_over_does_not_widen_the_chunk) {
    vx_voxels voxels = {0};
    for (vx_block block = 1; block < 300; block++)
        vx_voxels_set(&voxels, 7, block);
    assert_int_equal(voxels.bits, 2);
    vx_voxels_set(&voxels, 7, VX_AIR);
    assert_same_encoding(&voxels, &(vx_voxels){0});
    vx_voxels_free(&voxels);
}

/* Palettes of up to 128 entries take the vector path where there is one; larger ones never do. */
TEST(packing_and_editing_give_the_same_bytes_for_every_palette_size) {
    vx_random random = {2};
    for (unsigned count = 1; count <= 256; count++) {
        vx_block palette[256], model[VX_CHUNK_VOLUME];
        uint8_t choices[VX_CHUNK_VOLUME];
        for (unsigned i = 0; i < count; i++)
            palette[i] = random_block(&random, 2u << count % 9);
        vx_voxels edited = {.uniform = 999};
        for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++) {
            choices[i] = (uint8_t)(count - 1 - vx_random_below(&random, count) / 2 * 2);
            model[i] = palette[choices[i]];
            vx_voxels_set(&edited, i, model[i]);
        }
        vx_voxels packed = vx_voxels_pack(palette, count, choices);
        assert_holds(&packed, model);
        assert_same_encoding(&packed, &edited);
        vx_voxels_set(&packed, 5, 1000);
        vx_voxels_set(&edited, 5, 1000);
        assert_same_encoding(&packed, &edited);
        vx_voxels_free(&packed);
        vx_voxels_free(&edited);
    }
}

TEST(packing_finds_a_lone_block_and_drops_unused_choices) {
    vx_block palette[100];
    for (unsigned i = 0; i < VX_COUNT(palette); i++)
        palette[i] = i + 1;
    for (unsigned choice = 0; choice < VX_COUNT(palette); choice++) {
        uint8_t choices[VX_CHUNK_VOLUME] = {0};
        const unsigned index = VX_CHUNK_VOLUME - choice * 41 % VX_CHUNK_VOLUME - 1;
        choices[index] = (uint8_t)choice;
        vx_voxels voxels = vx_voxels_pack(palette, VX_COUNT(palette), choices);
        assert_int_equal(voxels.bits, choice > 0);
        assert_int_equal(vx_voxels_get(&voxels, index), palette[choice]);
        vx_voxels_free(&voxels);
    }
}

TEST(the_encoding_is_as_documented) {
    vx_writer encoded = {0}, plain = {0};
    vx_voxels voxels = {.uniform = vx_block_make(0x102, 3)};
    vx_voxels_encode(&voxels, &encoded);
    assert_int_equal(encoded.size, 5);
    assert_memory_equal(encoded.data, "\0\2\1\3\0", 5);

    vx_voxels_set(&voxels, 1, 9);
    encoded.size = 0;
    vx_voxels_encode(&voxels, &encoded);
    assert_int_equal(encoded.data[0], 1);
    assert_ok(vx_decompress(&plain, (vx_bytes){encoded.data + 1, encoded.size - 1}, 1000));
    assert_int_equal(plain.size, 2 + 8 + 512);
    assert_memory_equal(plain.data, "\2\0\11\0\0\0\2\1\3\0\xfd\xff", 12);
    vx_voxels_free(&voxels);
    vx_writer_free(&encoded);
    vx_writer_free(&plain);
}

static vx_err decode(const void *data, size_t size) {
    vx_voxels voxels = {0};
    vx_err err = vx_voxels_decode((vx_bytes){data, size}, 500, &voxels);
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_voxels_unpack(&voxels, blocks);
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        assert_true(vx_block_type_number(blocks[i]) < 500);
    vx_voxels_free(&voxels);
    return err;
}

/* Types 0 to `count` - 1, and indices that are zero but for the last byte. */
static vx_err decode_forged(uint16_t count, size_t index_bytes, uint8_t last) {
    vx_writer plain = {0}, encoded = {0};
    vx_write_u16(&plain, count);
    for (uint32_t i = 0; i < count; i++)
        vx_write_u32(&plain, i);
    memset(vx_write_space(&plain, index_bytes), 0, index_bytes);
    plain.data[plain.size - 1] = last;
    vx_write_u8(&encoded, 1);
    vx_compress(&encoded, vx_writer_bytes(&plain));
    vx_err err = decode(encoded.data, encoded.size);
    vx_writer_free(&plain);
    vx_writer_free(&encoded);
    return err;
}

TEST(malformed_chunks_are_refused) {
    assert_int_equal(decode("", 0), VX_ERR_TRUNCATED);
    assert_int_equal(decode("\0\1\0", 3), VX_ERR_TRUNCATED);
    assert_fails(decode("\2", 1), VX_ERR_VERSION, "form 2");
    assert_fails(decode("\0\xf4\1\0\0", 5), VX_ERR_INVALID, "type is unknown");
    assert_fails(decode("\0\1\0\x18\0", 5), VX_ERR_INVALID, "orientation");
    assert_fails(decode("\0\1\0\0\0\0", 6), VX_ERR_INVALID, "bytes follow");
    assert_ok(decode_forged(3, 1024, 0x80));
    assert_fails(decode_forged(3, 1024, 0xc0), VX_ERR_INVALID, "outside the palette");
    assert_fails(decode_forged(5, 2048, 0x05), VX_ERR_INVALID, "outside the palette");
    assert_fails(decode_forged(17, 4096, 17), VX_ERR_INVALID, "outside the palette");
    assert_fails(decode_forged(300, 8192, 2), VX_ERR_INVALID, "outside the palette");
    assert_fails(decode_forged(501, 8192, 0), VX_ERR_INVALID, "type is unknown");
    assert_fails(decode_forged(0, 512, 0), VX_ERR_INVALID, "not 0");
    assert_fails(decode_forged(4097, 512, 0), VX_ERR_INVALID, "not 4097");
    assert_fails(decode_forged(2, 513, 0), VX_ERR_INVALID, "bytes follow");
    assert_int_equal(decode_forged(2, 511, 0), VX_ERR_TRUNCATED);
    assert_int_not_equal(decode_forged(2, 1000000, 0), VX_OK);
}

TEST(damaged_bytes_never_yield_an_invalid_block) {
    vx_random random = {3};
    vx_voxels voxels = {0};
    for (unsigned i = 0; i < 100; i++)
        vx_voxels_set(&voxels, i * 13, random_block(&random, 11));
    vx_writer encoded = {0};
    vx_voxels_encode(&voxels, &encoded);
    for (size_t i = 0; i < encoded.size; i++) {
        assert_int_not_equal(decode(encoded.data, i), VX_OK);
        const uint8_t flip = (uint8_t)(1 + vx_random_below(&random, 255));
        encoded.data[i] ^= flip;
        decode(encoded.data, encoded.size);
        encoded.data[i] ^= flip;
    }
    vx_writer_free(&encoded);
    vx_voxels_free(&voxels);
}

static void scatter(vx_voxels *voxels, vx_block *expected, vx_random *random, uint32_t types,
                    int edits) {
    for (int i = 0; i < edits; i++) {
        const unsigned index = vx_random_below(random, VX_CHUNK_VOLUME);
        expected[index] = random_block(random, types);
        vx_voxels_set(voxels, index, expected[index]);
    }
}

TEST(shrunk_voxels_can_be_read_copied_and_edited_at_every_width) {
    vx_random random = {9};
    vx_block expected[VX_CHUNK_VOLUME] = {0};
    vx_voxels voxels = {0};
    assert_int_equal(vx_voxels_encoded(&voxels).size, 5);
    for (uint32_t types = 2; types < 2000; types += types / 2) {
        scatter(&voxels, expected, &random, types, 1500);
        vx_voxels plain = vx_voxels_copy(&voxels);
        vx_voxels_encoded(&voxels);
        vx_voxels_shrink(&voxels);
        assert_holds(&voxels, expected);
        assert_same_encoding(&voxels, &plain);
        vx_voxels copy = vx_voxels_copy(&voxels);
        assert_holds(&copy, expected);
        assert_null(voxels.expanded);
        if (types % 2) /* or else the next edit finds it shrunk */
            assert_int_equal(vx_voxels_get(&voxels, 4095), expected[4095]);
        vx_voxels_free(&copy);
        vx_voxels_free(&plain);
    }
    assert_int_equal(voxels.bits, 16);
    vx_voxels_free(&voxels);
}

TEST(voxels_that_edits_made_uniform_stay_as_they_are_when_encoded) {
    vx_voxels voxels = {0};
    vx_voxels_set(&voxels, 5, 1);
    vx_voxels_set(&voxels, 5, VX_AIR);
    vx_voxels_encoded(&voxels);
    vx_voxels_shrink(&voxels);
    assert_false(vx_voxels_are_air(&voxels));
    assert_same_encoding(&voxels, &(vx_voxels){0});
    assert_holds(&voxels, (vx_block[VX_CHUNK_VOLUME]){0});
    vx_voxels_free(&voxels);
}

/* Puts block 0 in `runs` places, of 1 to 40 blocks each, and lists them. */
static size_t blank(vx_voxels *voxels, unsigned runs, uint16_t differing[VX_CHUNK_VOLUME]) {
    size_t count = 0;
    for (unsigned run = 0; run < runs; run++)
        for (unsigned i = run == 0 ? 40 : 1; i-- > 0;) {
            differing[count] = (uint16_t)(VX_CHUNK_VOLUME - 1 - (runs - 1 - run) * 9 - i);
            vx_voxels_set(voxels, differing[count++], 0);
        }
    return count;
}

TEST(a_patch_can_be_read_copied_encoded_and_edited_at_every_width) {
    vx_random random = {4};
    for (uint32_t types = 2; types < 250; types += types / 2) {
        vx_block expected[VX_CHUNK_VOLUME] = {0};
        vx_voxels voxels = {0};
        scatter(&voxels, expected, &random, types, 3000);
        for (unsigned i = 3840; i < 3870; i++) /* a run of a block that the similar ones lack */
            vx_voxels_set(&voxels, i + 10, expected[i + 10] = 1000);
        vx_voxels plain = vx_voxels_copy(&voxels), similar = vx_voxels_copy(&voxels);
        uint16_t differing[VX_CHUNK_VOLUME], listed[VX_CHUNK_VOLUME];
        assert_false(
            vx_voxels_keep_as_patch(&voxels, &similar, differing, blank(&similar, 300, differing)));
        vx_voxels_free(&similar);
        similar = vx_voxels_copy(&voxels);
        const size_t count = blank(&similar, 25, differing);
        assert_true(vx_voxels_keep_as_patch(&voxels, &similar, differing, count));
        vx_voxels_shrink(&voxels);
        assert_true(
            vx_bytes_equal(vx_voxels_similar_encoded(&voxels), vx_voxels_encoded(&similar)));
        assert_int_equal(vx_voxels_differing(&voxels, listed), count);
        assert_memory_equal(listed, differing, count * sizeof *listed);
        assert_holds(&voxels, expected);
        assert_null(voxels.expanded);

        vx_voxels copy = vx_voxels_copy_shrunk(&voxels);
        assert_true(vx_bytes_equal(vx_voxels_encoded(&copy), vx_voxels_encoded(&plain)));
        scatter(&voxels, expected, &random, 2 * types, 500);
        assert_round_trip(&voxels, expected);
        vx_voxels *all[] = {&voxels, &plain, &similar, &copy};
        for (size_t i = 0; i < VX_COUNT(all); i++)
            vx_voxels_free(all[i]);
    }
}

TEST(selecting_from_packed_indices_agrees_with_reading_each) {
    vx_random random = {5};
    for (unsigned bits = 1; bits <= 8; bits *= 2)
        for (int round = 0; round < 8; round++) {
            uint8_t packed[VX_CHUNK_VOLUME], table[VX_MAX_CHOICES], selected[VX_CHUNK_VOLUME / 8];
            for (size_t i = 0; i < sizeof packed; i++)
                packed[i] = (uint8_t)vx_random_next(&random);
            for (size_t i = 0; i < sizeof table; i++)
                table[i] = (uint8_t)vx_random_below(&random, 2);
            vx_choices_select(packed, bits, 1u << bits, table, selected);
            for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
                assert_int_equal(vx_index_at(selected, 1, i), table[vx_index_at(packed, bits, i)]);
        }
}

enum { SHARED_CHUNKS = 200 };

static void *sum_first_blocks(void *chunks) {
    uintptr_t sum = 0;
    for (int i = 0; i < SHARED_CHUNKS; i++)
        sum += vx_voxels_get((const vx_voxels *)chunks + i, 0);
    return (void *)sum;
}

TEST(several_threads_may_read_shrunk_voxels) {
    vx_voxels chunks[SHARED_CHUNKS] = {0};
    for (int i = 0; i < SHARED_CHUNKS; i++) {
        vx_voxels_set(&chunks[i], 0, 3);
        vx_voxels_encoded(&chunks[i]);
        vx_voxels_shrink(&chunks[i]);
    }
    pthread_t readers[4];
    for (size_t i = 0; i < VX_COUNT(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, sum_first_blocks, chunks), 0);
    for (size_t i = 0; i < VX_COUNT(readers); i++) {
        void *sum;
        pthread_join(readers[i], &sum);
        assert_int_equal((uintptr_t)sum, 3 * SHARED_CHUNKS);
    }
    for (int i = 0; i < SHARED_CHUNKS; i++)
        vx_voxels_free(&chunks[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_match_a_plain_array_at_every_width),
        cmocka_unit_test(a_chunk_of_all_different_blocks_can_be_edited_and_sent),
        cmocka_unit_test(replacing_one_block_over_and_over_does_not_widen_the_chunk),
        cmocka_unit_test(packing_and_editing_give_the_same_bytes_for_every_palette_size),
        cmocka_unit_test(packing_finds_a_lone_block_and_drops_unused_choices),
        cmocka_unit_test(the_encoding_is_as_documented),
        cmocka_unit_test(shrunk_voxels_can_be_read_copied_and_edited_at_every_width),
        cmocka_unit_test(voxels_that_edits_made_uniform_stay_as_they_are_when_encoded),
        cmocka_unit_test(a_patch_can_be_read_copied_encoded_and_edited_at_every_width),
        cmocka_unit_test(selecting_from_packed_indices_agrees_with_reading_each),
        cmocka_unit_test(several_threads_may_read_shrunk_voxels),
        cmocka_unit_test(malformed_chunks_are_refused),
        cmocka_unit_test(damaged_bytes_never_yield_an_invalid_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
