#include "core/buffer.h"
#include "support/test.h"
#include "world/sound/decoder.h"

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
        vx_write_u32(&file, form.encoding);
        vx_write_raw(&file, "\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71", 12);
    }
    vx_write_raw(&file, "data", 4);
    vx_write_u32(&file, size);
    vx_write_raw(&file, samples, size);
    return file;
}

static void assert_decodes(format form, const char *bytes, uint32_t stated_size) {
    const uint32_t size = 2u * form.bits / 8;
    vx_writer file = wav_file(form, bytes, size);
    if (stated_size)
        memcpy(file.data + file.size - size - 4, &stated_size, 4);
    vx_sound_info wav;
    vx_decoder *decoder;
    int16_t samples[2] = {0};
    assert_ok(vx_decoder_open(VX_SOUND_WAV, vx_writer_bytes(&file), &wav, &decoder));
    assert_ok(vx_decoder_read(decoder, VX_COUNT(samples), samples));
    assert_int_equal(wav.rate, 44100);
    assert_int_equal(wav.frames, 1);
    assert_int_equal(wav.channels, 2);
    assert_int_equal(samples[0], 16384);
    assert_int_equal(samples[1], -32768);
    vx_decoder_close(decoder);
    vx_writer_free(&file);
}

TEST(every_kind_of_sample_is_read) {
    assert_decodes((format){1, 2, 44100, 8, false}, "\xc0\0", 0);
    assert_decodes((format){1, 2, 44100, 16, false}, "\0\x40\0\x80", 0);
    assert_decodes((format){1, 2, 44100, 24, false}, "\0\0\x40\0\0\x80", 0);
    assert_decodes((format){1, 2, 44100, 32, true}, "\0\0\0\x40\0\0\0\x80", 0);
    assert_decodes((format){3, 2, 44100, 32, false}, (const char *)(float[]){0.5f, -3}, 0);
    assert_decodes((format){3, 2, 44100, 64, true}, (const char *)(double[]){0.5, -1}, 0);
}

TEST(a_file_written_to_a_pipe_is_read) {
    assert_decodes((format){1, 2, 44100, 16, false}, "\0\x40\0\x80", 0x7ffff000);
    assert_decodes((format){1, 2, 44100, 16, false}, "\0\x40\0\x80", UINT32_MAX);
}

TEST(a_bad_format_is_refused_with_its_cause) {
    static const struct {
        format form;
        const char *cause;
    } cases[] = {
        {{999, 1, 22050, 32, false}, "damaged"},  {{1, 0, 22050, 16, false}, "damaged"},
        {{1, 6, 22050, 16, false}, "6 channels"}, {{1, 1, 100, 16, false}, "100 Hz"},
        {{1, 2, 22050, 32, false}, "no samples"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_writer file = wav_file(cases[i].form, "abcd", 4);
        vx_sound_info wav;
        assert_fails(vx_sound_describe(VX_SOUND_WAV, vx_writer_bytes(&file), &wav), VX_ERR_INVALID,
                     cases[i].cause);
        vx_writer_free(&file);
    }
}

TEST(a_file_cut_anywhere_is_refused) {
    vx_writer file = wav_file((format){1, 1, 22050, 16, true}, "abcdefgh", 8);
    vx_sound_info wav;
    for (size_t size = 0; size < file.size; size++)
        assert_int_not_equal(vx_sound_describe(VX_SOUND_WAV, (vx_bytes){file.data, size}, &wav),
                             VX_OK);
    vx_writer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_sample_is_read),
        cmocka_unit_test(a_file_written_to_a_pipe_is_read),
        cmocka_unit_test(a_bad_format_is_refused_with_its_cause),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
