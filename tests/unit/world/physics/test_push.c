#include "arena.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static vx_actor *dummy(const arena *a, vx_vec3 at, const char *weight) {
    vx_actor *actor = arena_walker(a, at);
    assert_ok(arena_set(a, actor, VX_CONTROLLER, "ai", "false"));
    assert_ok(arena_set(a, actor, VX_BODY, "weight", weight));
    return actor;
}

TEST(the_lighter_body_gives_way_more) {
    static const struct {
        const char *left, *right;
        float left_moves, right_moves;
    } cases[] = {
        {"50", "50", 0.035f, 0.035f},
        {"40", "60", 0.042f, 0.028f},
        {"34", "70", 0.06f, 0},
        {"0", "70", 0, 0},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        arena *a = arena_flat(origin, 4);
        /* They overlap by 5 cm, across the borders of cells and chunks. */
        vx_actor *left = dummy(a, vx_v3(-0.275f, 0, 0), cases[i].left);
        vx_actor *right = dummy(a, vx_v3(0.275f, 0, 0), cases[i].right);
        arena_run(a, SECOND);
        assert_near(arena_place(a, left).x, -0.275f - cases[i].left_moves, 0.001f);
        assert_near(arena_place(a, right).x, 0.275f + cases[i].right_moves, 0.001f);
        arena_close(a);
    }
}

TEST(players_push_each_other_and_creatures_but_creatures_leave_them_be) {
    arena *a = arena_flat(origin, 8);
    vx_actor *player = arena_player(a, vx_v3(1, 0, 1));
    vx_actor *creature = dummy(a, vx_v3(1, 0, 1), "25");
    arena_run(a, SECOND);
    assert_vector_near(arena_place(a, player), vx_v3(1, 0, 1), 0);
    assert_true(distance_between(player, creature) >= 0.59f);
    vx_actor *other = arena_player(a, vx_v3(1, 0, 1));
    arena_run(a, SECOND);
    assert_true(distance_between(player, other) >= 0.59f);
    arena_close(a);
}

TEST(floaters_are_pushed_up_and_down_too) {
    arena *a = arena_void(origin);
    vx_actor *low = arena_floater(a, vx_v3(0, 0, 0)),
             *high = arena_floater(a, vx_v3(0.1f, 0.5f, 0));
    arena_run(a, SECOND / 2);
    assert_near(arena_place(a, high).y - arena_place(a, low).y, 0.92f, 0.03f);
    arena_close(a);
}

TEST(nobody_is_pushed_into_a_wall) {
    arena *a = arena_flat(origin, 4);
    scene_fill(&a->scene, vx_i3(-1, 0, -1), vx_i3(1, 1, 1), a->scene.stone);
    scene_fill(&a->scene, vx_i3(0, 0, 0), vx_i3(0, 1, 0), VX_AIR);
    for (int i = 0; i < 30; i++)
        dummy(a, vx_v3(0.5f, 0, 0.5f), "25");
    arena_run(a, 2 * SECOND);
    VX_EACH (actor, &a->level->actors)
        assert_vector_near(arena_place(a, *actor), vx_v3(0.5f, 0, 0.5f), 0.3f);
    arena_close(a);
}

TEST(five_hundred_in_one_spot_spread_out) {
    arena *a = arena_flat(origin, 30);
    for (int i = 0; i < 500; i++)
        dummy(a, vx_v3(1, 0, 1), "25");
    arena_run(a, 18 * SECOND);
    float closest = INFINITY;
    VX_EACH (one, &a->level->actors)
        for (vx_actor **other = a->level->actors.items; other < one; other++)
            closest = VX_MIN(closest, distance_between(*one, *other));
    assert_near(closest, 0.6f, 0.1f);
    arena_close(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lighter_body_gives_way_more),
        cmocka_unit_test(players_push_each_other_and_creatures_but_creatures_leave_them_be),
        cmocka_unit_test(floaters_are_pushed_up_and_down_too),
        cmocka_unit_test(nobody_is_pushed_into_a_wall),
        cmocka_unit_test(five_hundred_in_one_spot_spread_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
