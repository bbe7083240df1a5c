/* At the limits, a command does a bounded share of its work in each step, and answers in full. */
#include "caller.h"

#include <stdio.h>

#include "core/text.h"
#include "server/command/call.h"
#include "server/editor/placement.h"
#include "server/game/areas.h"
#include "server/game/game.h"
#include "server/parts.h"

enum { MOST_BYTES_IN_A_STEP = 256 << 10 };

static vx_call *begin(test_stage *stage, const char *line) {
    char copy[VX_MAX_COMMAND], *words[16];
    size_t count;
    vx_text_copy(copy, sizeof copy, line);
    assert_ok(vx_text_split(copy, words, VX_COUNT(words), &count));
    return vx_call_create(stage->server->commands, words, count);
}

static size_t bytes_of(const vx_call *call) {
    return vx_call_result_of(call)->text.size + vx_call_result_of(call)->json_text.size;
}

/* Destroys the call, and returns its list. */
static json_t *finish(test_stage *stage, vx_call *call) {
    for (bool done = false; !done; stage_run(stage, 1)) {
        const size_t before = bytes_of(call);
        done = vx_call_advance(call);
        assert_in_range(bytes_of(call) - before, 0, MOST_BYTES_IN_A_STEP);
    }
    const vx_writer *text = &vx_call_result_of(call)->json_text;
    json_t *json = json_loadb((const char *)text->data, text->size, 0, NULL);
    assert_non_null(json);
    vx_call_destroy(call);
    return json;
}

static const char *text_at(const json_t *list, size_t index, const char *key) {
    const json_t *row = json_array_get(list, index);
    return json_string_value(key ? json_object_get(row, key) : row);
}

static void fill_bans(vx_server *server) {
    for (int i = 0; i < VX_MAX_LISTINGS; i++) {
        vx_listing ban = {.since_ms = i / 3};
        snprintf(ban.target, sizeof ban.target, "n%05d", i);
        assert_ok(vx_list_put(&server->accounts->lists, VX_BANS, &ban));
    }
}

TEST(bans_come_in_order_and_one_lifted_meanwhile_is_left_out) {
    test_stage *stage = stage_open(NULL);
    fill_bans(stage->server);
    vx_call *call = begin(stage, "bans");
    assert_false(vx_call_advance(call));
    assert_true(vx_list_remove(&stage->server->accounts->lists, VX_BANS, "n15000"));
    json_t *list = finish(stage, call);
    assert_int_equal(json_array_size(list), VX_MAX_LISTINGS - 1);
    for (size_t i = 1; i < json_array_size(list); i++)
        assert_true(strcmp(text_at(list, i - 1, "target"), text_at(list, i, "target")) < 0);
    json_decref(list);
    stage_close(stage);
}

TEST(many_callers_share_one_steps_effort) {
    test_stage *stage = stage_open(NULL);
    fill_bans(stage->server);
    vx_call *calls[16];
    for (size_t i = 0; i < VX_COUNT(calls); i++)
        calls[i] = begin(stage, "bans");
    size_t before = 0;
    for (int step = 0; step < 30; step++, stage_run(stage, 1)) {
        size_t now = 0;
        for (size_t i = 0; i < VX_COUNT(calls); i++) {
            assert_false(vx_call_advance(calls[i]));
            now += bytes_of(calls[i]);
        }
        assert_in_range(now - before, 0, MOST_BYTES_IN_A_STEP);
        before = now;
    }
    assert_true(before > MOST_BYTES_IN_A_STEP);
    for (size_t i = 0; i < VX_COUNT(calls); i++)
        vx_call_destroy(calls[i]);
    stage_close(stage);
}

TEST(areas_and_members_are_all_listed) {
    test_stage *stage = stage_open(NULL);
    vx_server *server = stage->server;
    for (int i = 0; i < VX_MAX_AREAS; i++) {
        vx_area area = {0};
        snprintf(area.name, sizeof area.name, "a%d", i);
        vx_area_add(&server->worlds->main->areas, &area);
    }
    vx_call *call = begin(stage, "area list");
    assert_false(vx_call_advance(call));
    vx_area_delete(
        &server->worlds->main->areas,
        vx_area_named(&server->worlds->main->areas, "a5000")); /* the last takes its place */
    json_t *list = finish(stage, call);
    assert_int_equal(json_array_size(list), VX_MAX_AREAS - 1);
    assert_string_equal(text_at(list, 5000, "area"), "a5001");
    assert_string_equal(text_at(list, VX_MAX_AREAS - 2, "area"), "a9999");
    json_decref(list);

    for (uint32_t i = 0; i < VX_MAX_MEMBERS; i++) {
        char name[VX_MAX_NAME];
        snprintf(name, sizeof name, "%c%05u", i % 2 ? 'p' : 'P', i);
        assert_ok(vx_role_assign(&server->accounts->roles,
                                 server->accounts->roles.all.items[VX_RANK_BUILDER], 100 + i,
                                 name));
    }
    json_t *role = finish(stage, begin(stage, "role show builder"));
    const json_t *members = json_object_get(role, "members");
    assert_string_equal(json_string_value(json_object_get(role, "base")), "player");
    assert_int_equal(json_array_size(members), VX_MAX_MEMBERS);
    for (size_t i = 0; i < VX_MAX_MEMBERS; i++)
        assert_int_equal(strtol(text_at(members, i, NULL) + 1, NULL, 10), i);
    json_decref(role);
    stage_close(stage);
}

