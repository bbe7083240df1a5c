#include "core/playback.h"

_Static_assert(sizeof(vx_playback) == 8 + 2 * sizeof(vx_frame) && sizeof(vx_frame) == 6,
               "a playback has no padding");

static void write_frame(vx_writer *writer, const vx_frame *frame) {
    vx_write_u8(writer, frame->state);
    vx_write_u16(writer, frame->phase);
    vx_write_raw(writer, frame->blend, sizeof frame->blend);
}

static void read_frame(vx_reader *reader, vx_frame *frame) {
    frame->state = (uint8_t)vx_read_varint(reader, VX_MAX_STATES - 1);
    frame->phase = vx_read_u16(reader);
    frame->blend[0] = vx_read_u8(reader);
    frame->blend[1] = vx_read_u8(reader);
}

void vx_write_playback(vx_writer *writer, const vx_playback *playback) {
    vx_write_varint(writer, playback->model);
    vx_write_u16(writer, playback->since);
    vx_write_u16(writer, playback->rate);
    vx_write_u8(writer, playback->now.entries);
    write_frame(writer, &playback->now);
    vx_write_u8(writer, playback->fade);
    if (playback->fade) {
        vx_write_u8(writer, playback->faded);
        write_frame(writer, &playback->from);
    }
}

void vx_read_playback(vx_reader *reader, vx_playback *playback) {
    *playback = (vx_playback){.model = (uint16_t)vx_read_varint(reader, VX_MAX_MODELS)};
    playback->since = vx_read_u16(reader);
    playback->rate = vx_read_u16(reader);
    playback->now.entries = vx_read_u8(reader);
    read_frame(reader, &playback->now);
    playback->fade = vx_read_u8(reader);
    if (playback->fade) {
        playback->faded = vx_read_u8(reader);
        read_frame(reader, &playback->from);
    }
}
