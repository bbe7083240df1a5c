#include "stage.h"

#include "server/game/game.h"
#include "server/parts.h"
#include <errno.h>

TEST(reach_ends_at_the_same_distance_on_all_six_sides) {
    test_stage *stage = stage_open("players.reach=4");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_run(stage, 10);
    stage_fill(stage, vx_i3(1, 9, 0), vx_i3(1, 9, 0), "stone");
    stage_teleport(stage, "Ann", 0.9, 10, 0.5); /* on the edge, to see past the ledge */
    vx_block planks = stage_block_named(stage, "planks");
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_ivec3 eye = vx_i3(0, 11, 0), normal = vx_side_normal(side);
        assert_contains(
            guest_place(stage, guest, vx_i3_add(eye, vx_i3_scale(normal, 5)), planks)->reason,
            "reach");
        vx_ivec3 inside = vx_i3_add(eye, vx_i3_scale(normal, 4));
        assert_true(guest_place(stage, guest, inside, planks)->accepted);
        assert_true(guest_remove(stage, guest, inside)->accepted);
    }
    stage_close(stage);
}

TEST(illegal_edits_are_refused_with_the_reason_and_change_nothing) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    stage_teleport(stage, "Bob", 0.5, 0, 2.5);
    stage_fill(stage, vx_i3(2, 0, -6), vx_i3(2, 6, 6), "brick");
    vx_block stone = stage_block_named(stage, "stone");
    assert_contains(guest_place(stage, guest, vx_i3(3, 1, 0), stone)->reason, "sight");
    assert_contains(guest_remove(stage, guest, vx_i3(0, -3, 0))->reason, "sight");
    assert_contains(guest_place(stage, guest, vx_i3(0, 1, 0), stone)->reason, "Ann is in the way");
    assert_contains(guest_place(stage, guest, vx_i3(0, 0, 2), stone)->reason, "Bob is in the way");
    assert_contains(guest_place(stage, guest, vx_i3(2, 1, 0), stone)->reason,
                    "base:brick is there");
    assert_contains(guest_place(stage, guest, vx_i3(1, 0, 0), 60000)->reason, "no such block");
    assert_contains(guest_place(stage, guest, vx_i3(1, 0, 0), stone | 24 << 16)->reason,
                    "orientation");
    assert_contains(guest_place(stage, guest, vx_i3(1, 0, 0), VX_AIR)->reason, "cannot be placed");
    assert_contains(guest_remove(stage, guest, vx_i3(1, 0, 0))->reason, "nothing to remove");
    assert_contains(guest_remove(stage, guest, vx_i3(INT32_MIN, INT32_MAX, 0))->reason, "outside");
    assert_int_equal(stage_block(stage, vx_i3(3, 1, 0)), VX_AIR);
    assert_int_equal(stage_block(stage, vx_i3(1, 0, 0)), VX_AIR);
    assert_int_equal(guest->counts[VX_PACKET_SAVED], 0);
    stage_close(stage);
}

TEST(an_edit_is_reported_saved_within_100_ms_and_keeps_its_orientation) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_block stair = stage_block_named(stage, "stair") | 7 << 16;
    uint64_t began = stage->now_ms;
    assert_true(guest_place(stage, guest, vx_i3(-2, 0, -2), stair)->accepted);
    stage_until(stage, guest->latest[VX_PACKET_SAVED].saved.request == 1);
    assert_in_range(stage->now_ms - began, 0, 100);
    stage_restart(stage);
    guest_login(stage, NULL, "Bob");
    stage_run(stage, 10);
    assert_int_equal(stage_block(stage, vx_i3(-2, 0, -2)), stair);
    stage_close(stage);
}

TEST(nothing_is_reported_saved_while_the_disk_fails) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    stage->disk_error = ENOSPC;
    for (int y = 0; y < 2; y++)
        for (int z = -3; z <= 3; z++)
            assert_true(guest_place(stage, guest, vx_i3(3, y, z), stage_block_named(stage, "post"))
                            ->accepted);
    stage_run(stage, 100);
    assert_true(stage->server->worlds->main->common->saving.status.failing);
    assert_int_equal(guest->counts[VX_PACKET_SAVED], 0);
    stage->disk_error = 0;
    stage_until(stage, guest->latest[VX_PACKET_SAVED].saved.request == guest->requests);
    stage_close(stage);
}

TEST(edits_past_the_rate_are_refused_for_a_while) {
    test_stage *stage = stage_open("players.edits_per_second=1");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_block stone = stage_block_named(stage, "stone");
    for (int z = -2; z < 2; z++)
        assert_true(guest_place(stage, guest, vx_i3(3, 0, z), stone)->accepted);
    assert_contains(guest_place(stage, guest, vx_i3(3, 0, 2), stone)->reason, "too many edits");
    stage_run(stage, 63);
    assert_true(guest_place(stage, guest, vx_i3(3, 0, 2), stone)->accepted);
    stage_close(stage);
}

TEST(an_edit_is_answered_even_if_the_visit_ends_in_the_same_step) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_remove_packet removal = {.request = 1, .at = vx_i3(1, -1, 0)};
    for (int i = 0; i < 2; i++)
        vx_write_remove(guest_outbox(guest, VX_CHANNEL_MAIN), &removal);
    guest_expect_goodbye(stage, guest, "protocol", "request 1 does not follow 1");
    assert_int_equal(stage_block(stage, removal.at), VX_AIR);
    assert_true(guest->latest[VX_PACKET_VERDICT].verdict.accepted);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reach_ends_at_the_same_distance_on_all_six_sides),
        cmocka_unit_test(illegal_edits_are_refused_with_the_reason_and_change_nothing),
        cmocka_unit_test(an_edit_is_reported_saved_within_100_ms_and_keeps_its_orientation),
        cmocka_unit_test(nothing_is_reported_saved_while_the_disk_fails),
        cmocka_unit_test(edits_past_the_rate_are_refused_for_a_while),
        cmocka_unit_test(an_edit_is_answered_even_if_the_visit_ends_in_the_same_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
