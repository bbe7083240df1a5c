/* Damage from every source, projectiles, attacks and errands, as a mod sees them. */
#include "evaluator.h"

#include "server/game/hits.h"

static vx_client *start(test_stage *stage, uint32_t delay_ms) {
    evaluator_start(stage);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = delay_ms});
    stage_teleport(stage, "Ann", 0.5, 0, 0.5);
    stage_run(stage, 60);
    RUN("var ann = who('Ann'), health = a => a.component('health').health;"
        "var dummy = at => spawn(at, {body: {}, health: {}});"
        "var shoot = (from, velocity, settings, owner) => {"
        "const p = vx.level.shoot('thing', from, velocity, owner);"
        "Object.assign(p.component('projectile'), settings); return p; };"
        "var quiet = vx.on('damage', e => heard.push(`${e.cause} ${+e.damage.toFixed(1)}"
        " ${e.attacker?.name}`)), news = () => heard.splice(0).join('; ')");
    return ann;
}

static vx_err hit(test_stage *stage, const char *variable) {
    vx_game *game = stage->server->worlds->main;
    return vx_avatar_hit(game, stage_avatar(stage, "Ann"),
                         strtoull(evaluate(stage, variable), NULL, 10), vx_game_tick(game));
}

TEST(every_source_raises_damage_which_may_be_changed_or_vetoed) {
    test_stage *stage = stage_open("players.hit_damage=2");
    start(stage, 0);
    RUN("var d = dummy([3, 0, 0]); d.name = 'd'; var veto = false;"
        "vx.on('hit', e => { heard.push('old hit'); e.damage += 1; });"
        "vx.on('damage', e => { if (veto) e.veto('it is armoured'); e.damage /= 2; })");
    assert_ok(hit(stage, "d.id"));
    EXPECT("news() + ' ' + health(d)", "old hit; hit 3 Ann 18.5");
    EXPECT("d.hurt(2); d.hurt(2, ann, 'fire'); d.hurt(0); news() + ' ' + health(d)",
           "script 2 undefined; fire 2 Ann 16.5");
    OPERATOR("hurt Ann 4", "", "Ann has 18 health");
    EXPECT("news()", "command 4 undefined");
    RUN("var t = spawn([3, 1, 0], {trigger: {damage: 10}}); t.name = 't'");
    UNTIL("heard.length > 0");
    EXPECT("t.destroy(); news()", "trigger 5.1 t");

    RUN("veto = true; var before = health(d)");
    assert_fails(hit(stage, "d.id"), VX_ERR_REFUSED, "it is armoured");
    OPERATOR("hurt Ann 4", "refused", "it is armoured");
    OPERATOR("hurt Ann -4", "usage", "");
    EXPECT_TRUE("d.hurt(100); health(d) == before && health(ann) == 18");
    RUN("veto = false; vx.on('death', e => heard.push(`death ${e.attacker.name}`));"
        "news(); d.hurt(1e9, ann)");
    UNTIL("!d.alive");
    EXPECT("news()", "script 1000000 Ann; death Ann");
    stage_close(stage);
}

TEST(handlers_that_deal_more_damage_or_remove_things_do_no_harm) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    RUN("quiet(); var n = 0, times = 1, d = spawn([3, 0, 0], {health: {max_health: 1e6}});"
        "var off = vx.on('damage', e => { n++; for (let i = 0; i < times; i++) d.hurt(1); })");
    EXPECT("d.hurt(1); [n, 1e6 - health(d)]", "4,4");
    stage_expect_log(stage, "keep dealing more");
    EXPECT_TRUE("n = 0; times = 12; d.hurt(1); n > 50 && n <= 1025");
    EXPECT("n = times = 0; d.hurt(1); n", "1");

    RUN("off(); off = vx.on('damage', e => { e.damage = NaN; })");
    EXPECT("var before = health(d); d.hurt(3); before - health(d)", "3");
    RUN("off(); vx.on('damage', e => { e.actor.detach('health'); e.actor.destroy(); })");
    EXPECT("d.hurt(3); d.alive", "false");
    RUN("d = dummy([3, 0, 0])");
    char *line = vx_format("hurt %s 1", evaluate(stage, "d.id"));
    OPERATOR(line, "", "");
    free(line);
    stage_close(stage);
}

