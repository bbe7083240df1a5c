#include "core/compress.h"
#include "core/random.h"
#include "fixture.h"

static const char sample[] =
    "\x01\x02\x01\xfe\xff\xff\xff\x08\x07\x06\x05\x04\x03\x02\x01\xac\x02\x05"
    "\x00\x00\xc0\x3f\x00\x00\x00\x00\x00\x00\x00\xc0\x02\x01\x80\x01\x02hi";

TEST(the_encoding_is_pinned) {
    vx_writer writer = {0};
    vx_write_bool(&writer, true);
    vx_write_u16(&writer, 0x102);
    vx_write_i32(&writer, -2);
    vx_write_u64(&writer, 0x0102030405060708);
    vx_write_varint(&writer, 300);
    vx_write_svarint(&writer, -3);
    vx_write_f32(&writer, 1.5f);
    vx_write_f64(&writer, -2);
    vx_write_ivec3(&writer, vx_i3(1, -1, 64));
    vx_write_string(&writer, "hi");
    assert_int_equal(writer.size, sizeof sample - 1);
    assert_memory_equal(writer.data, sample, writer.size);
    vx_writer_free(&writer);
}

static bool reads_as_sample(vx_reader *reader) {
    char text[3];
    int wrong = !vx_read_bool(reader);
    wrong += vx_read_u16(reader) != 0x102;
    wrong += vx_read_i32(reader) != -2;
    wrong += vx_read_u64(reader) != 0x0102030405060708;
    wrong += vx_read_varint(reader, 300) != 300;
    wrong += vx_read_svarint(reader) != -3;
    wrong += vx_read_f32(reader) != 1.5f;
    wrong += vx_read_f64(reader) != -2;
    wrong += !vx_i3_equal(vx_read_ivec3(reader), vx_i3(1, -1, 64));
    vx_read_string(reader, text, sizeof text);
    return wrong == 0 && strcmp(text, "hi") == 0;
}

TEST(the_whole_reads_back_and_every_shorter_prefix_fails) {
    vx_reader reader = vx_reader_of(BYTES(sample));
    assert_true(reads_as_sample(&reader));
    assert_ok(vx_reader_check(&reader));
    for (size_t size = 0; size < sizeof sample - 1; size++) {
        uint8_t *exact = vx_copy(sample, size);
        reader = vx_reader_of((vx_bytes){exact, size});
        assert_false(reads_as_sample(&reader));
        assert_fails(vx_reader_check(&reader), VX_ERR_TRUNCATED, "ends early");
        free(exact);
    }
}

TEST(varints_of_every_width_read_back) {
    vx_random random = {1};
    vx_writer writer = {0};
    for (int i = 0; i < 6400; i++) {
        uint64_t value = i == 0 ? 1ull << 63 : vx_random_next(&random) >> i % 64;
        writer.size = 0;
        vx_write_varint(&writer, value);
        vx_write_svarint(&writer, (int64_t)value);
        vx_reader reader = vx_reader_of(vx_writer_bytes(&writer));
        assert_int_equal(vx_read_varint(&reader, value), value);
        assert_int_equal(vx_read_svarint(&reader), value);
        assert_int_equal(vx_reader_left(&reader), 0);
    }
    vx_writer_free(&writer);
}

TEST(numbers_out_of_bounds_fail_and_the_first_cause_is_kept) {
    vx_reader reader = vx_reader_of(BYTES("\xac\x02"));
    assert_int_equal(vx_read_varint(&reader, 299), 0);
    vx_read_u64(&reader);
    vx_reader_reject(&reader, "later");
    assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "too large at byte 2");
    reader = vx_reader_of(BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"));
    vx_read_svarint(&reader);
    assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "64 bits");
    reader = vx_reader_of(BYTES("\x80\x80\x80\x80\x10\x00\x00"));
    vx_read_ivec3(&reader);
    assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "32 bits");
    reader = vx_reader_of(BYTES("\x02"));
    vx_read_bool(&reader);
    assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "flag");
}

