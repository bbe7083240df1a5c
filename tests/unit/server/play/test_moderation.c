#include <errno.h>
#include <stdio.h>

#include "caller.h"
#include "core/dates.h"
#include "core/text.h"
#include "server/parts.h"
#include "server/sessions/session.h"

static test_guest *join(test_stage *stage, const vx_keypair *keys, const char *name) {
    test_guest *guest = guest_login(stage, keys, name);
    if (!guest->counts[VX_PACKET_JOIN])
        fail_msg("%s: %s", name, guest->latest[VX_PACKET_GOODBYE].goodbye.reason);
    return guest;
}

static test_guest *join_invited(test_stage *stage, const char *name, const char *code) {
    test_guest *guest = guest_connect(stage, NULL);
    stage_until(stage, guest->link);
    vx_invite_packet invite;
    vx_login_packet login = {0};
    vx_text_copy(invite.code, sizeof invite.code, code);
    vx_text_copy(login.name, sizeof login.name, name);
    vx_write_invite(guest_outbox(guest, VX_CHANNEL_MAIN), &invite);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    stage_until(stage, guest->counts[VX_PACKET_JOIN] || guest->counts[VX_PACKET_GOODBYE]);
    return guest;
}

/* `format` has one %s, for the key. The line lasts until the next call. */
static const char *with_key(const char *format, const vx_keypair *keys) {
    static char line[200];
    char key[VX_KEY_TEXT_SIZE];
    snprintf(line, sizeof line, format, vx_public_key_text(&keys->public_key, key));
    return line;
}

TEST(a_ban_follows_the_key_outlives_a_restart_and_ends) {
    test_stage *stage = stage_open(NULL);
    test_guest *bo = join(stage, NULL, "Bo");
    OPERATOR("ban bo 2d wrecked the \"town hall\"", "", "disconnected Bo");
    guest_expect_goodbye(stage, bo, "banned", "until 1970-01-03T00:00:01Z: wrecked the town hall");
    stage_restart(stage);
    guest_expect_goodbye(stage, guest_login(stage, &bo->keys, "other"), "banned", "town hall");
    OPERATOR("bans", "", "Bo, by [operator] since 1970-01-01");
    stage->date_ahead_ms = 2 * VX_MS_PER_DAY;
    join(stage, &bo->keys, "Bo");
    OPERATOR("bans", "", "none");

    OPERATOR(with_key("ban %s forever 3 strikes", &bo->keys), "", "banned Bo: 3 strikes");
    OPERATOR("unban BO", "", "no longer banned");
    OPERATOR("unban BO", "not_found", "Bo is not banned");
    OPERATOR("ban Rude_Name", "", "whoever uses it");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "rude_name"), "banned", "you are banned");
    stage_restart(stage);
    join(stage, &bo->keys, "Bo");
    stage_close(stage);
}

TEST(a_ban_on_addresses_covers_its_range_and_spares_staff) {
    test_stage *stage = stage_open(NULL);
    test_guest *mod = join(stage, NULL, "mod"), *bo = join(stage, NULL, "bo");
    OPERATOR("role assign mod moderator", "", "");
    AS(mod, "ban 127.0.0.2/31", "", "banned 127.0.0.2/31\n");
    AS(mod, "ban 128.0.0.0/1", "", "");
    assert_non_null(stage_avatar(stage, "bo"));
    AS(mod, "ban 127.9.9.9/8 1h", "", "banned 127.0.0.0/8 until");
    guest_expect_goodbye(stage, bo, "banned", "until");
    AS(mod, "ban 0.0.0.0/0 for good", "", "");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "cy"), "banned", "banned: for good");
    mod = join(stage, &mod->keys, "mod");
    AS(mod, "unban 0.0.0.0/0", "", "");
    AS(mod, "unban 127.0.0.0/8", "", "");
    join(stage, NULL, "cy");
    stage_close(stage);
}