TEST(a_fall_hurts_only_when_a_mod_says_so_and_however_the_inputs_are_timed) {
    test_stage *stage = stage_open(NULL);
    vx_client *ann = start(stage, 0);
    RUN("var d = dummy([5, 10, 0]); ann.teleport([0, 10, 0])");
    stage_run(stage, 90);
    EXPECT("news()", "");
    RUN("for (const a of [d, ann]) a.component('health').fall_damage = 0.5;"
        "d.teleport([5, 4, 0]); ann.teleport([0, 4, 0])");
    stage_run(stage, 90);
    EXPECT("news()", "");
    RUN("d.teleport([5, 10, 0])");
    stage_run(stage, 90);
    EXPECT("news()", "fall 3.4 undefined");

    /* Two steps are taken at once, so the jump may follow the landing within a tick. */
    vx_client_steer(ann, &(vx_controls){.jump = true});
    for (int round = 0; round < 2; round++) {
        stage_run(stage, 20 + round);
        RUN("ann.teleport([0, 10, 0])");
        stage_run(stage, 100);
        EXPECT("news()", "fall 3.4 undefined");
    }
    stage_close(stage);
}

TEST(projectiles_follow_the_field_and_end) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    RUN("var impacts = []; vx.on('impact', e => impacts.push(e));"
        "var p = shoot([0.5, 10, 5.5], [10, 0, 0])");
    UNTIL("!p.alive");
    EXPECT("var [{at, block, normal, target}] = impacts.splice(0);"
           "[Math.round(at.x), at.y > 0 && at.y < 0.02, block.y, normal.y, target]",
           "10,true,-1,1,");

    RUN("p = shoot([0, 9, 0], [0, 0, 0], {field_strength: 0, seconds: 0.5});"
        "var far = shoot([0, 9, 0], [60, 0, 0], {field_strength: 0}),"
        "lost = shoot([9999, 9, 0], [1, 0, 0]), inside = shoot([0.5, -0.5, 0.5], [1, 0, 0]),"
        "walker = vx.level.shoot('base:walker', [0, 10, 9], [0, 0, 0])");
    stage_run(stage, 25);
    EXPECT("[p.alive, lost.alive, inside.alive, impacts.length]", "true,false,false,1");
    EXPECT_TRUE("Math.abs(walker.velocity.y + 8) < 0.7"); /* its body adds no steps of its own */
    stage_run(stage, 100);
    EXPECT("[p.alive, far.alive, walker.alive, impacts.length]", "false,false,false,2");

    EXPECT("ann.attach('projectile'); ann.alive", "true");
    stage_run(stage, 3);
    EXPECT("ann.component('projectile')", "undefined");
    assert_contains(evaluate(stage, "shoot([0, 0, 0], [0, 61, 0])"), "over 60 m/s");
    assert_contains(evaluate(stage, "vx.level.shoot('base:player', [0, 0, 0], [0, 0, 0])"),
                    "joins");
    stage_close(stage);
}

