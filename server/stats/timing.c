#include "server/stats/timing.h"

#include <time.h>
#include <uv.h>

#define PHASE_NAME(NAME, name, help) name,
const char *const vx_phase_names[VX_PHASE_COUNT] = {VX_PHASES(PHASE_NAME)};

static void charge_class(void *user, vx_class *next) {
    vx_timing *timing = user;
    if (next == timing->charged)
        return;
    uint64_t now_ns = uv_hrtime();
    if (timing->charged)
        timing->charged->spent_ns += now_ns - timing->charged_ns;
    timing->charged = next;
    timing->charged_ns = now_ns;
}

void vx_timing_resume(vx_timing *timing) {
    timing->mark_ns = uv_hrtime();
}

void vx_timing_lap(vx_timing *timing, vx_phase finished) {
    uint64_t now_ns = uv_hrtime();
    timing->phase_ns[finished] += now_ns - timing->mark_ns;
    timing->step_wall_ns += now_ns - timing->mark_ns;
    timing->mark_ns = now_ns;
}

void vx_timing_lap_stage(vx_timing *timing, vx_stage finished) {
    static const vx_phase phases[] = {
        [VX_STAGE_PHYSICS] = VX_PHASE_PHYSICS,     [VX_STAGE_CREATURES] = VX_PHASE_CREATURES,
        [VX_STAGE_ANIMATION] = VX_PHASE_ANIMATION, [VX_STAGE_COMPONENTS] = VX_PHASE_COMPONENTS,
        [VX_STAGE_SCRIPTS] = VX_PHASE_SCRIPTS,     [VX_STAGE_UPKEEP] = VX_PHASE_UPKEEP};
    vx_timing_lap(timing, phases[finished]);
}

static uint32_t microseconds(uint64_t ns) {
    return (uint32_t)VX_MIN(ns / 1000, UINT32_MAX);
}

void vx_timing_end_step(vx_timing *timing) {
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    uint64_t cpu_ns = (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec;
    /* Start-up time is not charged to the first step. */
    uint64_t spent_ns = timing->steps ? cpu_ns - timing->thread_cpu_ns : timing->step_wall_ns;
    timing->recent[timing->steps++ % VX_RECENT_STEPS] =
        (vx_step_time){microseconds(spent_ns), microseconds(timing->step_wall_ns)};
    vx_histogram_add(&timing->step_times, timing->step_wall_ns / 1000);
    timing->thread_cpu_ns = cpu_ns;
    timing->step_wall_ns = 0;
}

vx_class_meter vx_timing_class_meter(vx_timing *timing) {
    return (vx_class_meter){timing, timing->steps < timing->classes_until ? charge_class : NULL};
}
