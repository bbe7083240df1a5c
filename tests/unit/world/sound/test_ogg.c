#include <math.h>
#include <ogg/ogg.h>
#include <sndfile.h>

#include "core/buffer.h"
#include "core/file.h"
#include "support/test.h"
#include "world/sound/decoder.h"

enum { RATE = 48000, FRAMES = 3 * RATE, GRANULE_AT = 6, SEGMENT_COUNT_AT = 26 };

/* A second channel is silent. */
static float tone(size_t sample, int channels) {
    const size_t frame = sample / (size_t)channels;
    return sample % (size_t)channels ? 0 : 0.5f * sinf((float)(frame % 100) * (float)M_PI / 50);
}

/* The caller frees it. */
static vx_writer encode(int codec, int channels, size_t frames) {
    char *path = vx_format("%s/made.ogg", test_scratch_dir());
    SF_INFO info = {.samplerate = RATE, .channels = channels, .format = SF_FORMAT_OGG | codec};
    SNDFILE *sound = sf_open(path, SFM_WRITE, &info);
    assert_non_null(sound);
    for (size_t frame = 0; frame < frames; frame++) {
        float levels[8];
        for (int i = 0; i < channels; i++)
            levels[i] = tone(frame * (size_t)channels + (size_t)i, channels);
        sf_writef_float(sound, levels, 1);
    }
    sf_close(sound);
    vx_file file;
    assert_ok(vx_file_read(path, VX_SOUND_MAX_SIZE, &file));
    vx_writer bytes = {0};
    vx_write_raw(&bytes, file.data, file.size);
    vx_file_free(&file);
    free(path);
    return bytes;
}

static ogg_page page_at(const vx_writer *file, size_t offset) {
    uint8_t *header = file->data + offset;
    ogg_page page = {header, .header_len = SEGMENT_COUNT_AT + 1 + header[SEGMENT_COUNT_AT]};
    page.body = header + page.header_len;
    for (const uint8_t *size = header + SEGMENT_COUNT_AT + 1; size < page.body; size++)
        page.body_len += *size;
    return page;
}

static size_t page_end(const vx_writer *file, size_t offset) {
    const ogg_page page = page_at(file, offset);
    return offset + (size_t)(page.header_len + page.body_len);
}

static void state_length(vx_writer *file, uint64_t frames) {
    size_t last = 0;
    while (page_end(file, last) < file->size)
        last = page_end(file, last);
    ogg_page page = page_at(file, last);
    memcpy(page.header + GRANULE_AT, &frames, sizeof frames);
    ogg_page_checksum_set(&page);
}

static vx_err describe(const vx_writer *file) {
    return vx_sound_describe(VX_SOUND_OGG, vx_writer_bytes(file), &(vx_sound_info){0});
}

TEST(vorbis_decodes_to_what_was_encoded_also_with_a_tag_after_it) {
    vx_writer file = encode(SF_FORMAT_VORBIS, 2, FRAMES);
    vx_write_raw(&file, "TAG a title", 11);
    vx_sound_info info;
    vx_decoder *decoder;
    assert_ok(vx_decoder_open(VX_SOUND_OGG, vx_writer_bytes(&file), &info, &decoder));
    assert_int_equal(info.rate, RATE);
    assert_int_equal(info.frames, FRAMES);
    assert_int_equal(info.channels, 2);
    const size_t count = (size_t)2 * FRAMES;
    int16_t *samples = vx_alloc(count, sizeof *samples);
    assert_ok(vx_decoder_read(decoder, count, samples));
    double error = 0;
    for (size_t i = 0; i < count; i++)
        error += fabs(samples[i] / 32768.0 - tone(i, 2));
    assert_true(error / (double)count < 0.01);
    free(samples);
    vx_decoder_close(decoder);
    vx_writer_free(&file);
}

TEST(a_file_cut_anywhere_is_refused) {
    vx_writer file = encode(SF_FORMAT_VORBIS, 1, FRAMES);
    while (--file.size >= 4)
        assert_fails(describe(&file), VX_ERR_TRUNCATED, "cut short");
    vx_writer_free(&file);
}

TEST(a_changed_byte_a_lost_page_and_a_second_stream_are_refused) {
    vx_writer file = encode(SF_FORMAT_VORBIS, 1, FRAMES), other = {0};
    const size_t second = page_end(&file, 0), third = page_end(&file, second);
    vx_write_raw(&other, file.data, second);
    vx_write_raw(&other, file.data + third, file.size - third);
    assert_fails(describe(&other), VX_ERR_INVALID, "a page is missing");
    other.size = 0;
    for (int copy = 0; copy < 2; copy++)
        vx_write_raw(&other, file.data, file.size);
    assert_fails(describe(&other), VX_ERR_INVALID, "more than one stream");
    file.data[file.size - 2] ^= 1;
    assert_fails(describe(&file), VX_ERR_INVALID, "fails its checksum");
    vx_writer_free(&other);
    vx_writer_free(&file);
}

TEST(other_codecs_and_too_many_channels_are_named) {
    vx_writer file = encode(SF_FORMAT_OPUS, 1, RATE / 10);
    assert_fails(describe(&file), VX_ERR_INVALID, "it holds Opus; encode it as Vorbis");
    ogg_page first = page_at(&file, 0);
    memcpy(first.body, "\177FLAC", 5);
    ogg_page_checksum_set(&first);
    assert_fails(describe(&file), VX_ERR_INVALID, "it holds FLAC");
    vx_writer_free(&file);
    file = encode(SF_FORMAT_VORBIS, 3, RATE / 10);
    assert_fails(describe(&file), VX_ERR_INVALID, "3 channels");
    assert_fails(vx_sound_describe(VX_SOUND_WAV, vx_writer_bytes(&file), &(vx_sound_info){0}),
                 VX_ERR_INVALID, "name it .ogg");
    vx_writer_free(&file);
}

TEST(the_stated_length_is_limited_and_a_false_one_shows_in_a_full_check) {
    vx_writer file = encode(SF_FORMAT_VORBIS, 2, FRAMES);
    assert_ok(vx_sound_verify(VX_SOUND_OGG, vx_writer_bytes(&file)));
    state_length(&file, VX_SOUND_MAX_SAMPLES / 2 + 1);
    assert_fails(describe(&file), VX_ERR_LIMIT, "decodes to over 16777216 samples");
    state_length(&file, VX_SOUND_MAX_SAMPLES / 2);
    assert_ok(describe(&file));
    assert_fails(vx_sound_verify(VX_SOUND_OGG, vx_writer_bytes(&file)), VX_ERR_INVALID,
                 "fewer samples than it states");
    vx_writer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vorbis_decodes_to_what_was_encoded_also_with_a_tag_after_it),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_changed_byte_a_lost_page_and_a_second_stream_are_refused),
        cmocka_unit_test(other_codecs_and_too_many_channels_are_named),
        cmocka_unit_test(the_stated_length_is_limited_and_a_false_one_shows_in_a_full_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
