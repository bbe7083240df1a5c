/* `profile`: watches some steps, and says where their time went. */
#include <strings.h>
#include <time.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/command/command.h"
#include "server/scripts/scripts.h"

enum { MAX_SECONDS = 600, LISTED = 10, LEASE_STEPS = 2 * VX_MAX_FRAMES_PER_ADVANCE };

typedef struct account {
    char name[VX_ID_SIZE];
    uint64_t ns;
} account;

/* The totals at the start, and the steps since. */
typedef struct watch {
    uint64_t began_ns, first_step, skipped, degraded;
    double process_cpu_s;
    uint64_t phase_ns[VX_PHASE_COUNT];
    size_t mod_count, class_count, step_count, max_steps;
    account mods[VX_MAX_MODS], classes[VX_MAX_CLASSES];
    uint32_t microseconds[]; /* `max_steps` of CPU time, then as many of wall time */
} watch;

static double process_cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static account account_of(const char *name, uint64_t ns) {
    account made = {.ns = ns};
    vx_text_copy(made.name, sizeof made.name, name);
    return made;
}

static size_t list_mods(vx_scripts *scripts, account *list) {
    size_t count = 0;
    VX_EACH (mod, &scripts->mods)
        if (mod->script)
            list[count++] = account_of(mod->name, mod->script->total_ns);
    return count;
}

static size_t list_classes(const vx_game *game, account *list) {
    size_t count = 0;
    VX_MAP_EACH (entry, &game->engine->factory->classes) {
        const vx_class *type = entry->value;
        if (type->spent_ns)
            list[count++] = account_of(type->id.text, type->spent_ns);
    }
    return count;
}

static void begin(const vx_game *game, vx_scripts *scripts, watch *seen, size_t max_steps) {
    seen->began_ns = game->stats->advanced_ns - game->stats->pacer.owed_ns;
    seen->first_step = game->stats->timing.steps;
    seen->skipped = game->stats->pacer.frames_skipped;
    seen->degraded = game->stats->overload.steps_degraded;
    seen->process_cpu_s = process_cpu_seconds();
    memcpy(seen->phase_ns, game->stats->timing.phase_ns, sizeof seen->phase_ns);
    seen->mod_count = list_mods(scripts, seen->mods);
    seen->class_count = list_classes(game, seen->classes);
    seen->max_steps = max_steps;
}

static void take_steps(const vx_timing *timing, watch *seen) {
    for (;
         seen->first_step + seen->step_count < timing->steps && seen->step_count < seen->max_steps;
         seen->step_count++) {
        vx_step_time step = timing->recent[(seen->first_step + seen->step_count) % VX_RECENT_STEPS];
        seen->microseconds[seen->step_count] = step.cpu_us;
        seen->microseconds[seen->max_steps + seen->step_count] = step.wall_us;
    }
}

static int ascending(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static json_t *summarise(vx_call *call, const char *title, uint32_t *microseconds, size_t count) {
    qsort(microseconds, count, sizeof *microseconds, ascending);
    const size_t middle = count / 2, high = (count * 99 + 99) / 100 - 1;
    double median = microseconds[middle] / 1e3, p99 = microseconds[high] / 1e3,
           worst = microseconds[count - 1] / 1e3;
    vx_call_say(call, "%s: median %.2f ms, 99th percentile %.2f ms, worst %.2f ms", title, median,
                p99, worst);
    return json_pack("{sf sf sf}", "median", median, "p99", p99, "worst", worst);
}

static int costliest_first(const void *left, const void *right) {
    const account *a = left, *b = right;
    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns) : strcmp(a->name, b->name);
}

/* A total that has shrunk began again, in a reload. */
static void subtract(account *now, size_t count, const account *before, size_t count_before) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count_before; j++)
            if (before[j].ns <= now[i].ns && strcmp(before[j].name, now[i].name) == 0)
                now[i].ns -= before[j].ns;
}

