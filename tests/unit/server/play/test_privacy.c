/* A client learns nothing of what is outside its view, whatever it asks. */
#include "stage.h"

#include "proto/ring.h"
#include "proto/snapshot.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "server/replication/view.h"
#include "world/components/health.h"

enum { FAR = 80000, NEAR_METRES = 200, ALL_FEATURES = 31 };

static vx_actor_id hidden_actor;
static unsigned places_checked;

static void check_near(vx_ivec3 place, int metres_each) {
    places_checked++;
    for (int axis = 0; axis < 3; axis++)
        assert_in_range(llabs((int64_t)place.v[axis] * metres_each), 0, NEAR_METRES);
}

/* No entry has a baseline, since the spy acknowledges nothing. */
static void check_entries(vx_bytes entries) {
    vx_reader reader = vx_reader_of(entries);
    for (vx_snapshot_entry entry = {0}; vx_reader_left(&reader);) {
        vx_pose pose;
        vx_read_snapshot_entry(&reader, &entry);
        assert_ok(vx_reader_check(&reader));
        assert_true(vx_snapshot_entry_apply(&entry, NULL, &pose));
        check_near(vx_i3((int32_t)(pose.position[0] / VX_POSE_UNITS_PER_METRE), 0, 0), 1);
    }
}

static void check_packet(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind == VX_PACKET_CHUNK)
        check_near(packet->chunk.at, VX_CHUNK_SIDE);
    else if (packet->kind == VX_PACKET_UNIFORM_CHUNKS)
        check_near(packet->uniform_chunks.first, VX_CHUNK_SIDE);
    else if (packet->kind == VX_PACKET_FIELD)
        check_near(packet->field.at, VX_CHUNK_SIDE);
    else if (packet->kind == VX_PACKET_BLOCK_CHANGE)
        check_near(packet->block_change.at, 1);
    else if (packet->kind == VX_PACKET_SOUND)
        check_near(packet->sound.chunk, VX_CHUNK_SIDE);
    else if (packet->kind == VX_PACKET_MINOR_SOUND)
        check_near(packet->minor_sound.chunk, VX_CHUNK_SIDE);
    else if (packet->kind == VX_PACKET_SNAPSHOT)
        check_entries(packet->snapshot.entries);
    else if (packet->kind == VX_PACKET_ACTOR_ENTER)
        check_entries(packet->actor_enter.state);
    else if (packet->kind == VX_PACKET_PROPERTY)
        assert_int_not_equal(packet->property.actor, hidden_actor);
}

/* It stays at the spawn, and asks for all that a login can. */
static test_guest *add_spy(test_stage *stage) {
    hidden_actor = places_checked = 0;
    test_guest *spy = guest_connect(stage, NULL);
    spy->on_packet = check_packet;
    stage_until(stage, spy->link);
    vx_write_login(guest_outbox(spy, VX_CHANNEL_MAIN),
                   &(vx_login_packet){ALL_FEATURES, "spy", .view_distance = UINT8_MAX});
    stage_until(stage, spy->counts[VX_PACKET_CACHE_OFFER] == 2);
    assert_int_equal(spy->latest[VX_PACKET_VIEW].view.distance, 3);
    return spy;
}

static test_guest *add_hermit(test_stage *stage, int x) {
    test_guest *hermit = guest_login(stage, NULL, "hermit");
    stage_teleport(stage, "hermit", x + 0.5, 0, 0.5);
    stage_run(stage, 30);
    return hermit;
}

TEST(a_teleport_does_not_tell_onlookers_where_it_leads) {
    test_stage *stage = stage_open(NULL);
    const test_guest *spy = add_spy(stage);
    guest_login(stage, NULL, "hermit");
    for (unsigned trip = 1; trip <= 8; trip++) {
        stage_until(stage, spy->counts[VX_PACKET_ACTOR_ENTER] == trip);
        stage_run(stage, (int)trip);
        stage_teleport(stage, "hermit", FAR, 0, 0);
        stage_until(stage, spy->counts[VX_PACKET_ACTOR_LEAVE] == trip);
        stage_teleport(stage, "hermit", 5, 0, 0);
    }
    assert_true(places_checked >= 8);
    stage_close(stage);
}

