#include "proto/input_runs.h"

_Static_assert(VX_MAX_BATCHED_INPUTS <= VX_RUN_LENGTH + 1, "one run may hold them all");

static uint8_t differences(const vx_input_packet *a, const vx_input_packet *b) {
    return (memcmp(a->move.v, b->move.v, sizeof a->move.v) != 0 ? VX_RUN_MOVE : 0) |
           (memcmp(a->look.v, b->look.v, sizeof a->look.v) != 0 ? VX_RUN_LOOK : 0) |
           (a->buttons != b->buttons ? VX_RUN_BUTTONS : 0);
}

static uint8_t *put_direction(uint8_t *out, vx_direction direction) {
    memcpy(out, direction.v, sizeof direction.v);
    return out + sizeof direction.v;
}

void vx_write_input_runs(vx_writer *writer, const vx_input_packet *inputs, size_t count) {
    VX_ASSERT(count >= 1 && count <= VX_MAX_BATCHED_INPUTS);
    static const vx_input_packet empty;
    uint8_t runs[VX_MAX_INPUT_RUN_BYTES], *run = runs, *out = runs;
    for (size_t i = 0; i < count; i++) {
        const uint8_t parts = differences(&inputs[i], i ? &inputs[i - 1] : &empty);
        if (i && !parts) {
            ++*run;
            continue;
        }
        run = out++;
        *run = parts;
        if (parts & VX_RUN_MOVE)
            out = put_direction(out, inputs[i].move);
        if (parts & VX_RUN_LOOK)
            out = put_direction(out, inputs[i].look);
        if (parts & VX_RUN_BUTTONS)
            *out++ = inputs[i].buttons;
    }
    vx_write_inputs(writer, &(vx_inputs_packet){inputs[0].step, {runs, (size_t)(out - runs)}});
}

vx_err vx_read_input_runs(const vx_inputs_packet *packet, uint64_t after_step,
                          vx_input_packet inputs[VX_MAX_BATCHED_INPUTS], size_t *count) {
    vx_reader reader = vx_reader_of(packet->runs);
    vx_input_packet input = {.step = packet->step};
    *count = 0;
    while (input.step > after_step && vx_reader_left(&reader) && !reader.failure) {
        const uint8_t run = vx_read_u8(&reader);
        if (run & VX_RUN_MOVE)
            input.move = vx_read_direction(&reader);
        if (run & VX_RUN_LOOK)
            input.look = vx_read_direction(&reader);
        if (run & VX_RUN_BUTTONS)
            input.buttons = vx_read_u8(&reader);
        size_t steps = (size_t)(run & VX_RUN_LENGTH) + 1;
        if (*count + steps > VX_MAX_BATCHED_INPUTS)
            return vx_fail(VX_ERR_LIMIT, "it has more than %d inputs", VX_MAX_BATCHED_INPUTS);
        for (; steps > 0 && input.step > after_step; steps--, input.step--)
            inputs[(*count)++] = input;
    }
    return vx_reader_check(&reader);
}