TEST(nothing_is_too_thin_or_too_fast_to_be_hit) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    RUN("var thin = spawn([20, 5, 4], {body: {width: 0.0625, floats: true},"
        "health: {max_health: 100}});"
        "for (let i = 0; i < 50; i++)"
        "shoot([i / 50, 6, 4], [60, 0, 0], {field_strength: 0, radius: 0, damage: 1})");
    stage_run(stage, 30);
    EXPECT("news(); health(thin)", "50");

    /* The actor is the fast one. */
    RUN("thin.component('body').walk_speed = 60; thin.steer([-1, 0, 0]);"
        "for (let i = 0; i < 10; i++)"
        "shoot([i / 10, 6, 4], [0, 0, 0], {field_strength: 0, radius: 0, damage: 1})");
    stage_run(stage, 30);
    EXPECT("news(); health(thin)", "40");

    stage_fill(stage, vx_i3(10, 0, -9), vx_i3(10, 3, -7), "base:stone");
    RUN("var behind = dummy([11.3, 0, -8]), walls = 0; vx.on('impact', e => walls += !e.target);"
        "for (let i = 0; i < 50; i++)"
        "shoot([i / 50, 1, -8], [60, 0, 0], {field_strength: 0, radius: 2, damage: 1})");
    stage_run(stage, 30);
    EXPECT("[walls, health(behind)]", "50,20");
    stage_close(stage);
}

TEST(a_projectile_spares_its_owner_obeys_pvp_and_can_be_kept) {
    for (int pvp = 0; pvp < 2; pvp++) {
        test_stage *stage = stage_open(pvp ? "players.pvp=true" : "players.pvp=false");
        start(stage, 0);
        const vx_client *bob = stage_player(stage, "Bob", (vx_network_conditions){.delay_ms = 100});
        stage_run(stage, 60);
        RUN("var bob = who('Bob'); bob.teleport([6.5, 0, 0.5]);"
            "vx.on('impact', e => { heard.push(`${e.target.name} ${e.block}`);"
            "e.projectile.ride(e.target, [0, 1, 0]); })");
        stage_run(stage, 30);
        RUN("var p = shoot(ann.eye, [40, 0, 0], {damage: 5, knock_back: 6, seconds: 2}, ann)");
        stage_run(stage, 90);
        EXPECT("news()", pvp ? "projectile 5 Ann; Bob undefined" : "Bob undefined");
        EXPECT("[health(bob), bob.position.x > 8, p.carrier() == bob]",
               pvp ? "15,true,true" : "20,false,true");
        UNTIL("!p.alive");
        assert_int_equal(vx_client_get_stats(bob).corrections, 0);
        stage_close(stage);
    }
}

TEST(leaving_does_not_get_a_projectile_round_pvp) {
    test_stage *stage = stage_open("players.pvp=false");
    start(stage, 0);
    stage_player(stage, "Bob", (vx_network_conditions){0});
    RUN("var bob = who('Bob'); bob.teleport([6.5, 0, 0.5]);"
        "vx.on('impact', e => heard.push(`${e.target.name} ${bob.alive}`));"
        "shoot([6.5, 1, 0.5], [-6, 0, 0], {damage: 5, field_strength: 0}, bob); bob.kick('bye')");
    UNTIL("heard.length > 0");
    EXPECT("[news(), health(ann)]", "Ann false,20");
    stage_close(stage);
}

TEST(an_attacker_closes_in_and_its_knock_back_is_predicted) {
    for (uint32_t delay_ms = 0; delay_ms <= 200; delay_ms += 200) {
        test_stage *stage = stage_open(NULL);
        const vx_client *ann = start(stage, delay_ms);
        RUN("var wolf = spawn([12, 0, 0], {controller: {attack_damage: 3, attack_seconds: 1.5,"
            "pathfinding: true}}, 'base:walker'); wolf.name = 'wolf'; var ticks = [];"
            "vx.on('damage', () => ticks.push(vx.game.tick)); spawn([0, 0, 9], {}, 'base:walker')");
        UNTIL("heard.length == 3");
        EXPECT("news()", "attack 3 wolf; attack 3 wolf; attack 3 wolf");
        EXPECT_TRUE("ticks[1] - ticks[0] >= 94 && ticks[2] - ticks[1] >= 94");
        stage_run(stage, 70);
        EXPECT_TRUE("health(ann) == 11 && ann.position.x < -2");
        assert_int_equal(vx_client_get_stats(ann).corrections, 0);
        stage_close(stage);
    }
}

