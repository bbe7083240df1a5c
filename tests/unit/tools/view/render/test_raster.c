#include "core/file.h"
#include "core/random.h"
#include "support/test.h"
#include "view/render/backdrop.h"
#include "view/render/shading.h"
#include "view/render/speck.h"

enum {
    WIDTH = 61,
    HEIGHT = 40,
    RED = 0xff0000,
    GREEN = 0x00ff00,
    BLUE = 0x0000ff,
    WHITE = 0xffffff
};
#define SOLID 0xff000000u

static vx_raster raster;
static vx_canvas canvas;

static void begin(vx_vec3 forward, vx_vec3 up) {
    vx_canvas_resize(&canvas, WIDTH, HEIGHT);
    vx_raster_begin(&raster, &canvas, forward, up, 90);
}

static void begin_along_minus_z(void) {
    begin(vx_v3(0, 0, -1), vx_v3(0, 1, 0));
}

/* One side of a box, at full brightness, with a texture of 2 x 2. */
static void draw(vx_vec3 min, vx_vec3 max, vx_side side, const uint32_t texels[4]) {
    vx_texture *texture = vx_texture_create(&(vx_canvas){2, 2, (uint32_t *)texels});
    vx_quad quad = {.light = {1, 1, 1, 1},
                    .tint = {1, 1, 1},
                    .u = {0, 1},
                    .v = {0, 1},
                    .span = max.x - min.x,
                    .texture = texture,
                    .cut_out = true,
                    .glows = true};
    for (int i = 0; i < 4; i++) {
        const unsigned far = vx_side_corner(side, i);
        quad.corners[i] =
            vx_raster_to_eye(&raster, vx_v3((far & 1 ? max : min).x, (far & 2 ? max : min).y,
                                            (far & 4 ? max : min).z));
    }
    vx_raster_quad(&raster, &quad);
    vx_texture_destroy(texture);
}

static void draw_wall(float half_side, float distance, const uint32_t texels[4]) {
    draw(vx_v3(-half_side, -half_side, -distance), vx_v3(half_side, half_side, -distance),
         VX_SIDE_POS_Z, texels);
}

static void finish(void) {
    vx_backdrop_finish(&(vx_backdrop){.up.y = 1, .range = 1000}, &raster, &canvas);
}

static uint32_t pixel(int x, int y) {
    finish();
    return canvas.pixels[y * WIDTH + x] & WHITE;
}

static const uint32_t quarters[] = {SOLID | RED, SOLID | GREEN, SOLID | BLUE, SOLID | WHITE};
static const uint32_t white[] = {~0u, ~0u, ~0u, ~0u};

TEST(a_texture_is_upright_and_has_no_back) {
    begin_along_minus_z();
    draw(vx_v3(-1, -1, -1), vx_v3(1, 1, -1), VX_SIDE_NEG_Z, white);
    draw_wall(1, 2, quarters);
    assert_int_equal(pixel(25, 15), RED);
    assert_int_equal(pixel(35, 15), GREEN);
    assert_int_equal(pixel(25, 25), BLUE);
    assert_int_equal(pixel(15, 15), 0);
}

TEST(the_nearest_texel_that_is_no_hole_shows) {
    begin_along_minus_z();
    draw_wall(1, 2, (uint32_t[]){RED, SOLID | GREEN, SOLID, SOLID});
    draw_wall(4, 3, white);
    assert_int_equal(pixel(25, 15), WHITE);
    assert_int_equal(pixel(35, 15), GREEN);
}

TEST(a_floor_that_passes_behind_the_eye_keeps_its_perspective) {
    begin_along_minus_z();
    draw(vx_v3(-6, -1, -10), vx_v3(6, -1, 2), VX_SIDE_POS_Y, quarters);
    /* Its middle is 4 m ahead and 1 m down: 5 pixels under the horizon. */
    assert_int_equal(pixel(28, 21), 0);
    assert_int_equal(pixel(28, 24), RED);
    assert_int_equal(pixel(28, 25), BLUE);
    assert_int_equal(pixel(WIDTH - 1, HEIGHT - 1), WHITE);
}

TEST(a_distant_texture_blends_to_its_mean) {
    begin_along_minus_z();
    draw(vx_v3(-0.3f, 0.2f, -20), vx_v3(0.3f, 0.8f, -20), VX_SIDE_POS_Z, quarters);
    assert_int_equal(pixel(30, 19), 0x7f7f7f);
}

TEST(a_tiled_floor_has_no_crack_from_any_angle) {
    vx_random random = {7};
    for (int round = 0; round < 30; round++) {
        const float turn = vx_random_between(&random, 0, 7),
                    height = vx_random_between(&random, -4, -0.1f);
        begin(vx_v3(0.1f * sinf(turn), -1, 0.1f * cosf(turn)),
              vx_v3(cosf(turn * 3), 0, sinf(turn * 3)));
        for (int z = -12; z < 12; z++)
            for (int x = -12; x < 12; x++)
                draw(vx_v3((float)x, height, (float)z), vx_v3((float)x + 1, height, (float)z + 1),
                     VX_SIDE_POS_Y, white);
        finish();
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            assert_int_equal(canvas.pixels[i], SOLID | WHITE);
    }
}