TEST(nan_and_the_infinities_are_refused) {
    const float values[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < VX_COUNT(values); i++) {
        vx_writer writer = {0};
        vx_write_vec3(&writer, vx_v3(1, 2, values[i]));
        vx_reader reader = vx_reader_of(vx_writer_bytes(&writer));
        assert_true(vx_v3_finite(vx_read_vec3(&reader)));
        assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "not finite");
        writer.size = 0;
        vx_write_f64(&writer, values[i]);
        reader = vx_reader_of(vx_writer_bytes(&writer));
        vx_read_f64(&reader);
        assert_fails(vx_reader_check(&reader), VX_ERR_INVALID, "not finite");
        vx_writer_free(&writer);
    }
}

TEST(strings_must_fit_and_be_text) {
    const vx_bytes bad[] = {BYTES("\4long"), BYTES("\3x\0y"), BYTES("\2\xc0\x80")};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        char text[4] = "old";
        vx_reader reader = vx_reader_of(bad[i]);
        vx_read_string(&reader, text, sizeof text);
        assert_int_equal(vx_reader_check(&reader), VX_ERR_INVALID);
        assert_string_equal(text, "");
    }
}

TEST(a_blob_written_in_place_equals_a_copied_one) {
    static uint8_t content[16384];
    for (size_t i = 0; i < sizeof content; i++)
        content[i] = (uint8_t)vx_mix64(i);
    const size_t sizes[] = {0, 1, 62, 127, 128, 16383, 16384};
    for (size_t i = 0; i < VX_COUNT(sizes); i++) {
        vx_writer direct = {0};
        vx_writer copied = {0};
        size_t begun = vx_write_begin_blob(&direct);
        vx_write_raw(&direct, content, sizes[i]);
        vx_write_end_blob(&direct, begun);
        vx_write_blob(&copied, (vx_bytes){content, sizes[i]});
        assert_int_equal(direct.size, copied.size);
        assert_memory_equal(direct.data, copied.data, copied.size);
        vx_writer_free(&direct);
        vx_writer_free(&copied);
    }
}

TEST(compression_appends_and_refuses_large_or_cut_frames) {
    static const uint8_t plain[5000] = {1, 2, 3};
    vx_writer frame = {0};
    vx_writer out = {0};
    vx_compress(&frame, (vx_bytes){plain, sizeof plain});
    assert_true(frame.size < 100);
    assert_fails(vx_decompress(&out, vx_writer_bytes(&frame), 4999), VX_ERR_LIMIT, "5000");
    assert_null(out.data);
    vx_write_u8(&out, 9);
    for (size_t size = 0; size < frame.size; size++)
        assert_fails(vx_decompress(&out, (vx_bytes){frame.data, size}, 5000), VX_ERR_CORRUPT, "");
    assert_ok(vx_decompress(&out, vx_writer_bytes(&frame), 5000));
    assert_int_equal(out.size, 5001);
    assert_memory_equal(out.data + 1, plain, sizeof plain);
    vx_write_u8(&frame, 0);
    assert_fails(vx_decompress(&out, vx_writer_bytes(&frame), 5000), VX_ERR_CORRUPT, "one zstd");
    vx_writer_free(&frame);
    vx_writer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_encoding_is_pinned),
        cmocka_unit_test(the_whole_reads_back_and_every_shorter_prefix_fails),
        cmocka_unit_test(varints_of_every_width_read_back),
        cmocka_unit_test(numbers_out_of_bounds_fail_and_the_first_cause_is_kept),
        cmocka_unit_test(nan_and_the_infinities_are_refused),
        cmocka_unit_test(strings_must_fit_and_be_text),
        cmocka_unit_test(a_blob_written_in_place_equals_a_copied_one),
        cmocka_unit_test(compression_appends_and_refuses_large_or_cut_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
