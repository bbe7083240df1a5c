/* HUD images and bars, particles, name tags and actions. */
#include "ui_fixture.h"

static test_stage *open_with(const char *source) {
    test_stage *stage = stage_open("scripts.budget_ms=5000", "world.max_actors=5000");
    ui_start(stage, source);
    return stage;
}

TEST(the_hud_has_the_latest_images_and_bars_until_their_mod_goes) {
    test_stage *stage = open_with("");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    test_guest *bob = ui_guest(stage, "Bob", "");
    ui_run(stage, bob,
           "for (const q of vx.players.all()) { q.hud('food', 'text'); q.hudImage('gone', "
           "'base:stone');"
           "for (let i = 0; i <= 50; i++) q.hudBar('food', i / 100, "
           "{anchor: 'bottom', colour: '#f80', label: 'Food', icon: 'base:stone'});"
           "q.hudImage('logo', 'typo', {scale: 2}); q.hudImage('gone', undefined); }",
           "undefined");
    assert_int_equal(bob->counts[VX_PACKET_HUD_GRAPHIC], 2);
    assert_false(ui_logged(stage, "base:stone"));
    stage_expect_log(stage, "shows the texture demo:typo, but there is no file textures/typo.png");
    size_t cursor = 0;
    vx_client_graphic bar, image;
    assert_true(vx_client_next_graphic(ann, &cursor, &bar) &&
                vx_client_next_graphic(ann, &cursor, &image));
    assert_true(bar.kind == VX_GRAPHIC_BAR && bar.fraction == 0.5f && bar.colour == 0xff8800 &&
                bar.anchor == VX_HUD_BOTTOM);
    assert_string_equal(bar.label, "Food");
    assert_string_equal(bar.texture, "base:stone");
    assert_true(image.kind == VX_GRAPHIC_IMAGE && image.scale == 2);
    assert_true(vx_client_find_hud(ann, "demo:food", &(vx_client_hud){0}));

    ui_run(stage, bob, "p.hudBar('food', NaN)", "finite");
    ui_run(stage, bob, "p.hudImage('a', 'x', {scale: 0})", "scale is 0");
    ui_run(stage, bob, "for (let i = 0; ; i++) p.hudBar('n' + i, 1)",
           "16 images and bars of one mod");
    OPERATOR("unload-mod demo", "", "");
    stage_until(stage, !vx_client_next_graphic(ann, &(size_t){0}, &bar));
    stage_close(stage);
}

TEST(particles_go_to_those_nearby_at_a_limited_rate) {
    test_stage *stage = open_with("");
    test_guest *ann = ui_guest(stage, "Ann", ""), *bob = ui_guest(stage, "Bob", "");
    stage_teleport(stage, "Bob", 70, 0, 0);
    ui_run(stage, ann,
           "vx.world.particles([1.5, 2, 0], {count: 20, colour: '#00f', velocity: [0, 3, 0], "
           "falls: true})",
           "undefined");
    const vx_particles_packet *sent = LATEST(ann, PARTICLES, particles);
    assert_true(sent->count == 20 && sent->colour == 0xff && sent->velocity.y == 3 && sent->falls);
    assert_true(vx_pos_metres((vx_pos){sent->chunk, sent->offset}, 0) == 1.5);
    assert_int_equal(bob->counts[VX_PACKET_PARTICLES], 0);

    size_t before = ann->bytes[VX_PACKET_PARTICLES];
    ui_run(stage, ann, "for (let i = 0; i < 5000; i++) vx.world.particles([10, 2, 0], {count: 1})",
           "");
    assert_in_range(ann->bytes[VX_PACKET_PARTICLES] - before, 200, VX_PARTICLE_BYTES_PER_SEND);
    assert_true(bob->counts[VX_PACKET_PARTICLES] > 0);

    ui_run(stage, ann, "vx.on('step', () => vx.world.particles([0, 2, 0], {count: 250}))", "");
    stage_run(stage, 20);
    before = ann->counts[VX_PACKET_PARTICLES];
    stage_run(stage, 2000 / VX_STEP_MS);
    assert_in_range((ann->counts[VX_PACKET_PARTICLES] - before) * 250, VX_PARTICLES_PER_SECOND,
                    2 * VX_PARTICLES_PER_SECOND + 250);
    ui_run(stage, ann, "vx.world.particles([0, 0, 0], {count: 256})", "use 0 to 255");
    ui_run(stage, ann, "vx.world.particles([0, 0, 0], {velocity: [0, Infinity, 0]})", "finite");
    stage_close(stage);
}

