#include "nearest.h"

#include <inttypes.h>
#include <stdio.h>

#include "client/state.h"

enum {
    STEPS_PER_SAMPLE =
        17, /* a prime, so that it meets every phase of what the server does in turns */
    NUMBERS_PER_ACTOR = 4,
    ACTORS_PER_ANSWER = 600, /* which fit the 64 KiB of a mod's answer */
};

typedef struct place {
    uint64_t id;
    double feet[3];
    bool at_rest; /* it is where it was in the sample before */
    float distance;
} place;

typedef VX_ARRAY(place) sample;

vx_err vx_nearest_check_begin(vx_bench_session *session) {
    char steps[16];
    snprintf(steps, sizeof steps, "%d", STEPS_PER_SAMPLE);
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("sample", steps), NULL));
    /* Each judged sample needs the one before it. */
    return vx_bench_session_play(session, 2.0 * STEPS_PER_SAMPLE * VX_STEP_MS / 1000);
}

void vx_nearest_check_note(vx_nearest_check *check, const vx_client *client) {
    vx_kept_snapshot kept = {client->actors.latest_tick, client->actor, check->updated.count, 0};
    if (kept.tick % STEPS_PER_SAMPLE)
        return;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);)
        if (actor.news_age == 0)
            vx_array_push(&check->updated, actor.id);
    kept.count = check->updated.count - kept.first;
    vx_array_push(&check->snapshots, kept);
}

static const place *find(const sample *places, uint64_t id) {
    VX_EACH (each, places)
        if (each->id == id)
            return each;
    return NULL;
}

/* Appends those that follow the ones in `now`. */
static vx_err fetch_more(vx_bench_session *session, uint64_t tick, const sample *before,
                         sample *now) {
    char words[3][32];
    json_t *numbers;
    snprintf(words[0], sizeof words[0], "%" PRIu64, tick);
    snprintf(words[1], sizeof words[1], "%zu", now->count);
    snprintf(words[2], sizeof words[2], "%d", ACTORS_PER_ANSWER);
    VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("positions", words[0], words[1], words[2]),
                                    &numbers));
    for (size_t i = 0; i < json_array_size(numbers); i += NUMBERS_PER_ACTOR) {
        place actor = {.id = (uint64_t)json_integer_value(json_array_get(numbers, i))};
        for (size_t axis = 0; axis < 3; axis++)
            actor.feet[axis] = json_number_value(json_array_get(numbers, i + 1 + axis));
        const place *earlier = find(before, actor.id);
        actor.at_rest = earlier && vx_v3_length(vx_way_between(earlier->feet, actor.feet)) == 0;
        vx_array_push(now, actor);
    }
    json_decref(numbers);
    return VX_OK;
}

static vx_err fetch(vx_bench_session *session, uint64_t tick, const sample *before, sample *now) {
    now->count = 0;
    for (size_t asked = 0; now->count == asked; asked += ACTORS_PER_ANSWER)
        VX_TRY(fetch_more(session, tick, before, now));
    return VX_OK;
}

static int by_distance(const void *left, const void *right) {
    const place *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static bool holds(const vx_nearest_check *check, const vx_kept_snapshot *snapshot, uint64_t id) {
    for (size_t i = 0; i < snapshot->count; i++)
        if (check->updated.items[snapshot->first + i] == id)
            return true;
    return false;
}

static vx_err judge(vx_nearest_check *check, const vx_kept_snapshot *snapshot, sample *places) {
    const place *found = find(places, snapshot->viewer);
    if (!found || places->count <= VX_NEAREST_JUDGED)
        return vx_fail(VX_ERR_INVALID, "the server noted too few positions at step %" PRIu64,
                       snapshot->tick);
    const place viewer = *found;
    VX_EACH (other, places)
        other->distance =
            other->id == viewer.id ? -1 : vx_v3_length(vx_way_between(viewer.feet, other->feet));
    qsort(places->items, places->count, sizeof(place), by_distance);
    bool whole = true;
    for (const place *other = places->items + 1; other <= places->items + VX_NEAREST_JUDGED;
         other++) {
        if (other->at_rest)
            continue;
        const bool present = holds(check, snapshot, other->id);
        check->due++;
        check->present += present;
        whole &= present;
    }
    check->snapshots_judged++;
    check->snapshots_whole += whole;
    return VX_OK;
}

vx_err vx_nearest_check_judge(vx_nearest_check *check, vx_bench_session *session) {
    uint64_t first = UINT64_MAX, last = 0;
    VX_EACH (snapshot, &check->snapshots) {
        first = VX_MIN(first, snapshot->tick);
        last = VX_MAX(last, snapshot->tick);
    }
    if (!last)
        return vx_fail(VX_ERR_INVALID, "no snapshot was of a step with noted positions");
    sample samples[2] = {0};
    vx_err err = VX_OK;
    for (uint64_t tick = first - STEPS_PER_SAMPLE, i = 0; !err && tick <= last;
         tick += STEPS_PER_SAMPLE, i ^= 1) {
        err = fetch(session, tick, &samples[!i], &samples[i]);
        VX_EACH (snapshot, &check->snapshots)
            if (!err && snapshot->tick == tick)
                err = judge(check, snapshot, &samples[i]);
    }
    vx_array_free(&samples[0]);
    vx_array_free(&samples[1]);
    return err;
}

void vx_nearest_check_free(vx_nearest_check *check) {
    vx_array_free(&check->snapshots);
    vx_array_free(&check->updated);
}