TEST(a_kick_works_at_every_stage_of_a_login) {
    test_stage *stage = stage_open(NULL);
    for (vx_session_state goal = 0; goal < VX_SESSION_GONE; goal++) {
        test_guest *guest = guest_connect(stage, NULL);
        guest->mute = goal == VX_SESSION_HANDSHAKE;
        if (goal >= VX_SESSION_LOOKUP) {
            stage_until(stage, guest->link);
            vx_login_packet login = {.name = {'a' + (char)goal}};
            vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
        }
        vx_sessions *sessions = stage->server->sessions;
        if (goal == VX_SESSION_LOOKUP) { /* which otherwise ends within its step */
            sessions->held_logins.keys[0] = guest->keys.public_key;
            sessions->held_logins.until_tick = UINT64_MAX;
        }
        stage_until(stage, sessions->all.count && sessions->all.items[0]->state == goal);
        OPERATOR("kick 127.0.0.1 go away", "", "disconnected");
        stage_until(stage, guest->closed && !sessions->all.count);
        assert_int_equal(stage->server->worlds->main->common->avatars.present, 0);
    }
    OPERATOR("kick bo", "not_found", "bo is not connected");
    stage_close(stage);
}

TEST(the_muted_are_told_and_not_heard) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = join(stage, NULL, "ada"), *bo = join(stage, NULL, "bo");
    OPERATOR("mute bo 10m shouting", "", "muted bo until");
    caller_expect_chat(stage, bo, "You are muted until 1970-01-01T00:10:01Z: shouting");
    bo = join(stage, &bo->keys, "bo2");
    caller_say(bo, "HELLO");
    caller_expect_chat(stage, bo, "Not sent: you are muted until");
    assert_int_equal(ada->counts[VX_PACKET_CHAT], 0);
    OPERATOR("unmute bo2", "", "");
    caller_say(bo, "sorry");
    caller_expect_chat(stage, ada, "sorry");
    OPERATOR("say all is well", "", "");
    caller_expect_chat(stage, ada, "all is well");
    assert_string_equal(ada->latest[VX_PACKET_CHAT].chat.sender, "");
    stage_close(stage);
}

TEST(staff_act_only_on_those_below_them) {
    test_stage *stage = stage_open(NULL);
    test_guest *mod = join(stage, NULL, "mod"), *boss = join(stage, NULL, "boss");
    join(stage, NULL, "peer");
    OPERATOR("role assign mod moderator", "", "");
    OPERATOR("role assign peer moderator", "", "");
    OPERATOR("role assign boss admin", "", "");
    AS(mod, "kick peer", "refused", "not below yours");
    AS(mod, with_key("ban %s", &boss->keys), "refused", "boss has the role admin");
    AS(mod, "rollback boss 1h", "refused", "not below yours");
    AS(mod, "kick 127.0.0.1", "not_found", "not connected");
    AS(boss, "mute mod", "", "");
    AS(mod, "unmute mod", "refused", "not below yours");
    AS(boss, "kick peer", "", "");
    AS(mod, "ban peer", "refused", "not below yours");
    stage_close(stage);
}

TEST(mistakes_are_named_and_change_nothing) {
    test_stage *stage = stage_open(NULL);
    OPERATOR("ban bo 3x", "usage", "DURATION: \"3x\" is not a length of time");
    OPERATOR("ban bo 0s", "usage", "zero");
    OPERATOR("ban bo 99999999999999999999w", "usage", "hundred years");
    OPERATOR("ban 10.0.0.0/33", "usage", "TARGET: \"10.0.0.0/33\" is not an IPv4");
    OPERATOR("ban ::1/129", "usage", "IPv6");
    OPERATOR("ban ::ffff:10.0.0.0/8", "usage", "IPv6");
    OPERATOR("ban b*", "usage", "a name is");
    OPERATOR("ban bo a\x1b[2J", "usage", "REASON: it holds a control character");
    char line[300] = "ban bo ";
    memset(line + strlen(line), 'x', 201);
    OPERATOR(line, "usage", "REASON: it is over 200 bytes");
    OPERATOR("bans", "", "none");
    stage_close(stage);
}

