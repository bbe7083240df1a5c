/* When to take each step, so that its input reaches the server just before the server needs it. */
#pragma once

#include "core/memory.h"

typedef struct vx_pace {
    double next_step_ms, step_ms;
    uint64_t deaf_until_ms; /* the server's reports until then describe a schedule since changed */
    uint32_t round_trip_ms;
    bool adapts;
    float margin; /* its whole steps are the lead to keep */
} vx_pace;

/* Call it when `join` arrives. One that adapts keeps only as much lead as late and lost inputs have
 * lately called for; any other keeps two steps. */
vx_pace vx_pace_start(uint64_t now_ms, uint32_t round_trip_ms, bool adapts);
/* Takes the `lead` of a `self` packet. */
void vx_pace_hear(vx_pace *pace, uint64_t now_ms, int32_t lead);
/* The server has had to wait for an input. */
void vx_pace_note_miss(vx_pace *pace, uint64_t now_ms);
/* A snapshot was lost. So are inputs, then, even if the lead hides it. */
void vx_pace_note_loss(vx_pace *pace, uint64_t now_ms);
uint32_t vx_pace_steps_due(const vx_pace *pace, uint64_t now_ms);
/* Whatever the schedule says, steps up to this one are overdue once the server has shown `tick`. */
uint64_t vx_pace_overdue_step(const vx_pace *pace, uint64_t tick);
/* Moves the schedule on by steps that were taken, but never past one step from now. */
void vx_pace_took(vx_pace *pace, uint64_t now_ms, uint64_t steps);
/* Forgets the steps that are due, for while the server does not keep up. */
void vx_pace_wait(vx_pace *pace, uint64_t now_ms);