static void spawn_many(test_stage *stage, int count, vx_ivec3 block, bool transient) {
    vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(block));
    def.transient = transient;
    for (int i = 0; i < count; i++)
        assert_ok(
            vx_level_spawn(vx_game_level(stage->server->worlds->main), "base:trigger", &def, NULL));
    stage_run(stage, 1);
}

TEST(stored_actors_are_indexed_counted_and_listed_a_share_at_a_time) {
    enum { STORED = 30000, TRANSIENT = 10 };
    test_stage *stage = stage_open(NULL);
    spawn_many(stage, STORED, vx_i3(5000, 50, 0), false);
    OPERATOR("save", "", "");
    stage_restart(stage);
    guest_login(stage, NULL, "Ann");
    spawn_many(stage, TRANSIENT, vx_i3(0, 20, 0), true);
    vx_call *call = begin(stage, "count base:trigger");
    for (size_t known = 0; !vx_call_advance(call);) {
        stage_run(stage, 1);
        assert_in_range(vx_actor_store_count(stage->server->worlds->main->actor_store) - known, 0,
                        STORED * 2 / 3);
        known = vx_actor_store_count(stage->server->worlds->main->actor_store);
    }
    assert_int_equal(json_integer_value(json_object_get(vx_call_result_of(call)->json, "count")),
                     STORED + TRANSIENT);
    vx_call_destroy(call);
    json_t *list = finish(stage, begin(stage, "actors"));
    assert_int_equal(json_array_size(list), STORED + TRANSIENT + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *row = json_array_get(list, i);
        assert_int_equal(json_integer_value(json_object_get(row, "id")), i + 1);
        assert_int_equal(json_is_true(json_object_get(row, "loaded")), i >= STORED);
    }
    json_decref(list);
    stage_close(stage);
}

/* Returns the most actors that came or went in one step. */
static size_t watch_actors(test_stage *stage, const char *line) {
    const vx_actor_list *actors = &vx_game_level(stage->server->worlds->main)->actors;
    vx_call *call = begin(stage, line);
    size_t most = 0;
    for (bool done = false; !done;) {
        const size_t before = actors->count;
        done = vx_call_advance(call);
        stage_run(stage, 1);
        most = VX_MAX(most, VX_MAX(before, actors->count) - VX_MIN(before, actors->count));
    }
    assert_int_equal(vx_call_result_of(call)->err, VX_OK);
    vx_call_destroy(call);
    return most;
}

TEST(the_actors_of_a_class_leave_and_return_a_share_at_a_time) {
    enum { ACTORS = 5000 };
    test_stage *stage = stage_open(NULL);
    const vx_actor_list *actors = &vx_game_level(stage->server->worlds->main)->actors;
    vx_loader_hold(stage->server->worlds->main->loader, vx_i3(0, 2, 0), 0);
    stage_until(stage,
                vx_loader_check(stage->server->worlds->main->loader, vx_i3(0, 2, 0)) == VX_OK);
    spawn_many(stage, ACTORS, vx_i3(1, 33, 1), false);
    assert_in_range(watch_actors(stage, "class remove base:trigger"), 1, VX_ACTORS_PER_STEP);
    assert_int_equal(actors->count, 0);
    OPERATOR("class add base:trigger", "", "woken: 5000");
    OPERATOR("class remove base:trigger", "", "");
    assert_in_range(watch_actors(stage, "class add base:trigger"), 1, VX_ACTORS_PER_STEP);
    assert_int_equal(actors->count, ACTORS);

    vx_call *given_up = begin(stage, "class remove base:trigger");
    assert_false(vx_call_advance(given_up));
    vx_call_destroy(given_up);
    assert_true(actors->count < ACTORS);
    stage_until(stage, actors->count == ACTORS);
    stage_close(stage);
}

TEST(the_actors_of_an_unloaded_mod_leave_a_share_at_a_time) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "demo", "classes/crate.json", "{}");
    stage_restart(stage);
    const vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(vx_i3(1, 33, 1)));
    vx_loader_hold(stage->server->worlds->main->loader, def.motion.position.chunk, 0);
    stage_until(stage, vx_loader_check(stage->server->worlds->main->loader,
                                       def.motion.position.chunk) == VX_OK);
    for (int i = 0; i < 3000; i++)
        assert_ok(
            vx_level_spawn(vx_game_level(stage->server->worlds->main), "demo:crate", &def, NULL));
    assert_in_range(watch_actors(stage, "unload-mod demo"), 1, VX_ACTORS_PER_STEP);
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 0);
    OPERATOR("reload-mod demo", "", "");
    stage_until(stage, vx_game_level(stage->server->worlds->main)->actors.count == 3000);
    stage_close(stage);
}