/* What the client would draw above the actor of that name. */
static bool shows(const vx_client *client, const char *name, const char *text) {
    vx_client_actor actor;
    vx_client_name_tag tag;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);)
        if (strcmp(actor.name, name) == 0)
            return strcmp(vx_client_get_name_tag(client, &actor, &tag) ? tag.text : "", text) == 0;
    return false;
}

TEST(a_name_tag_replaces_or_hides_a_name) {
    test_stage *stage = open_with("");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    test_guest *bob = ui_guest(stage, "Bob", "");
    ui_run(stage, bob, "globalThis.a = vx.level.spawn('base:trigger', [2, 0, 2], {name: 'pet'})",
           "");
    stage_until(stage, shows(ann, "Bob", "Bob") && shows(ann, "pet", ""));
    ui_run(stage, bob, "p.setNameTag(''); a.setNameTag('Rex\\n<b>', {colour: '#f00', range: 9})",
           "");
    stage_until(stage, shows(ann, "Bob", "") && shows(ann, "pet", "Rex\\x0a<b>"));
    stage_until(stage, bob->counts[VX_PACKET_NAME_TAG]);
    const vx_name_tag_packet *tag = LATEST(bob, NAME_TAG, name_tag);
    assert_true(tag->colour == 0xff0000 && tag->range == 9);
    ui_run(stage, bob,
           "p.setNameTag(undefined); a.setNameTag('Rex\\n<b>', {colour: '#f00', range: 9})", "");
    stage_until(stage, shows(ann, "Bob", "Bob"));
    stage_run(stage, 20);
    assert_int_equal(bob->counts[VX_PACKET_NAME_TAG], 1);

    stage_teleport(stage, "Bob", 100, 0, 0);
    stage_until(stage, bob->counts[VX_PACKET_NAME_TAG_GONE] == 1);
    stage_teleport(stage, "Bob", 0, 0, 0);
    stage_until(stage, bob->counts[VX_PACKET_NAME_TAG] == 2);
    OPERATOR("unload-mod demo", "", "");
    stage_until(stage, shows(ann, "pet", ""));
    stage_close(stage);
}

TEST(a_client_gets_a_limited_number_of_tags_and_none_of_a_spectator) {
    test_stage *stage = open_with("");
    test_guest *ann = ui_guest(stage, "Ann", ""), *bob = ui_guest(stage, "Bob", "");
    stage_actor(stage, "Bob")->hidden = true;
    ui_run(stage, bob, "p.setNameTag('ghost')", "undefined");
    stage_run(stage, 40);
    assert_int_equal(ann->counts[VX_PACKET_NAME_TAG], 0);
    ui_run(stage, ann,
           "globalThis.all = Array.from({length: 1100}, (_, i) => vx.level.spawn('base:speaker',"
           "[i % 30, 5, i / 30])); all.forEach(a => a.setNameTag('x'))",
           "undefined");
    stage_until(stage, ann->counts[VX_PACKET_NAME_TAG] == VX_MAX_NAME_TAGS);
    stage_run(stage, 20);
    assert_int_equal(ann->counts[VX_PACKET_NAME_TAG], VX_MAX_NAME_TAGS);
    ui_run(stage, bob, "all.forEach(a => a.destroy())", "undefined");
    stage_until(stage, ann->counts[VX_PACKET_NAME_TAG_GONE] == VX_MAX_NAME_TAGS);
    assert_int_equal(stage->server->ui->tags.all.count, 1);
    stage_close(stage);
}

