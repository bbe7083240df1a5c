#include "world/sound/wav.h"

#include "core/buffer.h"

enum { TAG_SIZE = 4, CHUNK_HEADER_SIZE = 8, FORMAT_PCM = 1, FORMAT_EXTENSIBLE = 0xfffe };

static bool is_tag(vx_bytes found, const char *tag) {
    return found.size == TAG_SIZE && memcmp(found.data, tag, TAG_SIZE) == 0;
}

static vx_err parse_format(vx_bytes chunk, vx_wav *wav) {
    vx_reader reader = vx_reader_of(chunk);
    unsigned format = vx_read_u16(&reader);
    wav->channels = vx_read_u16(&reader);
    wav->rate = vx_read_u32(&reader);
    vx_read_u32(&reader); /* bytes a second, which follows from the rest */
    unsigned frame_size = vx_read_u16(&reader);
    unsigned bits = vx_read_u16(&reader);
    if (format == FORMAT_EXTENSIBLE) {
        vx_read_raw(&reader, 8); /* the extension's size, the bits in use and the speakers */
        format = vx_read_u16(&reader);
    }
    VX_TRY(vx_context(vx_reader_check(&reader), "its fmt chunk"));
    if (format != FORMAT_PCM)
        return vx_fail(VX_ERR_INVALID, "its encoding is number %u; save it as integer PCM", format);
    if (wav->channels < 1 || wav->channels > VX_WAV_MAX_CHANNELS)
        return vx_fail(VX_ERR_INVALID, "it has %u channels; use 1 or 2", wav->channels);
    if (wav->rate < VX_WAV_MIN_RATE || wav->rate > VX_WAV_MAX_RATE)
        return vx_fail(VX_ERR_INVALID, "its rate is %u Hz; use %d to %d", wav->rate,
                       VX_WAV_MIN_RATE, VX_WAV_MAX_RATE);
    if (bits == 0 || bits > 32 || bits % 8)
        return vx_fail(VX_ERR_INVALID, "its samples have %u bits; use 8, 16, 24 or 32", bits);
    wav->sample_size = (uint16_t)(bits / 8);
    if (frame_size != wav->channels * bits / 8)
        return vx_fail(VX_ERR_INVALID, "its frames of %u bytes do not fit its samples", frame_size);
    return VX_OK;
}

static vx_err parse_data(vx_reader *reader, uint32_t size, vx_wav *wav) {
    size_t frame_size = (size_t)wav->channels * wav->sample_size;
    if (frame_size == 0)
        return vx_fail(VX_ERR_INVALID, "it has no fmt chunk before its samples");
    if (size == UINT32_MAX) /* written to a pipe, so the length was not known */
        size = (uint32_t)vx_reader_left(reader);
    if (size > vx_reader_left(reader))
        return vx_fail(VX_ERR_TRUNCATED, "it ends after %zu of its %u bytes of samples",
                       vx_reader_left(reader), size);
    wav->frames = (uint32_t)(size / frame_size);
    wav->samples = vx_read_raw(reader, size).data;
    return wav->frames ? VX_OK : vx_fail(VX_ERR_INVALID, "it has no samples");
}

vx_err vx_wav_parse(vx_bytes file, vx_wav *wav) {
    *wav = (vx_wav){0};
    if (file.size > VX_WAV_MAX_SIZE)
        return vx_fail(VX_ERR_LIMIT, "it is over %d bytes", VX_WAV_MAX_SIZE);
    vx_reader reader = vx_reader_of(file);
    vx_bytes container = vx_read_raw(&reader, TAG_SIZE);
    vx_read_u32(&reader); /* the whole size, which editors often get wrong */
    if (!is_tag(container, "RIFF") || !is_tag(vx_read_raw(&reader, TAG_SIZE), "WAVE"))
        return vx_fail(VX_ERR_INVALID, "it is not a WAV file");
    while (vx_reader_left(&reader) >= CHUNK_HEADER_SIZE) {
        vx_bytes tag = vx_read_raw(&reader, TAG_SIZE);
        uint32_t size = vx_read_u32(&reader);
        if (is_tag(tag, "data"))
            return parse_data(&reader, size, wav);
        vx_bytes chunk = vx_read_raw(&reader, size);
        vx_read_raw(&reader, size % 2);
        if (reader.failure)
            break;
        if (is_tag(tag, "fmt "))
            VX_TRY(parse_format(chunk, wav));
    }
    return vx_fail(VX_ERR_TRUNCATED, "it ends before its samples");
}