static json_t *rank(vx_call *call, const char *title, account *list, size_t count, size_t steps) {
    json_t *costs = json_object();
    qsort(list, count, sizeof *list, costliest_first);
    for (size_t i = 0; i < count; i++) {
        double ms = (double)list[i].ns / 1e6 / (double)steps;
        json_object_set_new(costs, list[i].name, json_real(ms));
        if (i == 0)
            vx_call_say(call, "%s, in ms for each step:", title);
        if (i < LISTED)
            vx_call_say(call, "%9.3f  %s", ms, list[i].name);
    }
    return costs;
}

static void add_costs(vx_call *call, vx_scripts *scripts, const watch *seen, bool by_class,
                      json_t *report) {
    account *list = vx_alloc(VX_MAX_CLASSES, sizeof *list);
    for (size_t i = 0; i < VX_PHASE_COUNT; i++)
        list[i] = account_of(vx_phase_names[i],
                             call->game->stats->timing.phase_ns[i] - seen->phase_ns[i]);
    json_object_set_new(report, "phases",
                        rank(call, "Phases", list, VX_PHASE_COUNT, seen->step_count));

    size_t count = list_mods(scripts, list);
    subtract(list, count, seen->mods, seen->mod_count);
    json_object_set_new(report, "mods", rank(call, "Mods' scripts", list, count, seen->step_count));

    count = by_class ? list_classes(call->game, list) : 0;
    subtract(list, count, seen->classes, seen->class_count);
    json_object_set_new(report, "classes", rank(call, "Classes", list, count, seen->step_count));
    free(list);
}

static json_t *report_on(vx_call *call, vx_scripts *scripts, watch *seen, double seconds,
                         bool by_class) {
    const size_t steps = seen->step_count;
    const uint64_t skipped = call->game->stats->pacer.frames_skipped - seen->skipped;
    const double rate = (double)steps / seconds,
                 cpu_s = process_cpu_seconds() - seen->process_cpu_s;
    vx_call_say(call, "%.1f steps a second, %u skipped; all threads used %.0f%% of a core", rate,
                (unsigned)skipped, 100 * cpu_s / seconds);
    json_t *report =
        json_pack("{sf sI sf sI sf}", "seconds", seconds, "steps", (json_int_t)steps, "steps_per_s",
                  rate, "steps_skipped", (json_int_t)skipped, "process_cpu_s", cpu_s);
    const uint64_t degraded = call->game->stats->overload.steps_degraded - seen->degraded;
    json_object_set_new(report, "steps_degraded", json_integer((json_int_t)degraded));
    if (degraded)
        vx_call_say(call, "%u steps were degraded, to keep up", (unsigned)degraded);
    json_object_set_new(report, "step_cpu_ms",
                        summarise(call, "CPU for a step", seen->microseconds, steps));
    json_object_set_new(
        report, "step_ms",
        summarise(call, "Time for a step", seen->microseconds + seen->max_steps, steps));
    add_costs(call, scripts, seen, by_class, report);
    return report;
}

vx_err vx_command_profile(vx_call *call, vx_scripts *scripts) {
    vx_stats *stats = call->game->stats;
    double wanted;
    VX_TRY(vx_arg_float(call, 0.1, MAX_SECONDS, &wanted));
    const char *totals = vx_arg_word(call);
    if (totals && strcasecmp(totals, "totals") != 0)
        return vx_fail(VX_ERR_USAGE, "only the word \"totals\" may follow the seconds");
    const size_t max_steps = (size_t)(wanted * 1000 / VX_STEP_MS) + VX_RECENT_STEPS;
    watch *seen = vx_call_memory(call, sizeof(watch) + 2 * max_steps * sizeof(uint32_t));
    if (!seen->max_steps)
        begin(call->game, scripts, seen, max_steps);
    take_steps(&stats->timing, seen);

    /* Time that is still owed belongs to steps to come, and skipped time to none. */
    double seconds = (double)(stats->advanced_ns - stats->pacer.owed_ns - seen->began_ns) * 1e-9;
    if (seconds >= wanted && seen->step_count)
        return vx_call_answer(call, report_on(call, scripts, seen, seconds, !totals));
    if (!totals) /* a lease, so that it ends by itself if the caller goes away */
        stats->timing.classes_until = stats->timing.steps + LEASE_STEPS;
    vx_call_progress(call, (uint64_t)seconds, (uint64_t)ceil(wanted));
    return vx_call_wait(call, "steps");
}
