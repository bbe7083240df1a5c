#include "server/game/game.h"
#include "server/parts.h"
#include "server/replication/hearing.h"
#include "stage.h"
#include "world/animation/footstep.h"
#include "world/components/audio_source.h"

static const vx_id HURT = {"base:hurt"};

static test_guest *listener(test_stage *stage) {
    test_guest *guest = guest_login(stage, NULL, "ann");
    stage_until(stage, stage_actor(stage, "ann") && stage_actor(stage, "ann")->motion.grounded);
    return guest;
}

static vx_pos beside(const test_stage *stage, float metres) {
    return vx_pos_move(stage_actor(stage, "ann")->motion.position, vx_v3(metres, 0, 0));
}

static vx_actor *speaker(test_stage *stage, float metres) {
    vx_spawn_def def = vx_spawn_def_at(beside(stage, metres));
    vx_actor_ref made;
    assert_ok(
        vx_level_spawn(vx_game_level(stage->server->worlds->main), "base:speaker", &def, &made));
    return made.actor;
}

static vx_audio_source *source_of(const test_stage *stage, const vx_actor *actor) {
    return vx_component_get(vx_game_level(stage->server->worlds->main), actor, VX_AUDIO_SOURCE);
}

static void expect(test_stage *stage, const test_guest *guest, unsigned starts, unsigned stops) {
    stage_run(stage, 12);
    assert_int_equal(guest->counts[VX_PACKET_SOUND], starts);
    assert_int_equal(guest->counts[VX_PACKET_SOUND_STOP], stops);
}

TEST(of_too_many_sounds_the_nearest_are_sent) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    vx_level *level = vx_game_level(stage->server->worlds->main);
    for (int i = 0; i < 2 * VX_MAX_SOUNDS_PER_FRAME; i++) {
        vx_sound_def def = vx_sound_at(&HURT, beside(stage, i % 200 ? 20 : 2));
        def.volume = i % 200 ? 1 : 2;
        def.may_be_lost = i < VX_MAX_SOUNDS_PER_FRAME / 8;
        assert_int_equal(vx_sound_play(level, &def), i < VX_MAX_SOUNDS_PER_FRAME);
    }
    expect(stage, guest, VX_SOUNDS_PER_STEP, 0);
    assert_true(guest->latest[VX_PACKET_SOUND].sound.volume == 2);
    assert_int_equal(guest->counts[VX_PACKET_MINOR_SOUND], VX_MINOR_SOUNDS_PER_STEP);
    assert_true(guest->latest[VX_PACKET_MINOR_SOUND].minor_sound.volume == 2);
    stage_close(stage);
}

TEST(minor_sounds_have_a_rate) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    for (int step = 0; step < 2000 / VX_STEP_MS; step++) {
        vx_sound_def def = vx_sound_at(&HURT, beside(stage, 2));
        def.may_be_lost = true;
        assert_true(vx_sound_play(vx_game_level(stage->server->worlds->main), &def));
        stage_run(stage, 1);
    }
    assert_in_range(guest->counts[VX_PACKET_MINOR_SOUND], 2 * VX_MINOR_SOUNDS_PER_SECOND,
                    2 * VX_MINOR_SOUNDS_PER_SECOND + VX_MINOR_SOUND_BURST);
    stage_close(stage);
}

static void sound_footstep(vx_level *level, const vx_actor *actor) {
    vx_footsteps footsteps = {0};
    vx_footsteps_add(&footsteps, level, actor);
    vx_footsteps_play(&footsteps, level);
}