TEST(plain_tiles_leave_no_crack_and_keep_to_their_outline) {
    vx_random random = {7};
    for (int round = 0; round < 30; round++) {
        const float turn = vx_random_between(&random, 0, 7);
        begin(vx_v3(0, -1, 0), vx_v3(cosf(turn), 0, sinf(turn)));
        for (int tile = 0; tile < 64; tile++) {
            const vx_ivec3 at = vx_i3(tile % 8 - 4, -8, tile / 8 - 4);
            vx_corners corners;
            for (int i = 0; i < 4; i++) {
                const int far = (int)vx_side_corner(VX_SIDE_POS_Y, i);
                const vx_vec3 point = vx_raster_to_eye(
                    &raster, vx_i3_to_v3(vx_i3_add(at, vx_i3(far & 1, 0, far >> 2))));
                corners.x[i] = point.x;
                corners.y[i] = point.y;
                corners.z[i] = point.z;
            }
            vx_speck speck = {0};
            if (vx_speck_find(&raster, &corners, &speck))
                vx_speck_fill(&raster, &speck, WHITE);
        }
        finish();
        int covered = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int x = i % WIDTH - WIDTH / 2, y = i / WIDTH - HEIGHT / 2;
            covered += canvas.pixels[i] != SOLID;
            assert_true(x * x + y * y > 9 * 9 || canvas.pixels[i] != SOLID);
        }
        assert_in_range(covered, 380, 420); /* a square of 20 pixels */
    }
}

TEST(things_fade_into_the_sky_and_hide_its_stars) {
    static vx_star stars[VX_STARS];
    for (int i = 0; i < VX_STARS; i++)
        stars[i] = (vx_star){.way = vx_v3(i % 2 ? -0.5f : 0, 0.01f, -1), .colour = WHITE};
    vx_backdrop backdrop = {
        {.zenith = BLUE, .horizon = GREEN, .stars = 1}, .up.y = 1, .stars = stars};
    const uint32_t *middle = NULL;
    for (int range = 20; range >= 10; range -= 10) {
        begin_along_minus_z();
        draw_wall(2, 10, (uint32_t[]){SOLID | RED, SOLID | RED, SOLID | RED, SOLID | RED});
        backdrop.range = (float)range;
        vx_backdrop_finish(&backdrop, &raster, &canvas);
        middle = &canvas.pixels[(HEIGHT / 2 - 1) * WIDTH + WIDTH / 2];
        assert_int_equal(*middle & 0xf0f0f0, range == 20 ? 0xf00000 : 0x00f000);
    }
    assert_int_equal(middle[-10] & 0xf0f0f0, 0xf0f0f0);
    assert_true((canvas.pixels[WIDTH / 2] & BLUE) > 200);
}

TEST(a_wall_hides_boxes_points_and_lines) {
    begin_along_minus_z();
    draw_wall(2, 4, white);
    assert_false(vx_raster_may_show(&raster, vx_v3(-1, -1, -12), vx_v3(0, 1, -10)));
    assert_false(vx_raster_may_show(&raster, vx_v3(-1, -1, 1), vx_v3(1, 1, 2)));
    assert_true(vx_raster_may_show(&raster, vx_v3(-1, -1, -12), vx_v3(9, 1, -10)));
    assert_true(vx_raster_may_show(&raster, vx_v3(-9, -9, -9), vx_v3(9, 9, 9)));
    int x, y;
    assert_false(vx_raster_project(&raster, vx_v3(0, 0, 5), &x, &y));
    assert_true(vx_raster_project(&raster, vx_v3(0, 0, 3), &x, &y));
    assert_true(x == WIDTH / 2 && y == HEIGHT / 2);
    finish();
    vx_raster_line(&raster, &canvas, vx_v3(-500, 0, 5), vx_v3(500, 0, 5), RED);
    for (x = 0; x < WIDTH; x++)
        if (abs(x - WIDTH / 2) != 10)
            assert_int_equal(canvas.pixels[y * WIDTH + x] & WHITE,
                             abs(x - WIDTH / 2) < 10 ? WHITE : RED);
}

TEST(a_png_reads_back_and_a_bad_one_is_refused) {
    begin_along_minus_z();
    draw_wall(1, 2, quarters);
    finish();
    char *path = vx_format("%s/picture.png", test_scratch_dir());
    vx_file file;
    vx_canvas read = {0};
    assert_ok(vx_canvas_write_png(&canvas, path));
    assert_ok(vx_file_read(path, 1 << 20, &file));
    assert_ok(vx_canvas_decode_png(vx_file_bytes(&file), WIDTH, &read));
    assert_memory_equal(read.pixels, canvas.pixels, sizeof(uint32_t) * WIDTH * HEIGHT);
    assert_fails(vx_canvas_decode_png(vx_file_bytes(&file), WIDTH - 1, &read), VX_ERR_LIMIT,
                 "61 x 40");
    for (size_t size = 0; size < file.size / 2; size++)
        assert_fails(vx_canvas_decode_png((vx_bytes){file.data, size}, WIDTH, &read),
                     VX_ERR_INVALID, "bad PNG");
    assert_null(read.pixels);
    vx_file_free(&file);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_texture_is_upright_and_has_no_back),
        cmocka_unit_test(the_nearest_texel_that_is_no_hole_shows),
        cmocka_unit_test(a_floor_that_passes_behind_the_eye_keeps_its_perspective),
        cmocka_unit_test(a_distant_texture_blends_to_its_mean),
        cmocka_unit_test(a_tiled_floor_has_no_crack_from_any_angle),
        cmocka_unit_test(plain_tiles_leave_no_crack_and_keep_to_their_outline),
        cmocka_unit_test(things_fade_into_the_sky_and_hide_its_stars),
        cmocka_unit_test(a_wall_hides_boxes_points_and_lines),
        cmocka_unit_test(a_png_reads_back_and_a_bad_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