TEST(an_invite_lets_one_newcomer_past_the_allow_list) {
    test_stage *stage = stage_open("server.allow_list=true");
    test_guest *ada = guest_login(stage, NULL, "ada");
    guest_expect_goodbye(stage, ada, "not_allowed", with_key("%s", &ada->keys));
    OPERATOR(with_key("allow %s", &ada->keys), "", "");
    OPERATOR("allow Bo", "", "");
    join(stage, &ada->keys, "ada");
    test_guest *bo = join(stage, NULL, "bo");
    OPERATOR("disallow bo", "", "");
    guest_expect_goodbye(stage, guest_login(stage, &bo->keys, "bo"), "not_allowed", "allow list");

    char *code = vx_copy_string(caller_ask(stage, NULL, "invite 1h for cy")->text);
    char *late = vx_copy_string(caller_ask(stage, NULL, "invite")->text);
    assert_null(strstr(caller_ask(stage, NULL, "invites")->json, strtok(code, "\n")));
    stage_restart(stage);
    guest_expect_goodbye(stage, join_invited(stage, "cy", "0123"), "not_allowed", "mistyped");
    guest_expect_goodbye(stage, join_invited(stage, "ada", code), "name_taken", "");
    test_guest *cy = join_invited(stage, "cy", code);
    assert_int_equal(cy->counts[VX_PACKET_JOIN], 1);
    guest_expect_goodbye(stage, join_invited(stage, "di", code), "not_allowed", "used up");
    OPERATOR("audit cy", "", "cy: joined with the invite");
    stage_restart(stage);
    stage->date_ahead_ms = 8 * VX_MS_PER_DAY;
    join(stage, &cy->keys, "cy");
    guest_expect_goodbye(stage, join_invited(stage, "di", late), "not_allowed", "out of date");

    free(late);
    late = vx_copy_string(caller_ask(stage, NULL, "invite")->text);
    char line[32];
    snprintf(line, sizeof line, "uninvite %.8s", caller_ask(stage, NULL, "invites")->text);
    OPERATOR(line, "", "void");
    guest_expect_goodbye(stage, join_invited(stage, "di", late), "not_allowed", "");
    free(code);
    free(late);
    stage_close(stage);
}

TEST(staff_have_places_beyond_the_limit) {
    test_stage *stage = stage_open("server.max_players=2", "server.reserved_places=1");
    test_guest *one = join(stage, NULL, "one"), *two = join(stage, NULL, "two");
    OPERATOR("role assign one moderator", "", "");
    OPERATOR("role assign two moderator", "", "");
    stage_restart(stage);
    join(stage, NULL, "ada");
    join(stage, NULL, "bo");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "cy"), "full", "");
    assert_ok(vx_config_set(stage->config, "server.allow_list", "true"));
    join(stage, &one->keys, "one");
    guest_expect_goodbye(stage, guest_login(stage, &two->keys, "two"), "full", "3 players");
    stage_close(stage);
}

