#include "proto/link.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "stage.h"

static double metres(const vx_actor *actor, int axis) {
    return vx_pos_metres(actor->motion.position, axis);
}

TEST(a_new_player_stands_at_the_spawn_and_hears_the_greeting) {
    test_stage *stage = stage_open("server.motd=Hello there");
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    assert_string_equal(guest->latest[VX_PACKET_JOIN].join.motd, "Hello there");
    const vx_actor *avatar = stage_actor(stage, "Ann");
    assert_true(metres(avatar, 0) == 0.5 && metres(avatar, 1) == 0 && metres(avatar, 2) == 0.5);
    assert_true(avatar->motion.grounded);
    stage_close(stage);
}

TEST(new_players_stand_safely_on_planetoids) {
    test_stage *stage = stage_open("world.terrain=base:planetoids", "world.spawn_spots=4");
    for (char name[] = "a"; name[0] <= 'd'; name[0]++) {
        guest_login(stage, NULL, name);
        vx_pos start = stage_actor(stage, name)->motion.position;
        stage_run(stage, 40);
        const vx_motion *motion = &stage_actor(stage, name)->motion;
        assert_true(motion->grounded && vx_pos_equal(start, motion->position));
    }
    stage_close(stage);
}

TEST(a_name_belongs_to_its_first_key_in_any_case_and_after_a_restart) {
    test_stage *stage = stage_open(NULL);
    const test_guest *owner = guest_login(stage, NULL, "Ann");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "aNN"), "name_taken", "Ann belongs");
    assert_false(owner->closed);
    stage_restart(stage);
    guest_expect_goodbye(stage, owner, "stopping", "the test is over");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "Ann"), "name_taken", "Ann belongs");
    assert_string_equal(guest_login(stage, &owner->keys, "ANN")->latest[VX_PACKET_JOIN].join.name,
                        "Ann");
    stage_close(stage);
}

TEST(of_two_keys_that_ask_for_a_name_at_once_one_gets_it) {
    test_stage *stage = stage_open(NULL);
    test_guest *rivals[] = {guest_connect(stage, NULL), guest_connect(stage, NULL)};
    stage_until(stage, rivals[0]->link && rivals[1]->link);
    for (int i = 0; i < 2; i++)
        vx_write_login(guest_outbox(rivals[i], VX_CHANNEL_MAIN), &(vx_login_packet){.name = "Ann"});
    guest_expect_goodbye(stage, rivals[1], "name_taken", "another player");
    stage_until(stage, rivals[0]->counts[VX_PACKET_JOIN]);
    stage_close(stage);
}

TEST(a_second_login_takes_over_the_one_avatar) {
    test_stage *stage = stage_open("server.max_players=1");
    const test_guest *first = guest_login(stage, NULL, "Ann");
    stage_teleport(stage, "Ann", 7.25, 0, -3);
    const test_guest *second = guest_login(stage, &first->keys, "Ann");
    guest_expect_goodbye(stage, first, "replaced", "somewhere else");
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 1);
    assert_int_equal(second->latest[VX_PACKET_JOIN].join.actor,
                     first->latest[VX_PACKET_JOIN].join.actor);
    assert_true(metres(stage_actor(stage, "Ann"), 0) == 7.25);
    guest_expect_goodbye(stage, guest_login(stage, NULL, "Bob"), "full", "full (1 players)");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "Ann"), "name_taken", "Ann belongs");
    assert_false(second->closed);
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 1);
    assert_true(metres(stage_actor(stage, "Ann"), 0) == 7.25);
    stage_close(stage);
}

TEST(a_ghost_at_any_stage_does_not_hold_up_its_owner) {
    test_stage *stage = stage_open("players.idle_timeout_seconds=5");
    vx_keypair keys;
    vx_keypair_generate(&keys);
    for (int steps = 0; steps < 12; steps++) {
        test_guest *ghost = guest_connect(stage, &keys);
        if (steps > 0) {
            stage_until(stage, ghost->link);
            vx_write_login(guest_outbox(ghost, VX_CHANNEL_MAIN), &(vx_login_packet){.name = "Ann"});
            stage_run(stage, steps - 1);
        }
        ghost->mute = true;
        uint64_t began = stage->now_ms;
        assert_int_equal(guest_login(stage, &keys, "Ann")->counts[VX_PACKET_JOIN], 1);
        assert_in_range(stage->now_ms - began, 0, 500);
    }
    stage_until(stage, stage->server->sessions->all.count == 0);
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 0);
    stage_close(stage);
}

TEST(a_returning_player_is_where_they_left_or_on_top_of_what_was_built_there) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_teleport(stage, "Ann", 1000000000.125, 0, -1000000000.5);
    stage_restart(stage);
    test_guest *again = guest_login(stage, &guest->keys, "Ann");
    assert_true(metres(stage_actor(stage, "Ann"), 0) == 1000000000.125);

    vx_transport_disconnect(again->transport, again->peer, VX_CLOSE_LEFT);
    stage_until(stage, !stage_avatar(stage, "Ann"));
    vx_ivec3 feet = vx_i3(1000000000, 0, -1000000001);
    stage_fill(stage, vx_i3_sub(feet, vx_i3(2, 0, 2)), vx_i3_add(feet, vx_i3(2, 2, 2)), "stone");
    guest_login(stage, &guest->keys, "Ann");
    assert_true(metres(stage_actor(stage, "Ann"), 1) == 3);
    stage_close(stage);
}

