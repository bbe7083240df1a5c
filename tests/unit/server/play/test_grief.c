#include "caller.h"
#include "core/dates.h"

enum { HOUR_MS = 3600 * 1000 };

/* As a player's edit, wherever they are. */
static void edit(test_stage *stage, const char *name, int32_t x, const char *id) {
    assert_ok(vx_world_set_block(stage->server->world, vx_i3(x, 8, 0), stage_block_named(stage, id),
                                 stage_connection(stage, name)->player.number));
    stage_run(stage, 1);
}

#define assert_block(x, id) \
    assert_int_equal(stage_block(stage, vx_i3(x, 8, 0)), stage_block_named(stage, id))

static test_stage *open_with_three(void) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "ada");
    guest_login(stage, NULL, "bo");
    guest_login(stage, NULL, "cy");
    stage_run(stage, 10);
    return stage;
}

static const char *try_placing(test_stage *stage, test_guest *guest, vx_ivec3 at) {
    const vx_verdict_packet *verdict =
        guest_place(stage, guest, at, stage_block_named(stage, "planks"));
    if (verdict->accepted)
        assert_true(guest_remove(stage, guest, at)->accepted);
    return verdict->accepted ? "placed" : verdict->reason;
}

TEST(an_area_admits_its_owner_the_trusted_and_builders) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    const vx_ivec3 corner = vx_i3(3, 3, 0);
    OPERATOR("area create Home 9 9 9 3 -1 0 ada", "", "home: 3 -1 0 to 9 9 9, owned by ada");
    stage_restart(stage);
    ada = guest_login(stage, &ada->keys, "ada");
    bo = guest_login(stage, &bo->keys, "bo");
    assert_contains(try_placing(stage, bo, corner), "protected area home of ada");
    assert_contains(guest_remove(stage, bo, vx_i3(3, -1, 0))->reason, "protected");
    assert_contains(try_placing(stage, bo, vx_i3(2, 3, 0)), "placed");
    assert_contains(try_placing(stage, bo, vx_i3(3, 3, -1)), "placed");
    assert_contains(try_placing(stage, ada, corner), "placed");

    AS(bo, "area list", "", "none");
    AS(bo, "area trust home bo", "refused", "home is not yours");
    AS(bo, "area delete home", "refused", "home is not yours");
    AS(ada, "area trust home bo", "", "trusted: bo");
    assert_contains(try_placing(stage, bo, corner), "placed");
    AS(bo, "area untrust home bo", "refused", "not yours");
    OPERATOR("area create room 3 3 0 3 3 0", "", "owned by the server");
    OPERATOR("area at 3 3 0", "", "room");
    assert_contains(try_placing(stage, ada, corner), "protected area room");
    OPERATOR("area give room bo", "", "owned by bo");
    AS(bo, "area delete room", "", "");
    AS(ada, "area untrust home bo", "", "");
    assert_contains(try_placing(stage, bo, corner), "protected area home");
    OPERATOR("role assign bo builder", "", "");
    assert_contains(try_placing(stage, bo, corner), "placed");
    OPERATOR("area delete home", "", "");
    OPERATOR("audit", "", "area delete home");
    stage_restart(stage);
    OPERATOR("area list", "", "none");
    stage_close(stage);
}

TEST(the_spawn_is_protected_and_claims_have_limits) {
    test_stage *stage = stage_open("protection.spawn_radius=3", "protection.areas_per_player=2",
                                   "protection.max_area_side=10");
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    assert_contains(try_placing(stage, ada, vx_i3(3, 3, 0)), "within 3 of the spawn");
    assert_contains(try_placing(stage, ada, vx_i3(4, 3, 0)), "placed");
    OPERATOR("role grant player claim", "", "");
    AS(ada, "area create a 3 0 0 5 5 5", "refused", "near the spawn");
    AS(ada, "area create a 4 0 0 14 5 5", "limit", "10 blocks");
    AS(ada, "area create a 4 0 0 13 5 5 bo", "refused", "OWNER: you need the permission");
    AS(ada, "area create a.b 4 0 0 13 5 5", "usage", "NAME");
    AS(ada, "area create a 4 0 0 13 5 5", "", "owned by ada");
    AS(bo, "area create A 50 0 0 51 5 5", "exists", "");
    AS(bo, "area create b 13 5 5 20 9 9", "refused", "overlaps the area a");
    AS(ada, "area create b 13 5 5 20 9 9", "", "");
    AS(ada, "area create c 50 0 0 51 5 5", "limit", "2 areas");
    stage_close(stage);
}

