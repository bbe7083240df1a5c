#include "world/sound/wav.h"

#include <math.h>
#include <pthread.h>
#include <sndfile.h>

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

static vx_err open_sound(source *from, SF_INFO *info, SNDFILE **sound) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* the cause of a failure is global */
    SF_VIRTUAL_IO calls = {
        .get_filelen = get_length, .seek = seek, .read = read_bytes, .tell = tell};
    if (from->file.size > VX_WAV_MAX_SIZE)
        return vx_fail(VX_ERR_LIMIT, "it is over %d bytes", VX_WAV_MAX_SIZE);
    /* Clients expect WAV, and libsndfile would take any of its formats. */
    if (from->file.size < 12 || memcmp(from->file.data, "RIFF", 4) != 0 ||
        memcmp(from->file.data + 8, "WAVE", 4) != 0)
        return vx_fail(VX_ERR_INVALID, "it is not a WAV file");
    pthread_mutex_lock(&lock);
    *sound = sf_open_virtual(&calls, SFM_READ, info, from);
    vx_err err = *sound ? VX_OK : vx_fail(VX_ERR_INVALID, "it is damaged: %s", sf_strerror(NULL));
    pthread_mutex_unlock(&lock);
    return err;
}

static vx_err check_format(const SF_INFO *info) {
    if (info->channels > VX_WAV_MAX_CHANNELS)
        return vx_fail(VX_ERR_INVALID, "it has %d channels; use 1 or 2", info->channels);
    if (info->samplerate < VX_WAV_MIN_RATE || info->samplerate > VX_WAV_MAX_RATE)
        return vx_fail(VX_ERR_INVALID, "its rate is %d Hz; use %d to %d", info->samplerate,
                       VX_WAV_MIN_RATE, VX_WAV_MAX_RATE);
    if (info->frames > VX_WAV_MAX_SAMPLES / info->channels)
        return vx_fail(VX_ERR_LIMIT, "it has over %d samples", VX_WAV_MAX_SAMPLES);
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

static void read_samples(SNDFILE *sound, size_t count, int16_t *samples) {
    float batch[BATCH_SAMPLES];
    for (size_t at = 0; at < count;) {
        const sf_count_t read =
            sf_read_float(sound, batch, (sf_count_t)VX_MIN(count - at, BATCH_SAMPLES));
        if (read <= 0)
            return;
        for (sf_count_t i = 0; i < read; i++) {
            const float level = isnan(batch[i]) ? 0 : batch[i] * 32768;
            samples[at++] = (int16_t)VX_CLAMP(level, INT16_MIN, INT16_MAX);
        }
    }
}

vx_err vx_wav_read(vx_bytes file, vx_wav *wav, int16_t **samples) {
    source from = {.file = file};
    SF_INFO info = {0};
    SNDFILE *sound;
    VX_TRY(open_sound(&from, &info, &sound));
    vx_err err = check_whole(sound, &from);
    if (!err)
        err = check_format(&info);
    *wav = (vx_wav){(uint32_t)info.samplerate, (uint32_t)info.frames, (uint16_t)info.channels};
    if (!err && samples) {
        const size_t count = (size_t)wav->frames * wav->channels;
        *samples = vx_alloc(count, sizeof **samples);
        read_samples(sound, count, *samples);
    }
    sf_close(sound);
    return err;
}
