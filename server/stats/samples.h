/* The last hour's load, for graphs. Nothing in the simulation reads it. Main thread only. */
#pragma once

#include "core/buffer.h"

enum {
    VX_SAMPLE_SECONDS = 5,
    VX_MAX_SAMPLES = 720,
    VX_MAX_SAMPLED_MODS = 16, /* in an answer: the costliest */
};

typedef struct vx_samples vx_samples;

vx_samples *vx_samples_create(void) VX_ALLOCATES;
void vx_samples_destroy(vx_samples *samples);

/* Returns whether a sample is due. */
bool vx_samples_add_step(vx_samples *samples, uint32_t step_us);
/* Call this for each mod when one is due, and then vx_samples_finish(). */
void vx_samples_add_mod(vx_samples *samples, const char *name, uint64_t total_ns);
void vx_samples_finish(vx_samples *samples, int64_t unix_ms, uint32_t players);

/* Appends the latest `count` as JSON, a list for each column. Returns how many there were. */
size_t vx_samples_write(const vx_samples *samples, size_t count, vx_writer *json);
