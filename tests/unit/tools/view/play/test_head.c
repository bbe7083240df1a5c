#include "support/test.h"
#include "view/hand.h"

#define FRAME 0.01f

static vx_client_player standing(void) {
    return (vx_client_player){
        .eye = {1e9, 2, 0}, .field = {0, -20, 0}, .up = {0, 1, 0}, .grounded = true};
}

static vx_head head_of(const vx_client_player *body) {
    vx_head head = {0};
    vx_head_follow(&head, body, 0, 0);
    return head;
}

static float gap(vx_vec3 a, vx_vec3 b) {
    return vx_v3_length(vx_v3_sub(a, b));
}

TEST(up_follows_any_field_without_a_jump) {
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_client_player body = standing();
        vx_head head = head_of(&body);
        vx_vec3 up = vx_i3_to_v3(vx_side_normal(side));
        memcpy(body.field, vx_v3_scale(up, -20).v, sizeof body.field);
        for (int frame = 0; frame < 300; frame++) {
            vx_head before = head;
            vx_head_follow(&head, &body, 0, FRAME);
            assert_true(gap(before.up, head.up) < 0.05f);
            assert_true(gap(before.heading, head.heading) < 0.05f);
        }
        assert_true(gap(head.up, up) < 0.01f);
    }
}

TEST(the_eye_moves_evenly_between_steps) {
    vx_client_player body = standing();
    body.velocity[0] = 4;
    vx_head head = {0};
    vx_head_follow(&head, &body, VX_STEP_SECONDS, 0);
    for (int ms = 10; ms < 500; ms += 10) {
        vx_pos before = head.eye;
        body.step = (uint64_t)(ms / VX_STEP_MS);
        body.eye[0] = 1e9 + 0.064 * (double)body.step;
        vx_head_follow(&head, &body, (float)(VX_STEP_MS - ms % VX_STEP_MS) / 1000, FRAME);
        assert_true(gap(vx_pos_delta(before, head.eye), vx_v3(0.04f, 0, 0)) < 0.001f);
    }
}

TEST(a_stair_is_smoothed_and_a_teleport_is_not) {
    vx_client_player body = standing();
    vx_head head = head_of(&body);
    body.eye[1] = 3;
    vx_head_follow(&head, &body, 0, FRAME);
    assert_true(vx_pos_metres(head.eye, 1) < 2.2);
    vx_head_follow(&head, &body, 0, 1);
    assert_true(vx_pos_metres(head.eye, 1) > 2.99);
    body.eye[1] = 50;
    vx_head_follow(&head, &body, 0, FRAME);
    assert_true(vx_pos_metres(head.eye, 1) == 50);
}

TEST(a_walker_stays_level_and_a_drifter_goes_where_it_looks) {
    vx_client_player body = standing();
    vx_head head = head_of(&body);
    vx_head_turn(&head, 0, (float)M_PI);
    assert_true(gap(vx_head_move(&head, 1, 0, 1), vx_v3(0, 0, 1)) < 0.001f);

    body.grounded = false;
    body.field[1] = 0;
    head = head_of(&body);
    vx_head_turn(&head, 0, (float)M_PI);
    assert_true(gap(vx_head_move(&head, 1, 0, 0), vx_v3(0, 0, -1)) < 0.001f);
    assert_true(gap(vx_head_move(&head, 0, 0, 1), vx_v3(0, -1, 0)) < 0.001f);
}

TEST(every_orientation_can_be_had_by_standing_and_facing) {
    for (unsigned orientation = 0; orientation < VX_ORIENTATIONS; orientation++) {
        vx_vec3 top = vx_i3_to_v3(vx_orientation_apply(orientation, vx_i3(0, 1, 0)));
        vx_vec3 away = vx_i3_to_v3(vx_orientation_apply(orientation, vx_i3(0, 0, 1)));
        vx_vec3 slant = vx_v3(0.2f, -0.1f, 0.3f);
        assert_int_equal(vx_orientation_facing(vx_v3_add(top, slant), vx_v3_add(away, slant)),
                         orientation);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(up_follows_any_field_without_a_jump),
        cmocka_unit_test(the_eye_moves_evenly_between_steps),
        cmocka_unit_test(a_stair_is_smoothed_and_a_teleport_is_not),
        cmocka_unit_test(a_walker_stays_level_and_a_drifter_goes_where_it_looks),
        cmocka_unit_test(every_orientation_can_be_had_by_standing_and_facing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
