#include "view/audio/recorder.h"

#include <errno.h>
#include <stdio.h>

#include "core/buffer.h"
#include "core/file.h"
#include "core/log.h"

enum { FRAME_SIZE = 4, BATCH_FRAMES = 1024, MAX_MS = VX_RECORDER_MAX_HOURS * 3600 * 1000 };

struct vx_recorder {
    FILE *file;
    char *path;
    vx_writer pending;
    uint64_t started_ms, frames;
    bool started;
    int failure; /* errno */
};

static void write_pending(vx_recorder *recorder) {
    if (fwrite(recorder->pending.data, recorder->pending.size, 1, recorder->file) != 1)
        recorder->failure = errno;
    recorder->pending.size = 0;
}

/* It is kept up to date, so that a recording that is cut short still plays. */
static void write_header(vx_recorder *recorder) {
    vx_writer *header = &recorder->pending;
    uint32_t data_size = (uint32_t)(recorder->frames * FRAME_SIZE);
    vx_write_raw(header, "RIFF", 4);
    vx_write_u32(header, 36 + data_size);
    vx_write_raw(header, "WAVEfmt ", 8);
    vx_write_u32(header, 16); /* the size of the next six fields */
    vx_write_u16(header, 1);  /* integer PCM */
    vx_write_u16(header, 2);  /* channels */
    vx_write_u32(header, VX_MIXER_RATE);
    vx_write_u32(header, VX_MIXER_RATE * FRAME_SIZE);
    vx_write_u16(header, FRAME_SIZE);
    vx_write_u16(header, 16); /* bits in a sample */
    vx_write_raw(header, "data", 4);
    vx_write_u32(header, data_size);
    if (fseek(recorder->file, 0, SEEK_SET) == 0)
        write_pending(recorder);
    else
        recorder->failure = errno;
    if (!recorder->failure && fseek(recorder->file, 0, SEEK_END) != 0)
        recorder->failure = errno;
}

vx_err vx_recorder_open(const char *path, vx_recorder **recorder) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return vx_file_fail("write", path);
    vx_recorder *made = VX_NEW(vx_recorder);
    made->file = file;
    made->path = vx_copy_string(path);
    write_header(made);
    if (made->failure)
        return vx_recorder_close(made);
    *recorder = made;
    return VX_OK;
}

static void write_batch(vx_recorder *recorder, vx_mixer *mixer, size_t count) {
    vx_stereo frames[BATCH_FRAMES];
    vx_mixer_pull(mixer, frames, count);
    for (size_t i = 0; i < count; i++) {
        vx_write_u16(&recorder->pending, (uint16_t)frames[i].left);
        vx_write_u16(&recorder->pending, (uint16_t)frames[i].right);
    }
    write_pending(recorder);
    recorder->frames += count;
}

void vx_recorder_advance(vx_recorder *recorder, vx_mixer *mixer, uint64_t now_ms) {
    if (!recorder->started)
        recorder->started_ms = now_ms;
    recorder->started = true;
    uint64_t elapsed_ms = VX_MIN(now_ms - recorder->started_ms, MAX_MS);
    uint64_t due = elapsed_ms * VX_MIXER_RATE / 1000;
    if (due <= recorder->frames)
        return;
    while (recorder->frames < due && !recorder->failure)
        write_batch(recorder, mixer, VX_MIN(due - recorder->frames, BATCH_FRAMES));
    if (recorder->failure)
        return;
    write_header(recorder);
    if (elapsed_ms == MAX_MS)
        vx_log_warning("%s ends here, at the limit of %d hours", recorder->path,
                       VX_RECORDER_MAX_HOURS);
}

vx_err vx_recorder_close(vx_recorder *recorder) {
    if (!recorder)
        return VX_OK;
    bool closed = fclose(recorder->file) == 0;
    if (recorder->failure)
        errno = recorder->failure;
    vx_err err = closed && !recorder->failure ? VX_OK : vx_file_fail("write", recorder->path);
    vx_writer_free(&recorder->pending);
    free(recorder->path);
    free(recorder);
    return err;
}
