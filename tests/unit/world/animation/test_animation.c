#include "core/random.h"
#include "support/test.h"
#include "world/animation/pose.h"
#include "world/animation/runner.h"

enum { STILL, MOVE, WAVE, AIM, TURN };
enum { PACE = VX_BUILTIN_PARAMETERS, SIDE };

static const char puppet[] =
    "{'unit': 1, 'parts': {'arm': {'pivot': [0, 1, 0]}, 'hand': {'parent': 'ARM', 'boxes': ["
    "  {'min': [0, 0, 0], 'max': [1, 1, 1], 'colour': '#ff8000', 'texture': 'skin'}]}},"
    " 'clips': {'still': {'duration': 1},"
    "  'slow': {'duration': 1.6, 'smooth': false, 'events': [{'time': 0, 'name': 'footstep'}],"
    "   'tracks': {'arm': {'translation': [[0, 0, 0, 0], [0.8, 2, 0, 0]]}}},"
    "  'fast': {'duration': 0.8, 'smooth': false, 'events': [{'time': 0, 'name': 'footstep'}],"
    "   'tracks': {'arm': {'translation': [[0, 0, 0, 0], [0.4, 0, 0, 4]]}}},"
    "  'wave': {'duration': 0.32, 'loop': false, 'events': [{'time': 0.32, 'name': 'done'}]},"
    "  'turn': {'duration': 1, 'tracks': {'arm': {'rotation': [[0, 0, 0, 90]]},"
    "   'hand': {'scale': [[0, 2, 2, 2]]}}}},"
    " 'animation': {'parameters': {'pace': 0, 'side': 0}, 'triggers': ['greet'], 'states': {"
    "  'still': {'clip': 'still'},"
    "  'move': {'blend': ['pace'],"
    "   'samples': [{'clip': 'slow', 'at': [1]}, {'clip': 'fast', 'at': [3]}]},"
    "  'wave': {'clip': 'wave'},"
    "  'aim': {'blend': ['pace', 'side'], 'samples': [{'clip': 'still', 'at': [0, 0]},"
    "   {'clip': 'slow', 'at': [1, 0]}, {'clip': 'turn', 'at': [0, 1]}]},"
    "  'turn': {'clip': 'turn'}},"
    " 'transitions': [{'from': 'still', 'to': 'move', 'when': ['pace >= 1', '!side'], 'fade': 0},"
    "  {'to': 'wave', 'trigger': 'greet', 'priority': 1},"
    "  {'from': ['wave'], 'to': 'still', 'after': 1}]}}";