TEST(no_attack_passes_through_glass) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    stage_fill(stage, vx_i3(-1, 0, -1), vx_i3(1, 2, 1), "base:glass");
    stage_fill(stage, vx_i3(0, 0, 0), vx_i3(0, 1, 0), "base:air");
    RUN("var wolf = spawn([5, 0, 0], {controller: {attack_damage: 3, attack_range: 4}},"
        "'base:walker')");
    UNTIL("wolf.component('controller').state == 'chase' && wolf.distanceTo(ann) < 3");
    stage_run(stage, 100);
    EXPECT("news()", "");
    stage_fill(stage, vx_i3(-1, 0, -1), vx_i3(1, 2, 1), "base:air");
    UNTIL("heard.length > 0");
    stage_close(stage);
}

TEST(go_to_always_ends_and_says_how) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    stage_fill(stage, vx_i3(5, 0, 0), vx_i3(5, 2, 12), "base:stone");
    RUN("var w = spawn([2, 0, 8], {controller: {sight: 0}}, 'base:walker'), box = spawn([9, 0, "
        "-9]);"
        "var go = (a, ...rest) => { a.goTo(...rest).then(arrived => heard.push(arrived)); };"
        "go(w, [9, 0, 8])");
    UNTIL("w.component('controller').state == 'travel'");
    UNTIL("heard.length > 0");
    EXPECT("[news(), w.distanceTo([9, 0, 8]) < 1.2]", "true,true");
    UNTIL("w.component('controller').state == 'idle'");

    RUN("go(box, [-9, 0, -9]); go(box, ann, {within: 3, speed: 2})");
    UNTIL("heard.length == 2");
    EXPECT("[news(), Math.round(box.distanceTo(ann))]", "false; true,3");
    RUN("go(box, [30, 0, 30]); go(box, undefined); go(w, box); go(spawn([0, 0, 20]), w)");
    stage_run(stage, 10);
    RUN("box.destroy(); w.destroy()");
    UNTIL("heard.length == 4");
    EXPECT("news()", "false; false; false; false");

    RUN("box = spawn([9, 0, -9]); go(box, [9, 30, -12])");
    UNTIL("heard.length > 0");
    EXPECT("[news(), box.intent().move.z]", "false,0");
    EXPECT("ann.goTo([0, 0, 0])", "players steer themselves");
    assert_contains(evaluate(stage, "spawn([0, 0, 0], {}).goTo(ann)"), "no body");
    assert_contains(evaluate(stage, "box.goTo(ann, {near: 2})"), "near");
    EXPECT("for (;;) go(box, [30, 0, 0])", "512 calls of goTo are waiting already");
    UNTIL("heard.length == 512");

    RUN("go(box, [30, 0, 0])");
    stage_run(stage, 10);
    const vx_routes *routes = &stage->server->worlds->main->engine->routes;
    assert_int_equal(routes->end, 1);
    OPERATOR("reload-mod demo", "", "");
    assert_int_equal(routes->end, 0);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_source_raises_damage_which_may_be_changed_or_vetoed),
        cmocka_unit_test(handlers_that_deal_more_damage_or_remove_things_do_no_harm),
        cmocka_unit_test(a_fall_hurts_only_when_a_mod_says_so_and_however_the_inputs_are_timed),
        cmocka_unit_test(projectiles_follow_the_field_and_end),
        cmocka_unit_test(nothing_is_too_thin_or_too_fast_to_be_hit),
        cmocka_unit_test(a_projectile_spares_its_owner_obeys_pvp_and_can_be_kept),
        cmocka_unit_test(leaving_does_not_get_a_projectile_round_pvp),
        cmocka_unit_test(an_attacker_closes_in_and_its_knock_back_is_predicted),
        cmocka_unit_test(no_attack_passes_through_glass),
        cmocka_unit_test(go_to_always_ends_and_says_how),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