TEST(history_names_authors_newest_first_until_it_expires) {
    test_stage *stage = open_with_three();
    OPERATOR("history 1 8 0", "", "no change");
    edit(stage, "ada", 1, "stone");
    edit(stage, "bo", 1, "air");
    edit(stage, "bo", 2, "brick");
    stage->date_ahead_ms = HOUR_MS;
    stage_restart(stage);
    OPERATOR("setblock 1 8 0 dirt", "", "");
    OPERATOR("history 1 8 0", "",
             "T01:00:01Z [server]: base:air to base:dirt\n1970-01-01T00:00:01Z "
             "bo: base:stone to base:air\n1970-01-01T00:00:01Z ada: base:air");
    OPERATOR("history 1 8 0 1", "", "base:dirt\nand 2 earlier");
    stage->date_ahead_ms = 91 * VX_MS_PER_DAY;
    OPERATOR("setblock 1 8 0 brick", "", "");
    OPERATOR("save", "", "");
    assert_null(strstr(caller_ask(stage, NULL, "history 1 8 0")->text, "ada"));
    stage_close(stage);
}

TEST(a_rollback_leaves_later_work_alone_and_can_be_undone_after_a_restart) {
    test_stage *stage = open_with_three();
    for (int32_t x = 0; x < 5; x++) {
        edit(stage, "ada", x, "brick");
        edit(stage, "bo", x, "air");
    }
    edit(stage, "bo", 0, "dirt");    /* changed twice */
    edit(stage, "ada", 1, "planks"); /* rebuilt */
    edit(stage, "ada", 2, "planks"); /* rebuilt, and wrecked again */
    edit(stage, "bo", 2, "air");
    edit(stage, "cy", 3, "stone"); /* worked on, and left as the griefer had it */
    edit(stage, "cy", 3, "air");
    OPERATOR("rollback bo 1h dry-run", "", "would restore 3 blocks\n2 are left alone");
    assert_block(4, "air");
    OPERATOR("rollback bo 1h", "", "restored 3 blocks\n2 are left alone");
    assert_block(0, "brick");
    assert_block(1, "planks");
    assert_block(2, "planks");
    assert_block(3, "air");
    assert_block(4, "brick");
    OPERATOR("rollback bo 1h", "", "restored 0 blocks");
    OPERATOR("history 4 8 0", "", "rollback 1 by [operator]: base:air to base:brick");
    edit(stage, "ada", 4, "stone");

    stage_restart(stage);
    OPERATOR("undo-rollback 2", "not_found", "only 1");
    OPERATOR("undo-rollback 1", "", "restored 2 blocks\n1 are left alone");
    assert_block(0, "dirt");
    assert_block(2, "air");
    OPERATOR("getblock 4 8 0", "", "stone");
    OPERATOR("undo-rollback 2", "", "undo-rollback 3");
    assert_block(0, "brick");
    stage_close(stage);
}

TEST(rollbacks_keep_to_their_span_and_box_and_build_on_each_other) {
    test_stage *stage = open_with_three();
    edit(stage, "bo", 0, "stone");
    edit(stage, "bo", 1, "stone");
    edit(stage, "bo", 2, "stone");
    stage->date_ahead_ms = 3 * HOUR_MS;
    stage_run(stage, 1);
    edit(stage, "bo", 0, "dirt");
    edit(stage, "cy", 1, "dirt");
    edit(stage, "bo", 3, "dirt");
    OPERATOR("rollback bo 4h..2h", "", "restored 1 blocks\n2 are left alone");
    assert_block(2, "air");
    OPERATOR("rollback bo 1h 0 0 0 2 9 9", "", "restored 1 blocks");
    assert_block(0, "stone");
    assert_block(3, "dirt");
    OPERATOR("rollback cy 1h", "", "restored 1 blocks");
    OPERATOR("rollback bo 1d", "", "restored 3 blocks");
    for (int32_t x = 0; x < 4; x++)
        assert_block(x, "air");
    OPERATOR("rollback bo 1", "usage", "SPAN");
    OPERATOR("rollback bo 1h dryrun", "usage", "out of place");
    OPERATOR("rollback bo 1h 0 0 0", "usage", "out of place");
    OPERATOR("rollback di 1h", "not_found", "has ever joined");
    stage_close(stage);
}

TEST(a_large_rollback_reaches_chunks_that_are_not_loaded) {
    test_stage *stage = stage_open(NULL);
    test_guest *bo = guest_login(stage, NULL, "bo");
    OPERATOR("role assign bo builder", "", "");
    char *before = vx_copy_string(caller_ask(stage, NULL, "hash 900 -9 0 1099 9 199")->text);
    AS(bo, "fill 900 -4 0 1099 6 199 brick", "", "440000");
    AS(bo, "setblock -900000 -1 0 air", "", "");
    stage_restart(stage);
    OPERATOR("rollback bo 1h", "", "restored 440001 blocks");
    OPERATOR("hash 900 -9 0 1099 9 199", "", before);
    free(before);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_area_admits_its_owner_the_trusted_and_builders),
        cmocka_unit_test(the_spawn_is_protected_and_claims_have_limits),
        cmocka_unit_test(history_names_authors_newest_first_until_it_expires),
        cmocka_unit_test(a_rollback_leaves_later_work_alone_and_can_be_undone_after_a_restart),
        cmocka_unit_test(rollbacks_keep_to_their_span_and_box_and_build_on_each_other),
        cmocka_unit_test(a_large_rollback_reaches_chunks_that_are_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