TEST(a_player_moves_to_a_new_key_with_all_that_is_theirs) {
    test_stage *stage = stage_open(NULL);
    test_guest *lost = join(stage, NULL, "Ada");
    join(stage, &lost->keys, "alias");
    const vx_actor_id actor = stage_actor(stage, "alias")->id;
    OPERATOR("role assign ada builder", "", "");
    OPERATOR("mute ada", "", "");
    test_guest *fresh = guest_login(stage, NULL, "ada");
    guest_expect_goodbye(stage, fresh, "name_taken", with_key("%s", &fresh->keys));
    join(stage, &fresh->keys, "meanwhile");
    OPERATOR("rekey ada nobody", "usage", "64 hexadecimal");
    OPERATOR("rekey ada alias", "exists", "already");
    OPERATOR("rekey ada meanwhile", "", "meanwhile, who had it, now has the old one");
    assert_int_equal(stage->server->worlds->main->common->avatars.present, 0);
    stage_restart(stage);
    guest_expect_goodbye(stage, guest_login(stage, &lost->keys, "alias"), "name_taken", "");
    AS(join(stage, &lost->keys, "meanwhile"), "whoami", "", "role player");
    fresh = join(stage, &fresh->keys, "Ada");
    assert_int_equal(stage_actor(stage, "Ada")->id, actor);
    AS(fresh, "whoami", "", "role builder");
    caller_say(fresh, "hello");
    caller_expect_chat(stage, fresh, "muted");

    vx_keypair unused;
    vx_keypair_generate(&unused);
    OPERATOR(with_key("rekey ada %s", &unused), "", "Ada now has the key");
    AS(join(stage, &unused, "alias"), "whoami", "", "role builder");
    AS(join(stage, &fresh->keys, "thief"), "whoami", "", "role player");
    stage_close(stage);
}

TEST(one_key_cannot_hoard_names) {
    test_stage *stage = stage_open(NULL);
    const test_guest *first = join(stage, NULL, "a");
    for (char name[] = "b"; name[0] < 'a' + VX_MAX_NAMES_OF_A_KEY; name[0]++)
        join(stage, &first->keys, name);
    guest_expect_goodbye(stage, guest_login(stage, &first->keys, "z"), "bad_name", "8 names");
    join(stage, &first->keys, "c");
    stage_close(stage);
}

TEST(the_audit_log_has_admins_actions_and_nothing_else) {
    test_stage *stage = stage_open("storage.audit_days=30");
    test_guest *mod = join(stage, NULL, "mod"), *bo = join(stage, NULL, "bo");
    OPERATOR("role assign mod moderator", "", "");
    AS(mod, "status", "", "");
    AS(bo, "ban mod", "refused", "");
    AS(mod, "unban bo", "not_found", "");
    AS(mod, "kick bo \"two words\"", "", "");
    stage_restart(stage);
    assert_string_equal(caller_ask(stage, NULL, "audit")->text,
                        "1970-01-01T00:00:01Z [operator]: role assign mod moderator (done)\n"
                        "1970-01-01T00:00:01Z mod: unban bo (not_found)\n"
                        "1970-01-01T00:00:01Z mod: kick bo \"two words\" (done)\n");
    assert_null(strstr(caller_ask(stage, NULL, "audit 1h MOD")->text, "operator"));
    stage_run_until_day(stage, 29);
    OPERATOR("save", "", "");
    assert_null(strstr(caller_ask(stage, NULL, "audit")->text, "kick"));
    OPERATOR("audit 100d", "", "kick");
    stage_run_until_day(stage, 31);
    OPERATOR("save", "", "");
    stage_run(stage, 5);
    assert_null(strstr(caller_ask(stage, NULL, "audit 100d")->text, "kick"));
    stage_close(stage);
}

TEST(a_ban_made_while_the_disk_is_full_holds_and_is_saved_later) {
    test_stage *stage = stage_open(NULL);
    test_guest *bo = join(stage, NULL, "bo");
    OPERATOR("ban early", "", "");
    stage->disk_error = ENOSPC;
    OPERATOR("ban bo", "io", "keeps trying");
    guest_expect_goodbye(stage, guest_login(stage, &bo->keys, "bo"), "banned", "");
    stage->disk_error = 0;
    stage_until(stage, !stage->server->worlds->main->common->saving.status.failing);
    stage_restart(stage);
    OPERATOR("bans", "", "early, by");
    OPERATOR("bans", "", "bo, by");
    stage_close(stage);
}

