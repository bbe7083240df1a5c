#include "client/pace.h"

#include "world/blocks/position.h"

enum {
    SAFE_LEAD = 2,        /* steps: enough to ride out a lost message or a late wake-up */
    LEAP_LEAD = -6,       /* later than this is made up at once */
    LARGEST_LEAP = 64,    /* steps */
    ROUND_TRIP_DOUBT = 3, /* steps by which its estimate may be too long */
    BURST = 4,            /* this many steps at once mean that the host has stalled */
    REPORT_AGE_MS = 100   /* beyond the round trip: a snapshot interval and some jitter */
};

/* Per step of error. Low enough to stay steady when reports are half a second old. */
static const double GAIN = 0.015;
/* A lone miss adds no lead. Two within some seconds add a step, and more add another. The margin
 * halves in 5.5 s. */
static const float MARGIN_PER_MISS = 0.75f;
static const float MARGIN_KEPT_PER_REPORT = 0.996f;

static void go_deaf(vx_pace *pace, uint64_t now_ms) {
    pace->deaf_until_ms = now_ms + pace->round_trip_ms + REPORT_AGE_MS;
    pace->step_ms = VX_STEP_MS;
}

vx_pace vx_pace_start(uint64_t now_ms, uint32_t round_trip_ms, bool adapts) {
    vx_pace pace = {
        .round_trip_ms = round_trip_ms, .adapts = adapts, .margin = adapts ? 0 : SAFE_LEAD};
    pace.next_step_ms = (double)now_ms - round_trip_ms - SAFE_LEAD * (double)VX_STEP_MS;
    go_deaf(&pace, now_ms);
    return pace;
}

void vx_pace_hear(vx_pace *pace, uint64_t now_ms, int32_t lead) {
    if (now_ms < pace->deaf_until_ms)
        return;
    if (pace->adapts)
        pace->margin *= MARGIN_KEPT_PER_REPORT;
    /* It is 0 across a whole step, so arrivals settle where jitter takes none out of that step. */
    double error = (double)lead - floorf(pace->margin);
    if (lead < LEAP_LEAD) {
        pace->next_step_ms += VX_MAX(error, -LARGEST_LEAP) * VX_STEP_MS;
        go_deaf(pace, now_ms);
    } else {
        pace->step_ms = VX_STEP_MS * (1 + VX_MIN(error * GAIN, 0.5));
    }
}

static void widen_margin(vx_pace *pace, uint64_t now_ms, float most_lead) {
    if (pace->adapts && now_ms >= pace->deaf_until_ms && pace->margin < most_lead + 0.99f)
        pace->margin = VX_MIN(pace->margin + MARGIN_PER_MISS, most_lead + 0.99f);
}

void vx_pace_note_miss(vx_pace *pace, uint64_t now_ms) {
    widen_margin(pace, now_ms, SAFE_LEAD);
}

/* The batch that repeats a lost one comes two steps later, and has its own jitter. */
void vx_pace_note_loss(vx_pace *pace, uint64_t now_ms) {
    widen_margin(pace, now_ms, SAFE_LEAD + 1);
}

uint32_t vx_pace_steps_due(const vx_pace *pace, uint64_t now_ms) {
    double late_ms = (double)now_ms - pace->next_step_ms;
    return late_ms < 0 ? 0 : 1 + (uint32_t)VX_MIN(late_ms / pace->step_ms, 1e9);
}

/* An input sent now meets a clock that is a round trip past `tick`. Reports of the lead would say
 * so too, but only after the server has given up on some inputs, as when `join` was sent twice. */
uint64_t vx_pace_overdue_step(const vx_pace *pace, uint64_t tick) {
    uint64_t round_trip = pace->round_trip_ms / VX_STEP_MS;
    return tick + (round_trip > ROUND_TRIP_DOUBT ? round_trip - ROUND_TRIP_DOUBT : 0);
}

void vx_pace_took(vx_pace *pace, uint64_t now_ms, uint64_t steps) {
    pace->next_step_ms =
        VX_MIN(pace->next_step_ms + (double)steps * pace->step_ms, (double)now_ms + pace->step_ms);
    if (steps >= BURST)
        go_deaf(pace, now_ms);
}

void vx_pace_wait(vx_pace *pace, uint64_t now_ms) {
    pace->next_step_ms = (double)now_ms + pace->step_ms;
}
