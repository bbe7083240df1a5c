/* The `inputs` packet: the inputs of consecutive steps as runs of equal ones. The newest comes
 * first, so that a reader can stop at those that it has had. */
#pragma once

#include "proto/packets.h"

/* A run's first byte. The parts follow in this order, and an absent one is as in the run before. */
enum {
    VX_RUN_LENGTH = 31, /* mask: its steps, less one */
    VX_RUN_MOVE = 1 << 5,
    VX_RUN_LOOK = 1 << 6,
    VX_RUN_BUTTONS = 1 << 7,
};

/* Appends one packet for 1 to VX_MAX_BATCHED_INPUTS consecutive steps, given newest first. */
void vx_write_input_runs(vx_writer *writer, const vx_input_packet *inputs, size_t count);
/* Gives the inputs for the steps above `after_step`, newest first, and looks at no others. */
vx_err vx_read_input_runs(const vx_inputs_packet *packet, uint64_t after_step,
                          vx_input_packet inputs[VX_MAX_BATCHED_INPUTS], size_t *count);