TEST(a_damaged_ban_holds_and_a_damaged_pass_does_not) {
    test_stage *stage = stage_open("server.allow_list=true");
    const vx_bytes junk = {(const uint8_t *)"\x7f", 1};
    vx_store *store = vx_game_store(stage->server->worlds->main);
    vx_store_put(store, VX_TABLE_ACCESS, (vx_bytes){(const uint8_t *)"bbo", 3}, junk);
    vx_store_put(store, VX_TABLE_ACCESS, (vx_bytes){(const uint8_t *)"acy", 3}, junk);
    stage_restart(stage);
    guest_expect_goodbye(stage, guest_login(stage, NULL, "bo"), "banned", "damaged");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "cy"), "not_allowed", "");
    stage_close(stage);
}

TEST(a_misplaced_duration_and_an_address_within_a_range_are_pointed_out) {
    test_stage *stage = stage_open("server.max_players=2");
    OPERATOR("ban bo spam 7d", "usage", "the reason has \"7d\"");
    OPERATOR("bans", "", "none");
    OPERATOR("ban bo forever away for 7d", "", "banned bo: away for 7d");
    OPERATOR("ban 203.0.113.0/24", "", "banned");
    OPERATOR("unban 203.0.113.5", "not_found", "banned as part of 203.0.113.0/24");
    OPERATOR("unban 203.0.114.5", "not_found", "is not banned");
    OPERATOR("ban 203.0.113.5", "", "banned");
    OPERATOR("unban 203.0.113.5", "", "still banned as part of 203.0.113.0/24");
    OPERATOR("unban 203.0.113.0/24", "", "no longer banned");
    stage_close(stage);
}

TEST(a_duration_is_taken_as_meant_or_refused_and_the_reply_gives_the_end) {
    test_stage *stage = stage_open(NULL);
    static const char *const refused[] = {"1M",
                                          "6M grief",
                                          "for 1M",
                                          "for 7",
                                          "7",
                                          "1.5h",
                                          "7d, grief",
                                          "-7d",
                                          "1d 12h grief",
                                          "1 day and 2 hours",
                                          "for a week",
                                          "two days",
                                          "week",
                                          "grief 7 days",
                                          "grief (7d) again",
                                          "\"grief for 7d\"",
                                          "grief 1M",
                                          "until Friday",
                                          "2030-01-01",
                                          "grief for half an hour"};
    static const char *const verbs[] = {"ban bo", "mute bo", "allow bo", "invite"};
    char line[100];
    for (size_t i = 0; i < VX_COUNT(refused) * VX_COUNT(verbs); i++) {
        snprintf(line, sizeof line, "%s %s", verbs[i % 4], refused[i / 4]);
        OPERATOR(line, "usage", "DURATION");
    }
    OPERATOR("ban 7d bo", "usage", "goes after the target");
    OPERATOR("audit 1M", "usage", "minutes or months");
    OPERATOR("bans", "", "none");
    static const char *const taken[][2] = {{"for 7d grief", "until 1970-01-08T00:00:0"},
                                           {"7 days grief", "Z: grief\n"},
                                           {"For 2 Weeks", "until 1970-01-15T"},
                                           {"1mo", "until 1970-01-31T"},
                                           {"1y", "until 1971-01-01T"},
                                           {"1H30M", "until 1970-01-01T01:30"},
                                           {"\"1 day 12h\"", "until 1970-01-02T12:00"},
                                           {"5min \"2h of spam\"", "Z: 2h of spam"},
                                           {"1d 3 strikes", "Z: 3 strikes"},
                                           {"for a second offence", "offence\nit lasts for ever"},
                                           {"hit r2d2 all day", "day\nit lasts for ever"},
                                           {"", "banned bo\nit lasts for ever"}};
    for (size_t i = 0; i < VX_COUNT(taken); i++) {
        snprintf(line, sizeof line, "ban bo %s", taken[i][0]);
        OPERATOR(line, "", taken[i][1]);
    }
    test_guest *mod = join(stage, NULL, "mod");
    OPERATOR("role assign mod moderator", "", "");
    AS(mod, "invite for 2 days cy", "", "it lasts until 1970-01-03T");
    stage_close(stage);
}

