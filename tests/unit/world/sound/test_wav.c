#include "core/buffer.h"
#include "core/random.h"
#include "support/test.h"
#include "world/sound/wav.h"

typedef struct format {
    uint16_t encoding, channels;
    uint32_t rate;
    uint16_t bits;
    bool extensible;
} format;

/* With a chunk of odd size first, as tagging programs write them. The caller frees it. */
static vx_writer wav_file(format form, const char *samples, uint32_t size) {
    vx_writer file = {0};
    vx_write_raw(&file, "RIFF\0\0\0\0WAVELIST\3\0\0\0abc\0fmt ", 28);
    vx_write_u32(&file, form.extensible ? 40 : 16);
    vx_write_u16(&file, form.extensible ? 0xfffe : form.encoding);
    vx_write_u16(&file, form.channels);
    vx_write_u32(&file, form.rate);
    vx_write_u32(&file, 0);
    vx_write_u16(&file, (uint16_t)(form.channels * form.bits / 8));
    vx_write_u16(&file, form.bits);
    if (form.extensible) {
        vx_write_u64(&file, 22);
        vx_write_u64(&file, form.encoding);
        vx_write_u64(&file, 0);
    }
    vx_write_raw(&file, "data", 4);
    vx_write_u32(&file, size);
    vx_write_raw(&file, samples, size);
    return file;
}

TEST(every_sample_size_is_read) {
    for (uint16_t size = 1; size <= 4; size++) {
        vx_writer file =
            wav_file((format){1, 2, 44100, (uint16_t)(size * 8), size > 2}, "abcdefgh", 2u * size);
        vx_wav wav;
        assert_ok(vx_wav_parse(vx_writer_bytes(&file), &wav));
        assert_int_equal(wav.rate, 44100);
        assert_int_equal(wav.frames, 1);
        assert_int_equal(wav.channels, 2);
        assert_int_equal(wav.sample_size, size);
        assert_memory_equal(wav.samples, "abcdefgh", (size_t)2 * size);
        vx_writer_free(&file);
    }
}

TEST(a_bad_format_is_refused_with_its_cause) {
    static const struct {
        format form;
        const char *cause;
    } cases[] = {
        {{3, 1, 22050, 32, false}, "integer PCM"},
        {{3, 1, 22050, 32, true}, "integer PCM"},
        {{1, 0, 22050, 16, false}, "0 channels"},
        {{1, 6, 22050, 16, false}, "6 channels"},
        {{1, 1, 0, 16, false}, "0 Hz"},
        {{1, 1, 22050, 12, false}, "12 bits"},
        {{1, 2, 22050, 32, false}, "no samples"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_writer file = wav_file(cases[i].form, "abcd", 4);
        vx_wav wav;
        assert_fails(vx_wav_parse(vx_writer_bytes(&file), &wav), VX_ERR_INVALID, cases[i].cause);
        vx_writer_free(&file);
    }
}

TEST(a_file_cut_anywhere_is_refused) {
    vx_writer file = wav_file((format){1, 1, 22050, 16, true}, "abcdefgh", 8);
    vx_wav wav;
    for (size_t size = 0; size < file.size; size++)
        assert_int_not_equal(vx_wav_parse((vx_bytes){file.data, size}, &wav), VX_OK);
    vx_writer_free(&file);
}

TEST(damage_never_leads_outside_the_file) {
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        vx_writer file = wav_file((format){1, 2, 22050, 16, seed % 2}, "abcdefgh", 8);
        uint64_t damage = vx_mix64(seed);
        file.data[damage % file.size] = (uint8_t)(damage >> 32);
        vx_wav wav;
        if (vx_wav_parse(vx_writer_bytes(&file), &wav) == VX_OK)
            assert_true(wav.samples + (size_t)wav.frames * wav.channels * wav.sample_size <=
                        file.data + file.size);
        vx_writer_free(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_size_is_read),
        cmocka_unit_test(a_bad_format_is_refused_with_its_cause),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(damage_never_leads_outside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