TEST(a_footstep_sounds_like_the_block_underfoot_even_at_a_ledge) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    vx_actor walker = *stage_actor(stage, "ann");
    vx_ivec3 at = vx_pos_block(vx_pos_move(beside(stage, 0), vx_v3(0, 4, 0)));
    stage_until(stage, vx_world_chunk(stage->server->worlds->main->world, vx_chunk_of_block(at)));
    stage_fill(stage, at, at, "base:planks");
    walker.motion.position = vx_pos_move(vx_pos_of_block(at), vx_v3(1.1f, 1, 0.5f));
    sound_footstep(vx_game_level(stage->server->worlds->main), &walker);
    walker.motion.grounded = false;
    stage_run(stage, 1);
    sound_footstep(vx_game_level(stage->server->worlds->main), &walker);
    stage_run(stage, 12);
    assert_int_equal(guest->counts[VX_PACKET_MINOR_SOUND], 1);
    assert_string_equal(guest->latest[VX_PACKET_MINOR_SOUND].minor_sound.id, "base:wood_step");
    assert_int_equal(guest->latest[VX_PACKET_MINOR_SOUND].minor_sound.actor, walker.id);
    stage_close(stage);
}

TEST(a_loop_is_joined_where_it_has_got_to) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    vx_audio_source *source = source_of(stage, speaker(stage, 6));
    source->range = 5;
    source->pitch = 2;
    stage_run(stage, 88);
    expect(stage, guest, 0, 0);
    source->range = 7;
    expect(stage, guest, 1, 0);
    /* 1.6 s at double speed, into a recording of 2 s. */
    assert_in_range(guest->latest[VX_PACKET_SOUND].sound.skip_ms, 1190, 1240);
    stage_close(stage);
}

TEST(a_source_follows_use_and_the_state_of_the_game) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor *actor = speaker(stage, 3);
    expect(stage, guest, 1, 0);
    vx_components_use(level, actor, stage_actor(stage, "ann"));
    expect(stage, guest, 1, 1);
    vx_components_use(level, actor, stage_actor(stage, "ann"));
    expect(stage, guest, 2, 1);
    assert_int_equal(guest->latest[VX_PACKET_SOUND].sound.skip_ms, 0);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, true));
    expect(stage, guest, 2, 1);
    vx_engine_stop(stage->server->worlds->main->engine);
    expect(stage, guest, 2, 2);
    vx_engine_start(stage->server->worlds->main->engine);
    expect(stage, guest, 3, 2);
    vx_component_enable(level, actor, VX_AUDIO_SOURCE, false);
    expect(stage, guest, 3, 3);
    vx_component_enable(level, actor, VX_AUDIO_SOURCE, true);
    expect(stage, guest, 4, 3);
    vx_level_destroy_actor(level, actor);
    expect(stage, guest, 4, 4);
    stage_close(stage);
}

TEST(a_source_that_does_not_loop_ends_with_its_sound) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    vx_audio_source *source = source_of(stage, speaker(stage, 3));
    source->loop = false;
    stage_run(stage, 110);
    expect(stage, guest, 1, 0);
    expect(stage, guest, 1, 1);
    assert_false(source->playing);
    stage_close(stage);
}

TEST(a_nearer_source_takes_the_place_of_the_furthest) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = listener(stage);
    uint64_t furthest = 0;
    for (int i = 0; i < VX_SOURCES_HEARD + 4; i++) {
        const vx_actor *actor = speaker(stage, 3 + (float)i / 4);
        stage_run(stage, 1);
        if (i == VX_SOURCES_HEARD - 1)
            furthest = source_of(stage, actor)->voice.handle;
    }
    expect(stage, guest, VX_SOURCES_HEARD, 0);
    speaker(stage, 2);
    expect(stage, guest, VX_SOURCES_HEARD + 1, 1);
    assert_int_equal(guest->latest[VX_PACKET_SOUND_STOP].sound_stop.handle, furthest);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_too_many_sounds_the_nearest_are_sent),
        cmocka_unit_test(minor_sounds_have_a_rate),
        cmocka_unit_test(a_footstep_sounds_like_the_block_underfoot_even_at_a_ledge),
        cmocka_unit_test(a_loop_is_joined_where_it_has_got_to),
        cmocka_unit_test(a_source_follows_use_and_the_state_of_the_game),
        cmocka_unit_test(a_source_that_does_not_loop_ends_with_its_sound),
        cmocka_unit_test(a_nearer_source_takes_the_place_of_the_furthest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