TEST(no_command_changes_the_actor_of_a_player_who_is_not_below_the_caller) {
    test_stage *stage = stage_open(NULL);
    test_guest *mod = join(stage, NULL, "mod");
    join(stage, NULL, "boss");
    OPERATOR("role assign mod moderator", "", "");
    AS(mod, "set boss health.max_health 30", "", "");
    OPERATOR("role assign boss admin", "", "");
    AS(mod, "undo", "", "skipped 1");
    AS(mod, "pick boss", "", "");
    static const char *const lines[] = {
        "set boss health.health 0", "set @ health.health 0",    "teleport boss 9 9 9",
        "move boss 0 9 0",          "attach boss trigger",      "detach boss health",
        "disable boss health",      "enable boss health",       "destroy boss",
        "animate play boss idle",   "animate trigger boss hit", "animate set boss speed 1"};
    for (size_t i = 0; i < VX_COUNT(lines); i++)
        AS(mod, lines[i], "refused", "boss has the role admin, which is not below yours");
    AS(mod, "inspect boss", "", "");
    AS(mod, "teleport mod 9 0 9", "", "");
    stage_close(stage);
}

TEST(rekey_shows_and_audits_the_old_key) {
    test_stage *stage = stage_open(NULL);
    const test_guest *ada = join(stage, NULL, "ada");
    join(stage, NULL, "again");
    OPERATOR("rekey ada again", "", with_key("the old key was %s", &ada->keys));
    OPERATOR("audit", "", with_key("rekey ada again, from the key %s (done)", &ada->keys));
    stage_close(stage);
}

TEST(strangers_to_a_private_server_cannot_probe_for_names) {
    test_stage *stage = stage_open(NULL);
    join(stage, NULL, "ada");
    assert_ok(vx_config_set(stage->config, "server.allow_list", "true"));
    test_guest *probes[] = {guest_connect(stage, NULL), guest_connect(stage, NULL)};
    stage_run(stage, 20);
    for (int i = 0; i < 2; i++)
        vx_write_login(guest_outbox(probes[i], VX_CHANNEL_MAIN), &(vx_login_packet){.name = "ada"});
    for (int i = 0; i < 2; i++)
        guest_expect_goodbye(stage, probes[i], "not_allowed", "allow list");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ban_follows_the_key_outlives_a_restart_and_ends),
        cmocka_unit_test(a_ban_on_addresses_covers_its_range_and_spares_staff),
        cmocka_unit_test(a_kick_works_at_every_stage_of_a_login),
        cmocka_unit_test(the_muted_are_told_and_not_heard),
        cmocka_unit_test(staff_act_only_on_those_below_them),
        cmocka_unit_test(mistakes_are_named_and_change_nothing),
        cmocka_unit_test(a_misplaced_duration_and_an_address_within_a_range_are_pointed_out),
        cmocka_unit_test(an_invite_lets_one_newcomer_past_the_allow_list),
        cmocka_unit_test(staff_have_places_beyond_the_limit),
        cmocka_unit_test(a_player_moves_to_a_new_key_with_all_that_is_theirs),
        cmocka_unit_test(one_key_cannot_hoard_names),
        cmocka_unit_test(the_audit_log_has_admins_actions_and_nothing_else),
        cmocka_unit_test(a_ban_made_while_the_disk_is_full_holds_and_is_saved_later),
        cmocka_unit_test(a_damaged_ban_holds_and_a_damaged_pass_does_not),
        cmocka_unit_test(a_duration_is_taken_as_meant_or_refused_and_the_reply_gives_the_end),
        cmocka_unit_test(no_command_changes_the_actor_of_a_player_who_is_not_below_the_caller),
        cmocka_unit_test(rekey_shows_and_audits_the_old_key),
        cmocka_unit_test(strangers_to_a_private_server_cannot_probe_for_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
