#include <stdio.h>

#include "caller.h"
#include "core/dates.h"
#include "core/random.h"
#include "server/editor/editor.h"
#include "server/editor/reversal.h"
#include "server/parts.h"

enum { HOUR_MS = 3600 * 1000 };

/* As a player's edit, wherever they are. */
static void edit(test_stage *stage, const char *name, int32_t x, const char *id) {
    assert_ok(vx_world_set_block(stage->server->worlds->main->world, vx_i3(x, 8, 0),
                                 stage_block_named(stage, id),
                                 stage_avatar(stage, name)->identity.number));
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
    AS(ada, "area create a 16 0 0 18 5 5", "refused", "near the spawn");
    AS(ada, "area create a 17 0 0 27 5 5", "limit", "10 blocks");
    AS(ada, "area create a 17 0 0 26 5 5 bo", "refused", "OWNER: you need the permission");
    AS(ada, "area create a.b 17 0 0 26 5 5", "usage", "NAME");
    AS(ada, "area create a 17 0 0 26 5 5", "", "owned by ada");
    AS(bo, "area create A 50 0 0 51 5 5", "exists", "");
    AS(bo, "area create b 26 5 5 33 9 9", "refused", "overlaps the area a");
    AS(ada, "area create b 26 5 5 33 9 9", "", "");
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
    stage_run_until_day(stage, 91);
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
    assert_block(0, "air"); /* the stone under the dirt was taken back before */
    assert_block(3, "dirt");
    OPERATOR("rollback cy 1h", "", "restored 1 blocks");
    OPERATOR("rollback bo 1d", "", "restored 1 blocks");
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

TEST(two_rollbacks_restore_a_brick_in_either_order) {
    for (int order = 0; order < 2; order++) {
        test_stage *stage = open_with_three();
        edit(stage, "ada", 0, "brick");
        edit(stage, "bo", 0, "air");
        edit(stage, "cy", 0, "dirt");
        edit(stage, "cy", 0, "air");
        OPERATOR(order ? "rollback bo 1h" : "rollback cy 1h", "", "undo-rollback 1");
        assert_block(0, "air");
        stage_restart(stage);
        OPERATOR(order ? "rollback cy 1h" : "rollback bo 1h", "", "restored 1 blocks");
        assert_block(0, "brick");
        OPERATOR("undo-rollback 1", "", "restored 1 blocks");
        assert_block(0, "air");
        stage_close(stage);
    }
}

TEST(what_a_rollback_restored_outlasts_the_edits_that_it_took_back) {
    test_stage *stage = open_with_three();
    edit(stage, "ada", 0, "brick");
    edit(stage, "bo", 0, "air");
    stage_run_until_day(stage, 50);
    edit(stage, "bo", 0, "dirt");
    OPERATOR("rollback bo 60d", "", "restored 1 blocks");
    OPERATOR("save", "", "");
    stage_run_until_day(stage, 100);
    edit(stage, "cy", 0, "stone");
    OPERATOR("save", "", "");
    assert_null(strstr(caller_ask(stage, NULL, "history 0 8 0")->text, "ada"));
    OPERATOR("rollback cy 1h", "", "restored 1 blocks");
    assert_block(0, "brick");
    OPERATOR("undo-rollback 1", "", "restored 1 blocks");
    assert_block(0, "dirt");
    stage_close(stage);
}

TEST(rollbacks_of_more_chunks_than_a_batch_run_one_after_another) {
    test_stage *stage = open_with_three();
    test_guest *bo = stage->guests.items[1], *cy = stage->guests.items[2];
    OPERATOR("role assign bo admin", "", "");
    OPERATOR("role assign cy admin", "", "");
    char line[80];
    const int blocks = (VX_REVERSAL_BATCH_CHUNKS + 20) * VX_CHUNK_SIDE;
#define ON_THE_ROW(command, rest) \
    (snprintf(line, sizeof line, command " 1 40 0 %d 40 0 " rest, blocks), line)
    OPERATOR(ON_THE_ROW("fill", "brick"), "", "");
    char *before = vx_copy_string(caller_ask(stage, NULL, ON_THE_ROW("hash", ""))->text);
    AS(bo, ON_THE_ROW("fill", "air"), "", "");
    AS(cy, ON_THE_ROW("fill", "dirt"), "", "");
    AS(cy, ON_THE_ROW("fill", "air"), "", "");
    caller_send(bo, "rollback cy 1h");
    stage_until(stage, stage->server->editor->rollback_locked_until);
    OPERATOR("rollback bo 1h", "", "undo-rollback 2");
    OPERATOR(ON_THE_ROW("hash", ""), "", before);
    free(before);
    stage_close(stage);
}

/* The model: every edit and every order is kept, and a block is its last edit that stands. */
enum { MODEL_BLOCKS = 6, MODEL_TURNS = 120, MODEL_SEEDS = 12 };

typedef struct model_deed {
    int author; /* a player, or 3 + the index of a rollback */
    int low, high;
    int hour, first_hour;
    int target; /* of a rollback; -1 for an edit */
    vx_block block;
} model_deed;

typedef struct model {
    model_deed deeds[MODEL_TURNS];
    int count;
} model;

static bool model_stands(const model *self, int index, int x) {
    const model_deed *deed = &self->deeds[index];
    for (int i = index + 1; i < self->count; i++) {
        const model_deed *later = &self->deeds[i];
        if (later->target == deed->author && later->first_hour <= deed->hour && later->low <= x &&
            x <= later->high && model_stands(self, i, x))
            return false;
    }
    return true;
}

static vx_block model_block(const model *self, int x) {
    for (int i = self->count; i-- > 0;)
        if (self->deeds[i].target < 0 && self->deeds[i].low == x && model_stands(self, i, x))
            return self->deeds[i].block;
    return VX_AIR;
}

/* Returns the rollback's number, or 0 if it took nothing back. */
static unsigned order_rollback(test_stage *stage, const char *start, const model_deed *deed) {
    char line[96];
    snprintf(line, sizeof line, "%s %d 8 0 %d 8 0", start, deed->low, deed->high);
    const unsigned before = stage->server->editor->rollbacks;
    assert_string_equal(caller_ask(stage, NULL, line)->error, "");
    return stage->server->editor->rollbacks > before ? stage->server->editor->rollbacks : 0;
}

static void play_against_the_model(uint64_t seed) {
    static const char *const names[] = {"ada", "bo", "cy"}, *const ids[] = {"air", "dirt", "brick"};
    vx_random random = {seed};
#define BELOW(bound) (int)vx_random_below(&random, (uint32_t)(bound))
    test_stage *stage = open_with_three();
    uint32_t numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = stage_avatar(stage, names[i])->identity.number;
    model world = {0};
    int rollbacks = 0;
    for (int hour = 0; hour < MODEL_TURNS; hour++) {
        stage->date_ahead_ms = (int64_t)hour * HOUR_MS;
        if (BELOW(40) == 0)
            stage_restart(stage);
        OPERATOR("getblock 0 8 0", "", "");
        stage_run(stage, 1);
        model_deed deed = {.author = 3 + rollbacks, .hour = hour, .target = -1};
        const bool whole = BELOW(3) > 0;
        deed.low = whole ? 0 : BELOW(MODEL_BLOCKS);
        deed.high = whole ? MODEL_BLOCKS - 1 : deed.low + BELOW(MODEL_BLOCKS - deed.low);
        char start[48];
        const int kind = BELOW(10);
        bool counts;
        if (kind < 6) {
            deed.author = BELOW(3);
            deed.low = BELOW(MODEL_BLOCKS);
            deed.block = stage_block_named(stage, ids[BELOW(3)]);
            counts = deed.block != model_block(&world, deed.low);
            assert_ok(vx_world_set_block(stage->server->worlds->main->world, vx_i3(deed.low, 8, 0),
                                         deed.block, numbers[deed.author]));
            stage_run(stage, 1);
        } else {
            if (kind < 8 || !rollbacks) {
                deed.target = BELOW(3);
                deed.first_hour = BELOW(2) ? 0 : BELOW(hour + 1);
                snprintf(start, sizeof start, "rollback %s %dm", names[deed.target],
                         (hour - deed.first_hour) * 60 + 30);
            } else {
                deed.target = 3 + BELOW(rollbacks);
                snprintf(start, sizeof start, "undo-rollback %d", deed.target - 2);
            }
            counts = order_rollback(stage, start, &deed) != 0;
            rollbacks += counts;
        }
        /* Even an order that got no number must leave the blocks as the model has them. */
        world.deeds[world.count] = deed;
        world.count += counts || deed.target >= 0;
        for (int x = 0; x < MODEL_BLOCKS; x++)
            if (stage_block(stage, vx_i3(x, 8, 0)) != model_block(&world, x))
                fail_msg("seed %d, turn %d: block %d is wrong", (int)seed, hour, x);
        world.count -= !counts && deed.target >= 0;
    }
    stage_close(stage);
}

TEST(each_block_is_what_the_edits_that_stand_make_it) {
    for (uint64_t seed = 1; seed <= MODEL_SEEDS; seed++)
        play_against_the_model(seed);
}

TEST(replace_keeps_orientations_unless_it_is_given_one) {
    test_stage *stage = stage_open(NULL);
    OPERATOR("setblock 0 8 0 planks 3", "", "");
    OPERATOR("setblock 1 8 0 planks 17", "", "");
    OPERATOR("replace 0 8 0 2 8 0 planks brick", "", "changed 2");
    const vx_block brick = stage_block_named(stage, "brick");
    assert_int_equal(stage_block(stage, vx_i3(0, 8, 0)), vx_block_make((uint16_t)brick, 3));
    assert_int_equal(stage_block(stage, vx_i3(1, 8, 0)), vx_block_make((uint16_t)brick, 17));
    OPERATOR("replace 0 8 0 0 8 0 brick brick 0", "", "changed 1");
    assert_block(0, "brick");
    OPERATOR("replace 0 8 0 2 8 0 brick air", "", "changed 2");
    assert_block(1, "air");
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
        cmocka_unit_test(two_rollbacks_restore_a_brick_in_either_order),
        cmocka_unit_test(what_a_rollback_restored_outlasts_the_edits_that_it_took_back),
        cmocka_unit_test(rollbacks_of_more_chunks_than_a_batch_run_one_after_another),
        cmocka_unit_test(each_block_is_what_the_edits_that_stand_make_it),
        cmocka_unit_test(replace_keeps_orientations_unless_it_is_given_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