TEST(bad_names_are_refused_with_the_rule) {
    test_stage *stage = stage_open(NULL);
    const char *names[] = {"", "a b", "\x1b[2J", "Ånn", "123456789012345678901234567890123"};
    for (size_t i = 0; i < VX_COUNT(names); i++)
        guest_expect_goodbye(stage, guest_login(stage, NULL, names[i]), "bad_name", "1 to 32 of");
    stage_close(stage);
}

TEST(a_bad_packet_costs_only_its_sender_the_connection) {
    static const struct {
        vx_channel channel;
        const char *bytes;
        size_t size;
        const char *words;
    } cases[] = {
        {VX_CHANNEL_MAIN, "\x01\x04\x00\x01x\x00", 6, "packet login: it is out of turn"},
        {VX_CHANNEL_MAIN, "\x04\x02\x01\x00", 4, "packet place, field at"},
        {VX_CHANNEL_MAIN, "\x04\x7f", 2, "packet of kind 4"},
        {VX_CHANNEL_MAIN, "\x05\x04\x00\x00\x00\x00", 6, "request 0 does not follow 0"},
        {VX_CHANNEL_MAIN, "\x06\x02\x01\xff", 4, "packet say, field text"},
        {VX_CHANNEL_MAIN, "\x7f\x00", 2, "unknown kind 127"},
        {VX_CHANNEL_MAIN, "\x2a\x01\x01", 3, "only the other side"},
        {VX_CHANNEL_STATE, "\x06\x02\x01x", 4, "belongs on channel 0"},
        {VX_CHANNEL_STATE, "\x03\x03\xff\xff\x7f", 5, "has not been sent"},
    };
    test_stage *stage = stage_open(NULL);
    const test_guest *bystander = guest_login(stage, NULL, "Ann");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        test_guest *guest = guest_login(stage, NULL, (char[]){(char)('a' + i), 0});
        vx_write_raw(guest_outbox(guest, cases[i].channel), cases[i].bytes, cases[i].size);
        guest_expect_goodbye(stage, guest, "protocol", cases[i].words);
    }
    test_guest *early = guest_connect(stage, NULL);
    stage_until(stage, early->link);
    vx_write_say(guest_outbox(early, VX_CHANNEL_MAIN), &(vx_say_packet){"hello"});
    guest_expect_goodbye(stage, early, "protocol", "packet say: it is out of turn");
    assert_false(bystander->closed);
    assert_int_equal(bystander->counts[VX_PACKET_CHAT], 0);
    stage_close(stage);
}

TEST(chat_reaches_all_within_its_limits) {
    test_stage *stage = stage_open(NULL);
    test_guest *ann = guest_login(stage, NULL, "Ann");
    const test_guest *bob = guest_login(stage, NULL, "Bob");
    vx_write_say(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_say_packet){"\x1b[2J"});
    stage_until(stage, ann->counts[VX_PACKET_CHAT]);
    assert_contains(ann->latest[VX_PACKET_CHAT].chat.text, "control characters");
    for (int i = 0; i < 30; i++)
        vx_write_say(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_say_packet){"%s héllo"});
    stage_run(stage, 6);
    assert_int_equal(bob->counts[VX_PACKET_CHAT], 10);
    assert_string_equal(bob->latest[VX_PACKET_CHAT].chat.sender, "Ann");
    assert_string_equal(bob->latest[VX_PACKET_CHAT].chat.text, "%s héllo");
    assert_contains(ann->latest[VX_PACKET_CHAT].chat.text, "too fast");
    for (int i = 0; i < 700; i++)
        vx_write_say(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_say_packet){"x"});
    guest_expect_goodbye(stage, ann, "flood", "requests a second");
    stage_close(stage);
}

TEST(logging_in_again_does_not_refill_the_allowances) {
    test_stage *stage = stage_open("players.edits_per_second=1");
    const test_guest *bob = guest_login(stage, NULL, "Bob");
    vx_keypair keys;
    vx_keypair_generate(&keys);
    int edits = 0;
    for (int visit = 0; visit < 2; visit++) {
        test_guest *ann = guest_login(stage, &keys, "Ann");
        for (int i = 0; i < 10; i++)
            vx_write_say(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_say_packet){"hello"});
        for (int i = 0; i < 4; i++)
            edits += !strstr(guest_remove(stage, ann, vx_i3(99, 0, 0))->reason, "too many");
    }
    assert_in_range(bob->counts[VX_PACKET_CHAT], 10, 11);
    assert_int_equal(edits, 4);
    stage_close(stage);
}

