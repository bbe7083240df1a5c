#include "world/sound/decoder.h"

#include <math.h>
#include <pthread.h>
#include <sndfile.h>

#include "world/sound/ogg.h"

enum {
    BATCH_SAMPLES = 4096,
    /* A program that writes to a pipe cannot know the length, and states about 2 or 4 GiB. */
    MIN_UNKNOWN_LENGTH = 1 << 30,
};

/* ---- A file in memory, for libsndfile ---- */

typedef struct source {
    vx_bytes file;
    sf_count_t at;
} source;

static sf_count_t get_length(void *user) {
    return (sf_count_t)((source *)user)->file.size;
}

static sf_count_t tell(void *user) {
    return ((source *)user)->at;
}

static sf_count_t seek(sf_count_t offset, int whence, void *user) {
    offset += whence == SEEK_CUR ? tell(user) : whence == SEEK_END ? get_length(user) : 0;
    return offset < 0 ? -1 : (((source *)user)->at = offset);
}

static sf_count_t read_bytes(void *out, sf_count_t wanted, void *user) {
    source *from = user;
    const sf_count_t size = VX_MIN(wanted, get_length(from) - from->at);
    if (size <= 0)
        return 0;
    memcpy(out, from->file.data + from->at, (size_t)size);
    from->at += size;
    return size;
}

/* ---- Reading ---- */

struct vx_decoder {
    vx_sound_format format;
    source from;
    SNDFILE *sound;
};

/* Clients expect the format that they are told of, and libsndfile would take any of its own. */
static vx_err check_container(vx_sound_format format, vx_bytes *file) {
    if (file->size > VX_SOUND_MAX_SIZE)
        return vx_fail(VX_ERR_LIMIT, "it is over %d bytes", VX_SOUND_MAX_SIZE);
    if (format == VX_SOUND_OGG)
        return vx_ogg_check(*file, &file->size);
    if (file->size >= 12 && memcmp(file->data, "RIFF", 4) == 0 &&
        memcmp(file->data + 8, "WAVE", 4) == 0)
        return VX_OK;
    const bool is_ogg = file->size >= 4 && memcmp(file->data, "OggS", 4) == 0;
    return vx_fail(VX_ERR_INVALID, "it is not a WAV file%s", is_ogg ? "; name it .ogg" : "");
}

static vx_err open_sound(source *from, SF_INFO *info, SNDFILE **sound) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* the cause of a failure is global */
    SF_VIRTUAL_IO calls = {
        .get_filelen = get_length, .seek = seek, .read = read_bytes, .tell = tell};
    pthread_mutex_lock(&lock);
    *sound = sf_open_virtual(&calls, SFM_READ, info, from);
    vx_err err = *sound ? VX_OK : vx_fail(VX_ERR_INVALID, "it is damaged: %s", sf_strerror(NULL));
    pthread_mutex_unlock(&lock);
    return err;
}

static vx_err check_format(const SF_INFO *info) {
    if (info->channels > VX_SOUND_MAX_CHANNELS)
        return vx_fail(VX_ERR_INVALID, "it has %d channels; use 1 or 2", info->channels);
    if (info->samplerate < VX_SOUND_MIN_RATE || info->samplerate > VX_SOUND_MAX_RATE)
        return vx_fail(VX_ERR_INVALID, "its rate is %d Hz; use %d to %d", info->samplerate,
                       VX_SOUND_MIN_RATE, VX_SOUND_MAX_RATE);
    if (info->frames > VX_SOUND_MAX_SAMPLES / info->channels)
        return vx_fail(VX_ERR_LIMIT, "it decodes to over %d samples", VX_SOUND_MAX_SAMPLES);
    return info->frames > 0 ? VX_OK : vx_fail(VX_ERR_INVALID, "it has no samples");
}

/* libsndfile takes what is left of a file that is cut short. It has stopped at the samples. */
static vx_err check_whole(SNDFILE *sound, source *from) {
    SF_CHUNK_INFO data = {.id = "data", .id_size = 4};
    const SF_CHUNK_ITERATOR *chunk = sf_get_chunk_iterator(sound, &data);
    if (chunk && sf_get_chunk_size(chunk, &data) == 0 && data.datalen < MIN_UNKNOWN_LENGTH &&
        data.datalen > get_length(from) - from->at)
        return vx_fail(VX_ERR_TRUNCATED, "it ends before its %u bytes of samples do", data.datalen);
    return VX_OK;
}

vx_err vx_decoder_open(vx_sound_format format, vx_bytes file, vx_sound_info *info,
                       vx_decoder **decoder) {
    VX_TRY(check_container(format, &file));
    vx_decoder *made = vx_copy(&(vx_decoder){format, .from = {.file = file}}, sizeof *made);
    SF_INFO stated = {0};
    vx_err err = open_sound(&made->from, &stated, &made->sound);
    if (!err && format == VX_SOUND_WAV)
        err = check_whole(made->sound, &made->from);
    if (!err)
        err = check_format(&stated);
    if (err) {
        vx_decoder_close(made);
        return err;
    }
    *info = (vx_sound_info){(uint32_t)stated.samplerate, (uint32_t)stated.frames,
                            (uint16_t)stated.channels};
    *decoder = made;
    return VX_OK;
}

vx_err vx_decoder_read(vx_decoder *decoder, size_t count, int16_t *samples) {
    float batch[BATCH_SAMPLES];
    for (size_t at = 0; at < count;) {
        const sf_count_t read =
            sf_read_float(decoder->sound, batch, (sf_count_t)VX_MIN(count - at, BATCH_SAMPLES));
        if (read <= 0 && decoder->format == VX_SOUND_OGG)
            return vx_fail(VX_ERR_INVALID, "it is damaged: it has fewer samples than it states");
        if (read <= 0)
            break;
        for (sf_count_t i = 0; i < read; i++) {
            const float level = isnan(batch[i]) ? 0 : batch[i] * 32768;
            samples[at++] = (int16_t)VX_CLAMP(level, INT16_MIN, INT16_MAX);
        }
    }
    return VX_OK;
}

void vx_decoder_close(vx_decoder *decoder) {
    if (decoder && decoder->sound)
        sf_close(decoder->sound);
    free(decoder);
}

vx_err vx_sound_describe(vx_sound_format format, vx_bytes file, vx_sound_info *info) {
    vx_decoder *decoder;
    VX_TRY(vx_decoder_open(format, file, info, &decoder));
    vx_decoder_close(decoder);
    return VX_OK;
}

vx_err vx_sound_verify(vx_sound_format format, vx_bytes file) {
    vx_sound_info info;
    vx_decoder *decoder;
    VX_TRY(vx_decoder_open(format, file, &info, &decoder));
    int16_t batch[BATCH_SAMPLES];
    const size_t count = (size_t)info.frames * info.channels;
    vx_err err = VX_OK;
    for (size_t at = 0; !err && at < count; at += BATCH_SAMPLES)
        err = vx_decoder_read(decoder, VX_MIN(count - at, BATCH_SAMPLES), batch);
    vx_decoder_close(decoder);
    return err;
}