TEST(the_nearest_tags_come_first_and_changing_ones_hold_up_no_other) {
    test_stage *stage = open_with("");
    vx_client *bob = stage_player(stage, "Bob", (vx_network_conditions){0});
    test_guest *ann = ui_guest(stage, "Ann", "");
    ui_run(stage, ann,
           "globalThis.all = Array.from({length: 1100}, (_, i) => vx.level.spawn('base:speaker',"
           "[10 + i % 20, 5, i / 60])); all.forEach(a => a.setNameTag('far')); globalThis.pet ="
           "name => { const a = vx.level.spawn('base:trigger', [2, 0, 2], {name});"
           "a.setNameTag(name); return a; }; globalThis.rex = pet('rex')",
           "");
    stage_until(stage, ann->counts[VX_PACKET_NAME_TAG] > VX_NAME_TAGS_PER_SCAN * 3);
    assert_true(shows(bob, "rex", "rex"));
    stage_until(stage, ann->counts[VX_PACKET_NAME_TAG] == VX_MAX_NAME_TAGS);

    /* The client library ends a connection on which it is given one too many. */
    ui_run(stage, ann, "pet('tom')", "");
    stage_until(stage, shows(bob, "tom", "tom"));
    stage_run(stage, 40);
    assert_int_equal(ann->counts[VX_PACKET_NAME_TAG_GONE], 1);

    ui_run(stage, ann,
           "vx.on('step', () => all.slice(0, 200).forEach(a => a.setNameTag(`${vx.game.tick}`)));"
           "rex.setNameTag('king')",
           "");
    stage_until(stage, shows(bob, "rex", "king"));
    stage_close(stage);
}

static const char *act(test_stage *stage, test_guest *guest, vx_act_packet packet) {
    packet.request = ++guest->requests;
    vx_write_act(guest_outbox(guest, VX_CHANNEL_MAIN), &packet);
    return ui_verdict(stage, guest)->reason;
}

TEST(actions_are_listed_performed_and_replaced_with_their_mod) {
    test_stage *stage =
        open_with("vx.registerAction('Map', {label: 'Map', key: 'M', run(p) { console.log('map', "
                  "p.name); }});"
                  "vx.registerAction('bad', {label: 'Bad', run() { throw new Error('oops'); }});");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    test_guest *bob = ui_guest(stage, "Bob", "");
    size_t cursor = 1;
    vx_client_action action;
    assert_true(vx_client_next_action(ann, &cursor, &action));
    assert_string_equal(action.id, "demo:map");
    assert_string_equal(action.key, "m");
    assert_int_equal(vx_client_act(ann, "demo:map", NULL), 0);
    stage_expect_log(stage, "map Ann");
    assert_int_equal(vx_client_act(ann, "demo:none", NULL), VX_ERR_NOT_FOUND);
    assert_string_equal(act(stage, bob, (vx_act_packet){.id = "demo:none"}),
                        "there is no such action");
    assert_string_equal(act(stage, bob, (vx_act_packet){.id = "demo:bad"}),
                        "the mod demo could not handle the action");
    ui_run(stage, bob, "vx.registerAction('late', {label: 'x', run() {}})",
           "only while the mod loads");

    static const char *const mistakes[][2] = {
        {"r('a', {label: 'x', key: 'ctrl+a', run() {}})", "use a to z"},
        {"r('a', {run() {}})", "label must be a string"},
        {"for (;;) r('a', {label: 'x', run() {}})", "registered already"},
        {"for (let i = 0; ; i++) r('a' + i, {label: 'x', run() {}})", "32 actions"},
        {"r('new', {label: 'x', run() {}})", NULL}};
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        char *source = vx_format("import {registerAction as r} from 'voxeld'; %s", mistakes[i][0]);
        stage_write_mod(stage, "demo", "main.js", source);
        free(source);
        OPERATOR("reload-mod demo", mistakes[i][1] ? "invalid" : "",
                 mistakes[i][1] ? mistakes[i][1] : "");
    }
    stage_until(stage, vx_client_next_action(ann, &(size_t){0}, &action) &&
                           strcmp(action.id, "demo:new") == 0);
    assert_string_equal(act(stage, bob, (vx_act_packet){.id = "demo:map"}),
                        "there is no such action");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hud_has_the_latest_images_and_bars_until_their_mod_goes),
        cmocka_unit_test(particles_go_to_those_nearby_at_a_limited_rate),
        cmocka_unit_test(a_name_tag_replaces_or_hides_a_name),
        cmocka_unit_test(a_client_gets_a_limited_number_of_tags_and_none_of_a_spectator),
        cmocka_unit_test(the_nearest_tags_come_first_and_changing_ones_hold_up_no_other),
        cmocka_unit_test(actions_are_listed_performed_and_replaced_with_their_mod),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