TEST(those_who_never_log_in_make_way_oldest_first) {
    test_stage *stage = stage_open("server.max_players=2");
    const test_guest *ann = guest_login(stage, NULL, "Ann"), *oldest = guest_connect(stage, NULL);
    stage_until(stage, oldest->link && vx_link_ready(oldest->link));
    const uint32_t most = vx_server_max_connections(stage->config);
    for (uint32_t i = 0; i < most + 20; i++)
        guest_connect(stage, NULL)->mute = true;
    guest_expect_goodbye(stage, oldest, "busy", "too many are logging in");
    assert_int_equal(stage->server->sessions->all.count, most - 1);
    assert_int_equal(guest_login(stage, NULL, "Bob")->counts[VX_PACKET_JOIN], 1);
    assert_false(ann->closed);
    stage_close(stage);
}

static uint64_t steps_to_join(test_stage *stage, const vx_keypair *keys, const char *name) {
    const uint64_t began = vx_game_tick(stage->server->worlds->main);
    assert_int_equal(guest_login(stage, keys, name)->counts[VX_PACKET_JOIN], 1);
    return vx_game_tick(stage->server->worlds->main) - began;
}

TEST(a_newcomer_does_not_wait_behind_abandoned_handshakes) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "Ann");
    const uint64_t usual = steps_to_join(stage, NULL, "Bob");
    for (int i = 0; i < 200; i++)
        guest_connect(stage, NULL);
    stage_until(stage, stage->guests.items[201]->link);
    VX_EACH (guest, &stage->guests)
        (*guest)->mute = true;
    assert_in_range(steps_to_join(stage, NULL, "Cid"), 1, usual + 1);
    stage_close(stage);
}

TEST(an_owner_does_not_wait_behind_those_who_want_the_name) {
    enum { PRETENDERS = 40 };
    test_stage *stage = stage_open(NULL);
    const test_guest *owner = guest_login(stage, NULL, "Ann");
    const uint64_t usual = steps_to_join(stage, &owner->keys, "Ann");
    test_guest *pretenders[PRETENDERS];
    for (int i = 0; i < PRETENDERS; i++)
        pretenders[i] = guest_connect(stage, NULL);
    stage_run(stage, 20);
    for (int i = 0; i < PRETENDERS; i++)
        vx_write_login(guest_outbox(pretenders[i], VX_CHANNEL_MAIN),
                       &(vx_login_packet){.name = "ann"});
    assert_in_range(steps_to_join(stage, &owner->keys, "Ann"), 1, usual + 1);
    for (int i = 0; i < PRETENDERS; i++)
        guest_expect_goodbye(stage, pretenders[i], "name_taken", "Ann belongs");
    stage_close(stage);
}

TEST(chat_has_a_limit_for_all_players_together) {
    test_stage *stage = stage_open(NULL);
    const test_guest *listener = guest_login(stage, NULL, "Ann");
    test_guest *guest = NULL;
    for (char name[] = "a"; name[0] <= 'z'; name[0]++)
        guest = guest_login(stage, NULL, name);
    VX_EACH (client, &stage->server->worlds->main->common->avatars.all)
        (*client)->record.steps_played = VX_NEWCOMER_SECONDS * 1000 / VX_STEP_MS;
    for (size_t i = 10; i < 10 * stage->guests.count; i++)
        vx_write_say(guest_outbox(stage->guests.items[i / 10], VX_CHANNEL_MAIN),
                     &(vx_say_packet){"hello"});
    stage_run(stage, 100);
    assert_int_equal(listener->counts[VX_PACKET_CHAT], 205); /* and one for each minute played */
    assert_contains(guest->latest[VX_PACKET_CHAT].chat.text, "too many are chatting");
    vx_write_say(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_say_packet){"again"});
    stage_until(stage, listener->counts[VX_PACKET_CHAT] == 206);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_player_stands_at_the_spawn_and_hears_the_greeting),
        cmocka_unit_test(new_players_stand_safely_on_planetoids),
        cmocka_unit_test(a_name_belongs_to_its_first_key_in_any_case_and_after_a_restart),
        cmocka_unit_test(of_two_keys_that_ask_for_a_name_at_once_one_gets_it),
        cmocka_unit_test(a_second_login_takes_over_the_one_avatar),
        cmocka_unit_test(a_ghost_at_any_stage_does_not_hold_up_its_owner),
        cmocka_unit_test(a_returning_player_is_where_they_left_or_on_top_of_what_was_built_there),
        cmocka_unit_test(bad_names_are_refused_with_the_rule),
        cmocka_unit_test(a_bad_packet_costs_only_its_sender_the_connection),
        cmocka_unit_test(chat_reaches_all_within_its_limits),
        cmocka_unit_test(logging_in_again_does_not_refill_the_allowances),
        cmocka_unit_test(those_who_never_log_in_make_way_oldest_first),
        cmocka_unit_test(a_newcomer_does_not_wait_behind_abandoned_handshakes),
        cmocka_unit_test(an_owner_does_not_wait_behind_those_who_want_the_name),
        cmocka_unit_test(chat_has_a_limit_for_all_players_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