/* Of crates far from any loaded chunk. Each refers to itself, but the first to `friend`. */
static void plan_crates(int count, int friend, vx_placement *job) {
    vx_writer text = {0};
    for (int id = 1; id <= count; id++) {
        char *actor = vx_format("%s{\"id\": %d, \"class\": \"demo:crate\", "
                                "\"position\": [5000, 50, 0], "
                                "\"components\": {\"demo:crate\": {\"friend\": %d}}}%s",
                                id == 1 ? "{\"format\": 1, \"actors\": [" : ",", id,
                                id == 1 ? friend : id, id == count ? "]}" : "");
        vx_write_raw(&text, actor, strlen(actor));
        free(actor);
    }
    *job = (vx_placement){0};
    assert_ok(vx_level_plan_parse("a.json", vx_writer_bytes(&text), NULL, &job->plan));
    vx_writer_free(&text);
}

static void place_until_more_spawn(test_stage *stage, vx_placement *job) {
    for (const size_t before = job->plan.spawned; job->plan.spawned == before; stage_run(stage, 2))
        assert_ok(vx_placement_step(stage->server->worlds->main, job));
}

TEST(a_large_level_comes_in_shares_that_keep_references_and_goes_again_after_a_refusal) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "vx.registerClass('crate', class extends vx.Actor {"
                            "  static properties = {friend: {type: 'actor'}}; });");
    vx_placement job;
    plan_crates(2000, 700, &job);
    place_until_more_spawn(stage, &job);
    assert_int_equal(job.plan.spawned, 700);
    place_until_more_spawn(stage, &job);
    assert_in_range(job.plan.spawned, 701, 1999);
    assert_int_equal(vx_actor_store_count(stage->server->worlds->main->actor_store),
                     job.plan.spawned);

    vx_game_level(stage->server->worlds->main)->max_actors = 1;
    vx_err err;
    while (!(err = vx_placement_step(stage->server->worlds->main, &job)))
        assert_non_null(job.waiting_for);
    assert_int_equal(err, VX_ERR_LIMIT);
    assert_contains(vx_error_message(), "nothing was loaded");
    vx_placement_free(&job);
    stage_restart(stage);
    assert_string_equal(caller_ask(stage, NULL, "count")->text, "0\n");
    stage_close(stage);
}

TEST(a_save_writes_a_share_of_the_edited_chunks_in_each_step) {
    enum { CHUNKS = 10 * VX_CHUNKS_FLUSHED_PER_STEP };
    test_stage *stage = stage_open(NULL);
    vx_loader *loader = stage->server->worlds->main->loader;
    for (int i = 0; i < CHUNKS; i++)
        vx_loader_hold(loader, vx_i3(i % 16, 3, i / 16), 0);
    assert_ok(vx_loader_wait(loader));
    for (int i = 0; i < CHUNKS; i++) {
        const vx_ivec3 at = vx_i3_scale(vx_i3(i % 16, 3, i / 16), VX_CHUNK_SIDE);
        assert_ok(vx_world_set_block(stage->server->worlds->main->world, at,
                                     stage_block_named(stage, "base:stone"), VX_AUTHOR_SERVER));
    }
    stage_until(stage, vx_loader_stats_of(loader).unsaved > 0);
    size_t unsaved = vx_loader_stats_of(loader).unsaved;
    assert_int_equal(unsaved, CHUNKS);
    vx_call *call = begin(stage, "save");
    while (!vx_call_advance(call)) {
        stage_run(stage, 1);
        assert_in_range(unsaved - vx_loader_stats_of(loader).unsaved, 0,
                        VX_CHUNKS_FLUSHED_PER_STEP);
        unsaved = vx_loader_stats_of(loader).unsaved;
    }
    assert_int_equal(unsaved, 0);
    vx_call_destroy(call);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bans_come_in_order_and_one_lifted_meanwhile_is_left_out),
        cmocka_unit_test(many_callers_share_one_steps_effort),
        cmocka_unit_test(areas_and_members_are_all_listed),
        cmocka_unit_test(stored_actors_are_indexed_counted_and_listed_a_share_at_a_time),
        cmocka_unit_test(the_actors_of_a_class_leave_and_return_a_share_at_a_time),
        cmocka_unit_test(
            a_large_level_comes_in_shares_that_keep_references_and_goes_again_after_a_refusal),
        cmocka_unit_test(the_actors_of_an_unloaded_mod_leave_a_share_at_a_time),
        cmocka_unit_test(a_save_writes_a_share_of_the_edited_chunks_in_each_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
