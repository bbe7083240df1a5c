#include "caller.h"
#include "server/game/game.h"

static void write_purse(test_stage *stage, const char *gold, const char *title) {
    char *text = vx_format(
        "import * as vx from 'voxeld';"
        "vx.registerScript('purse', class extends vx.Script { static properties = {"
        "  gold: {type: 'number', default: 5, saved: false, replicated: %s},"
        "  title: {type: 'string', default: 'new', replicated: %s}}; });"
        "vx.registerScript('traitor', class extends vx.Script { static properties = {"
        "  target: {type: 'string', default: 'Bob', replicated: 'owner'}}; });"
        "vx.on('join', ({player}) => { if (player.name == 'Ann') player.attach('purse'); });"
        "const ann = () => vx.players.find('Ann');"
        "vx.registerCommand('earn', {run() { ann().component('purse').gold++; }});"
        "vx.registerCommand('turn', {run() { ann().attach('traitor'); }});"
        "vx.registerCommand('repent', {run() { ann().detach('traitor'); }});"
        "vx.registerCommand('pet', {run() {"
        "  vx.level.spawn('base:trigger', ann().position).attach('purse'); }});",
        gold, title);
    stage_write_mod(stage, "demo", "main.js", text);
    free(text);
}

static unsigned golds, titles;

static void count_purse(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind != VX_PACKET_PROPERTY)
        return;
    assert_string_not_equal(packet->property.component, "demo:traitor");
    golds += strcmp(packet->property.name, "gold") == 0;
    titles += strcmp(packet->property.name, "title") == 0;
}

static bool has(const vx_client *client, vx_actor_id id, const char *name, const char *json) {
    const char *value = vx_client_property(client, id, name);
    return json ? value && strcmp(value, json) == 0 : !value;
}

TEST(only_the_owner_hears_of_such_a_property_or_that_it_exists) {
    test_stage *stage = stage_open("scripts.budget_ms=10000");
    write_purse(stage, "'owner'", "true");
    stage_restart(stage);
    const vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    const vx_actor_id id = stage_actor(stage, "Ann")->id;
    stage_until(stage, has(ann, id, "demo:purse.gold", "5.0"));
    test_guest *bob = guest_connect(stage, NULL);
    bob->on_packet = count_purse;
    stage_until(stage, bob->link);
    vx_write_login(guest_outbox(bob, VX_CHANNEL_MAIN), &(vx_login_packet){.name = "Bob"});
    stage_until(stage, titles == 1);
    OPERATOR("pet", "", "");
    stage_until(stage, titles == 2);
    stage_run(stage, 40);

    const unsigned heard = bob->counts[VX_PACKET_PROPERTY];
    OPERATOR("earn", "", "");
    stage_until(stage, has(ann, id, "demo:purse.gold", "6.0"));
    OPERATOR("turn", "", "");
    stage_until(stage, has(ann, id, "demo:traitor.target", "\"Bob\""));
    stage_run(stage, 40);
    OPERATOR("repent", "", "");
    stage_until(stage, has(ann, id, "demo:traitor.target", NULL));
    stage_run(stage, 40);
    assert_true(has(ann, id, "demo:purse.gold", "6.0") &&
                has(ann, id, "demo:purse.title", "\"new\""));
    assert_int_equal(bob->counts[VX_PACKET_PROPERTY], heard);

    OPERATOR("reload-mod demo", "", "");
    stage_run(stage, 40);
    assert_true(has(ann, id, "demo:purse.gold", "6.0"));
    assert_int_equal(golds, 0);
    stage_close(stage);
}

TEST(a_reload_can_change_who_is_told) {
    test_stage *stage = stage_open("scripts.budget_ms=10000");
    write_purse(stage, "true", "'owner'");
    stage_restart(stage);
    const vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    const vx_client *bob = stage_player(stage, "Bob", (vx_network_conditions){0});
    const vx_actor_id id = stage_actor(stage, "Ann")->id;
    stage_until(stage, has(bob, id, "demo:purse.gold", "5.0"));
    assert_true(has(bob, id, "demo:purse.title", NULL));

    write_purse(stage, "'owner'", "true");
    OPERATOR("reload-mod demo", "", "");
    OPERATOR("earn", "", "");
    stage_until(stage, has(bob, id, "demo:purse.title", "\"new\""));
    stage_until(stage, has(ann, id, "demo:purse.gold", "6.0"));
    stage_run(stage, 40);
    assert_true(has(bob, id, "demo:purse.gold", NULL));

    write_purse(stage, "'Owner'", "true");
    OPERATOR("reload-mod demo", "invalid", "replicated must be true, false or \"owner\"");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_owner_hears_of_such_a_property_or_that_it_exists),
        cmocka_unit_test(a_reload_can_change_who_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