static vx_err parse(const char *text, void **model) {
    char *json = vx_copy_string(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    vx_file file = {.name = "puppet.json", .data = (uint8_t *)json, .size = strlen(json)};
    vx_err err = vx_model_resource.load(&file, &(vx_id){"toys:puppet"}, model);
    free(json);
    return err;
}

static void *model;
static vx_runner runner;
static uint64_t tick;

static void start(void) {
    if (!model)
        assert_ok(parse(puppet, &model));
    vx_runner_start(&runner, model, 1);
    tick = 65500; /* so that `since` wraps */
}

/* Returns how many events fired. */
static int run(int steps) {
    int events = 0;
    while (steps-- > 0)
        events += __builtin_popcount(vx_runner_step(&runner, ++tick));
    return events;
}

static void assert_hand_takes(vx_vec3 point, vx_vec3 expected) {
    vx_transform parts[VX_MAX_PARTS];
    vx_model_pose(model, &runner.playback, (double)tick, parts);
    vx_vec3 found = vx_transform_point(&parts[1], point);
    for (int axis = 0; axis < 3; axis++)
        assert_float_equal(found.v[axis], expected.v[axis], 0.02f);
}

TEST(a_transition_needs_all_its_conditions) {
    start();
    runner.parameters[PACE] = 0.9f;
    run(1);
    runner.parameters[PACE] = runner.parameters[SIDE] = 1;
    run(1);
    assert_int_equal(runner.playback.now.state, STILL);
    runner.parameters[SIDE] = 0;
    run(1);
    assert_int_equal(runner.playback.now.state, MOVE);
}

TEST(a_trigger_of_higher_priority_wins_and_its_clip_plays_once) {
    start();
    runner.parameters[PACE] = 1;
    runner.triggers = 1;
    assert_int_equal(run(19), 0);
    assert_int_equal(run(1), 1);
    assert_int_equal(runner.playback.now.state, WAVE);
    run(1);
    assert_int_equal(runner.playback.now.state, STILL);
}

TEST(a_blend_mixes_poses_and_durations_at_one_phase) {
    start();
    runner.parameters[PACE] = 2;
    run(1);
    vx_runner_set_speed(&runner, 1.5f); /* a cycle of 1.2 s now takes 50 steps */
    vx_runner_play(&runner, MOVE, 0);
    run(25);
    assert_hand_takes(vx_v3(0, 0, 0), vx_v3(1, 0, 2));
    assert_int_equal(run(500), 10);
}

TEST(two_parameters_weigh_every_sample) {
    start();
    const vx_state *aim = &runner.model->machine->states[AIM];
    float weights[VX_MAX_BLEND_SAMPLES];
    vx_state_weights(aim, (uint8_t[]){0, 255}, weights);
    assert_float_equal(weights[2], 1, 1e-6f);
    vx_state_weights(aim, (uint8_t[]){85, 85}, weights);
    assert_float_equal(weights[0], 0.5f, 1e-5f);
    assert_float_equal(weights[1], 0.25f, 1e-5f);
    assert_float_equal(weights[2], 0.25f, 1e-5f);
}

TEST(a_child_turns_about_its_parents_pivot_as_the_fade_goes_on) {
    start();
    vx_runner_play(&runner, TURN, 10);
    run(5);
    assert_hand_takes(vx_v3(0, 0, 0), vx_v3(0.707f, 0.293f, 0));
    run(5);
    assert_hand_takes(vx_v3(1, 0, 0), vx_v3(1, 3, 0));
}

TEST(steady_motion_is_no_news_and_a_client_keeps_its_phase) {
    start();
    runner.parameters[PACE] = 2;
    run(20);
    vx_playback sent = runner.playback;
    for (int i = 0; i < 70000; i++) {
        runner.parameters[PACE] = i % 2 ? 2.01f : 1.99f;
        run(1);
    }
    assert_memory_equal(&sent, &runner.playback, sizeof sent);
    vx_transform predicted[VX_MAX_PARTS];
    vx_model_pose(model, &sent, (double)tick, predicted);
    vx_runner_hold(&runner, tick);
    tick += 17;
    assert_hand_takes(vx_v3(0, 0, 0), predicted[1].origin);
}

TEST(any_playback_gives_a_finite_pose) {
    start();
    vx_random random = {1};
    for (int i = 0; i < 2000; i++) {
        uint64_t noise[3] = {vx_random_next(&random), vx_random_next(&random),
                             vx_random_next(&random)};
        vx_playback playback;
        memcpy(&playback, noise, sizeof playback);
        playback.now.state %= 8;
        playback.from.state %= 8;
        vx_transform parts[VX_MAX_PARTS];
        vx_model_pose(model, &playback, i * 37.5, parts);
        assert_true(vx_v3_finite(vx_transform_point(&parts[1], vx_v3(1, 1, 1))));
    }
}

TEST(a_bad_model_is_refused_with_its_file_and_cause) {
    static const char *const faults[][3] = {
        {"'unit': 1", "'format': 1, 'units': 1", "units"},
        {"'ARM'", "'hand'", "no earlier part \"hand\""},
        {"#ff8000", "#ff800", "#RRGGBB"},
        {"'max': [1, 1, 1]", "'max': [1, 0, 1]", "below max"},
        {"'duration': 1}", "'duration': 0}", "duration"},
        {"[0.8, 2, 0, 0]", "[0, 2, 0, 0]", "later than"},
        {"[0.8, 2, 0, 0]", "null", "translation[1]"},
        {"'hand': {'scale'", "'hnad': {'scale'", "the nearest is hand"},
        {"'at': [3]", "'at': [1]", "same place"},
        {"'at': [3]", "'at': [3, 1]", "at"},
        {"['pace']", "[null]", "blend[0]"},
        {"'clip': 'fast'", "'clip': 'wave'", "only some loop"},
        {"'clip': 'fast'", "'clip': 'rush'", "no clip \"rush\""},
        {"pace >= 1", "pace => 1", "when[0]"},
        {"'side': 0", "'speed': 0", "is taken"},
        {", 'after': 1", "", "a transition needs"},
    };
    for (size_t i = 0; i < VX_COUNT(faults); i++) {
        const char *at = strstr(puppet, faults[i][0]);
        assert_non_null(at);
        char *text = vx_format("%.*s%s%s", (int)(at - puppet), puppet, faults[i][1],
                               at + strlen(faults[i][0]));
        void *bad = NULL;
        assert_fails(parse(text, &bad), VX_ERR_INVALID, faults[i][2]);
        assert_non_null(strstr(vx_error_message(), "puppet.json:1"));
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transition_needs_all_its_conditions),
        cmocka_unit_test(a_trigger_of_higher_priority_wins_and_its_clip_plays_once),
        cmocka_unit_test(a_blend_mixes_poses_and_durations_at_one_phase),
        cmocka_unit_test(two_parameters_weigh_every_sample),
        cmocka_unit_test(a_child_turns_about_its_parents_pivot_as_the_fade_goes_on),
        cmocka_unit_test(steady_motion_is_no_news_and_a_client_keeps_its_phase),
        cmocka_unit_test(any_playback_gives_a_finite_pose),
        cmocka_unit_test(a_bad_model_is_refused_with_its_file_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
