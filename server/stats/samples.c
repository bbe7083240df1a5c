#include "server/stats/samples.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/array.h"
#include "core/json.h"
#include "core/number.h"
#include "world/blocks/position.h"

/* By the number of the sample, which wraps. */
typedef int64_t column[VX_MAX_SAMPLES];

typedef struct mod_costs {
    char *name;
    uint64_t total_ns;
    uint64_t seen_at; /* the number of a sample */
    int64_t sum_us;   /* of the column */
    column step_us;
} mod_costs;

struct vx_samples {
    uint64_t count;
    column unix_ms, step_us, step_max_us, players;
    VX_ARRAY(mod_costs *) mods; /* the costliest first */
    /* Of the sample under way. */
    uint32_t steps, max_us;
    uint64_t sum_us;
};

vx_samples *vx_samples_create(void) {
    return VX_NEW(vx_samples);
}

static void free_mod(mod_costs *mod) {
    free(mod->name);
    free(mod);
}

void vx_samples_destroy(vx_samples *samples) {
    VX_EACH (mod, &samples->mods)
        free_mod(*mod);
    vx_array_free(&samples->mods);
    free(samples);
}

bool vx_samples_add_step(vx_samples *samples, uint32_t step_us) {
    samples->sum_us += step_us;
    samples->max_us = VX_MAX(samples->max_us, step_us);
    return ++samples->steps >= VX_SAMPLE_SECONDS * 1000 / VX_STEP_MS;
}

static mod_costs *find_or_add(vx_samples *samples, const char *name) {
    VX_EACH (mod, &samples->mods)
        if (strcmp((*mod)->name, name) == 0)
            return *mod;
    mod_costs *made = VX_NEW(mod_costs);
    made->name = vx_copy_string(name);
    vx_array_push(&samples->mods, made);
    return made;
}

static void set_cost(const vx_samples *samples, mod_costs *mod, int64_t step_us) {
    int64_t *cell = &mod->step_us[samples->count % VX_MAX_SAMPLES];
    mod->sum_us += step_us - *cell;
    *cell = step_us;
}

void vx_samples_add_mod(vx_samples *samples, const char *name, uint64_t total_ns) {
    mod_costs *mod = find_or_add(samples, name);
    /* A reload starts the total afresh. */
    const uint64_t spent_ns = total_ns - (total_ns < mod->total_ns ? 0 : mod->total_ns);
    set_cost(samples, mod, (int64_t)(spent_ns / 1000 / samples->steps));
    mod->total_ns = total_ns;
    mod->seen_at = samples->count;
}

static int compare_costs(const void *left, const void *right) {
    const mod_costs *one = *(mod_costs *const *)left, *other = *(mod_costs *const *)right;
    return one->sum_us == other->sum_us  ? strcmp(one->name, other->name)
           : one->sum_us > other->sum_us ? -1
                                         : 1;
}

void vx_samples_finish(vx_samples *samples, int64_t unix_ms, uint32_t players) {
    for (size_t i = samples->mods.count; i--;) {
        mod_costs *mod = samples->mods.items[i];
        if (mod->seen_at != samples->count)
            set_cost(samples, mod, 0);
        if (samples->count - mod->seen_at >= VX_MAX_SAMPLES) {
            free_mod(mod);
            vx_array_swap_remove(&samples->mods, i);
        }
    }
    if (samples->mods.count)
        qsort(samples->mods.items, samples->mods.count, sizeof(mod_costs *), compare_costs);
    const size_t place = samples->count++ % VX_MAX_SAMPLES;
    samples->unix_ms[place] = unix_ms;
    samples->step_us[place] = (int64_t)(samples->sum_us / samples->steps);
    samples->step_max_us[place] = samples->max_us;
    samples->players[place] = players;
    samples->sum_us = samples->steps = samples->max_us = 0;
}

static void write_text(vx_writer *json, const char *text) {
    vx_write_raw(json, text, strlen(text));
}

/* Thousands of numbers as JSON objects would take most of a step. */
static void write_column(const vx_samples *samples, size_t count, const char *name,
                         const column values, bool as_ms, vx_writer *json) {
    json_t *key = json_string(name);
    char *quoted = vx_json_format(key, VX_JSON_ASCII);
    write_text(json, quoted);
    write_text(json, ": [");
    free(quoted);
    json_decref(key);
    for (size_t left = count; left; left--) {
        const int64_t value = values[(samples->count - left) % VX_MAX_SAMPLES];
        char text[32];
        if (as_ms)
            snprintf(text, sizeof text, "%" PRId64 ".%03d", value / 1000, (int)(value % 1000));
        else
            snprintf(text, sizeof text, "%" PRId64, value);
        write_text(json, text);
        write_text(json, left > 1 ? "," : "");
    }
    write_text(json, "]");
}

size_t vx_samples_write(const vx_samples *samples, size_t count, vx_writer *json) {
    const struct {
        const char *name;
        const int64_t *values;
        bool as_ms;
    } columns[] = {{"time", samples->unix_ms, false},
                   {"step_ms", samples->step_us, true},
                   {"step_max_ms", samples->step_max_us, true},
                   {"players", samples->players, false}};
    count = VX_MIN(count, (size_t)VX_MIN(samples->count, (uint64_t)VX_MAX_SAMPLES));
    char head[32];
    snprintf(head, sizeof head, "{\"interval_s\": %d, ", VX_SAMPLE_SECONDS);
    write_text(json, head);
    for (size_t i = 0; i < VX_COUNT(columns); i++) {
        write_column(samples, count, columns[i].name, columns[i].values, columns[i].as_ms, json);
        write_text(json, ", ");
    }
    write_text(json, "\"mods\": {");
    for (size_t i = 0; i < VX_MIN(samples->mods.count, (size_t)VX_MAX_SAMPLED_MODS); i++) {
        const mod_costs *mod = samples->mods.items[i];
        write_text(json, i ? ", " : "");
        write_column(samples, count, mod->name, mod->step_us, true, json);
    }
    write_text(json, "}}");
    return count;
}
