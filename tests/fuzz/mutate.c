#include "fuzz/mutate.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "world/blocks/position.h"

static size_t below(vx_random *random, size_t bound) {
    return vx_random_next(random) % bound;
}

static void splice(vx_writer *input, size_t at, size_t dropped, vx_bytes added) {
    dropped = VX_MIN(dropped, input->size - at);
    vx_writer result = {0};
    vx_write_raw(&result, input->data, at);
    vx_write_raw(&result, added.data, added.size);
    vx_write_raw(&result, input->data + at + dropped, input->size - at - dropped);
    vx_writer_free(input);
    *input = result;
}

/* Within one or two of a power of two, or of the end of the world in blocks or in chunks. */
static uint64_t edge_integer(vx_random *random) {
    static const int bits[] = {0, 4, 7, 8, 15, 16, 26, 27, 30, 31, 31, 32, 32, 53, 62, 63, 63};
    uint64_t value = (uint64_t)1 << bits[below(random, VX_COUNT(bits))];
    if (below(random, 4) == 0)
        value = (uint64_t)VX_WORLD_LIMIT >> 4 * below(random, 2);
    return value + below(random, 4) - 2;
}

static int64_t signed_edge_integer(vx_random *random) {
    const uint64_t value = edge_integer(random);
    return (int64_t)(below(random, 2) ? value : -value);
}

static float edge_float(vx_random *random) {
    static const float edges[] = {0,     1e-45f, FLT_MIN, 1e-20f,  1e-6f,    0.001f,
                                  0.5f,  1,      60,      1000,    1e6f,     3e9f,
                                  1e19f, 1e30f,  100,     FLT_MAX, INFINITY, NAN};
    const float value = edges[below(random, VX_COUNT(edges))];
    return below(random, 3) ? value : -value;
}

static bool is_of_number(uint8_t byte) {
    return isdigit(byte) || byte == '-' || byte == '.';
}

static void replace_decimal(vx_writer *input, size_t at, vx_random *random) {
    while (at < input->size && !isdigit(input->data[at]))
        at++;
    size_t end = at;
    while (at > 1 && is_of_number(input->data[at - 1]))
        at--;
    while (end < input->size && is_of_number(input->data[end]))
        end++;
    char text[32];
    if (below(random, 2))
        snprintf(text, sizeof text, "%" PRId64, signed_edge_integer(random));
    else
        snprintf(text, sizeof text, "%g", edge_float(random));
    splice(input, at, end - at, vx_text_bytes(text));
}

static size_t varint_size(const vx_writer *input, size_t at) {
    size_t size = 1;
    while (at + size < input->size && input->data[at + size - 1] > 0x7f)
        size++;
    return size;
}

static bool is_text_at(const vx_writer *input, size_t at) {
    for (size_t i = at; i < VX_MIN(at + 8, input->size); i++)
        if (!isprint(input->data[i]) && !isspace(input->data[i]))
            return false;
    return true;
}

void fuzz_mutate_number(vx_writer *input, vx_random *random) {
    if (input->size < 2)
        return;
    const size_t at = 1 + below(random, input->size - 1);
    if (is_text_at(input, at)) {
        replace_decimal(input, at, random);
        return;
    }
    vx_writer number = {0};
    const size_t form = below(random, 6);
    if (form == 0)
        vx_write_f32(&number, edge_float(random));
    else if (form == 1)
        vx_write_u32(&number, (uint32_t)signed_edge_integer(random));
    else if (form < 4)
        vx_write_varint(&number, edge_integer(random));
    else
        vx_write_svarint(&number, signed_edge_integer(random));
    splice(input, at, form < 2 ? number.size : varint_size(input, at), vx_writer_bytes(&number));
    vx_writer_free(&number);
}

void fuzz_mutate_bytes(vx_writer *input, vx_random *random) {
    if (input->size < 2)
        return;
    const size_t at = 1 + below(random, input->size - 1), from = below(random, input->size);
    const size_t length = 1 + below(random, VX_MIN(input->size - from, 32));
    switch (below(random, 4)) {
    case 0:
        input->data[at] ^= (uint8_t)(1 << below(random, 8));
        break;
    case 1:
        input->data[at] = (uint8_t)vx_random_next(random);
        break;
    case 2:
        splice(input, at, length, (vx_bytes){0});
        break;
    default:
        splice(input, at, 0, (vx_bytes){input->data + from, length});
    }
}