TEST(nothing_is_heard_of_a_distant_player_and_their_id_is_like_any_other) {
    test_stage *stage = stage_open(NULL);
    test_guest *hermit = add_hermit(stage, FAR), *spy = add_spy(stage);
    vx_actor *actor = stage_actor(stage, "hermit");
    hidden_actor = actor->id;
    const vx_block stone = stage_block_named(stage, "stone");
    assert_true(guest_place(stage, hermit, vx_i3(FAR + 2, 0, 0), stone)->accepted);
    vx_health_hurt(vx_game_level(stage->server->worlds->main), actor, 1, NULL);

    const vx_actor_id ids[] = {hidden_actor, 0, INT64_MAX};
    for (size_t i = 0; i < 2 * VX_COUNT(ids); i++) {
        vx_writer *outbox = guest_outbox(spy, VX_CHANNEL_MAIN);
        if (i % 2)
            vx_write_hit(outbox, &(vx_hit_packet){++spy->requests, ids[i / 2], 0});
        else
            vx_write_use(outbox, &(vx_use_packet){++spy->requests, ids[i / 2], 0});
        stage_run(stage, 14);
        assert_int_equal(spy->counts[VX_PACKET_VERDICT], i + 1);
        assert_string_equal(spy->latest[VX_PACKET_VERDICT].verdict.reason,
                            "that actor is not within reach and sight");
    }
    /* A block, air, and a place that nobody has loaded. */
    const vx_ivec3 places[] = {{{FAR + 2, 0, 0}}, {{FAR + 3, 0, 0}}, {{-FAR, 0, 0}}};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        assert_contains(guest_remove(stage, spy, places[i])->reason, "out of reach");
        assert_contains(guest_place(stage, spy, places[i], stone)->reason, "out of reach");
    }
    assert_int_equal(spy->counts[VX_PACKET_ACTOR_ENTER] + spy->counts[VX_PACKET_BLOCK_CHANGE], 0);
    stage_close(stage);
}

static void guess_ring(test_stage *stage, test_guest *spy, vx_ivec3 centre, vx_ring_mark mark) {
    vx_ring ring = {0};
    vx_writer marks = {0}, hashes = {0};
    assert_ok(vx_ring_list(&ring, centre, VX_RING_GROUND));
    for (size_t i = 0; i < ring.count; i++) {
        vx_chunk *chunk = vx_world_chunk(stage->server->worlds->main->world, ring.items[i]);
        assert_non_null(chunk);
        vx_ring_set_mark(&marks, i, mark);
        vx_write_u64(&hashes, vx_ring_hash(&spy->keys.public_key, vx_chunk_encoded(chunk)));
    }
    vx_write_cache_miss(guest_outbox(spy, VX_CHANNEL_MAIN),
                        &(vx_cache_miss_packet){centre, VX_RING_GROUND, vx_writer_bytes(&marks),
                                                vx_writer_bytes(&hashes)});
    stage_run(stage, 10);
    vx_writer_free(&marks);
    vx_writer_free(&hashes);
    vx_array_free(&ring);
}

TEST(a_right_guess_at_a_distant_chunk_is_not_confirmed) {
    test_stage *stage = stage_open(NULL);
    /* These chunks share their places in the view's tables with those at the spawn. */
    add_hermit(stage, VX_VIEW_WRAP * VX_CHUNK_SIDE);
    test_guest *spy = add_spy(stage);
    guess_ring(stage, spy, vx_i3(VX_VIEW_WRAP, 0, 0), VX_MARK_CACHED);
    guess_ring(stage, spy, vx_i3(VX_VIEW_WRAP, 0, 0), VX_MARK_WANTED);
    assert_int_equal(spy->counts[VX_PACKET_CHUNK] + spy->counts[VX_PACKET_UNIFORM_CHUNKS], 0);
    assert_int_equal(spy->counts[VX_PACKET_CACHE_KEEP], 0);
    guess_ring(stage, spy, vx_i3(0, 0, 0), VX_MARK_CACHED);
    assert_int_equal(spy->counts[VX_PACKET_CACHE_KEEP], 1);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_teleport_does_not_tell_onlookers_where_it_leads),
        cmocka_unit_test(nothing_is_heard_of_a_distant_player_and_their_id_is_like_any_other),
        cmocka_unit_test(a_right_guess_at_a_distant_chunk_is_not_confirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
