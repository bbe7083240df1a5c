/* What players can make others hear, and the server write. */
#include <stdio.h>

#include "caller.h"
#include "server/accounts/accounts.h"
#include "server/stats/log_budget.h"

enum { STEPS_PER_SECOND = 1000 / VX_STEP_MS + 1 };

static unsigned regular_lines, other_lines;

static void count_line(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind == VX_PACKET_CHAT && packet->chat.sender[0])
        ++*(strcmp(packet->chat.sender, "regular") == 0 ? &regular_lines : &other_lines);
}

TEST(fresh_keys_neither_flood_the_chat_nor_silence_who_was_there) {
    for (int stay = 0; stay < 2; stay++) {
        test_stage *stage = stage_open(NULL);
        test_guest *regular = guest_login(stage, NULL, "regular");
        regular->on_packet = count_line;
        regular_lines = other_lines = 0;
        stage_run(stage, 2 * STEPS_PER_SECOND);
        const uint64_t start_ms = stage->now_ms;
        for (unsigned key = 0; key < 120; key++) {
            char name[16];
            snprintf(name, sizeof name, "fresh%u", key);
            test_guest *fresh = guest_login(stage, NULL, name);
            for (int line = 0; line < 10; line++)
                caller_say(fresh, "buy gold");
            for (size_t i = 1; stay && key % 3 == 0 && i + 1 < stage->guests.count; i++)
                caller_say(stage->guests.items[i], "buy more");
            if (key % 3 == 0)
                caller_say(regular, "hello");
            stage_until(stage, stage->now_ms >= start_ms + (key + 1) * 1000 / 3);
            if (!stay)
                vx_transport_disconnect(fresh->transport, fresh->peer, VX_CLOSE_LEFT);
        }
        stage_run(stage, 5);
        print_message("%u lines of the flood were heard\n", other_lines);
        assert_int_equal(regular_lines, 40);
        assert_in_range(other_lines, 30, 120);
        stage_close(stage);
    }
}

TEST(time_played_adds_up_over_visits) {
    test_stage *stage = stage_open(NULL);
    const vx_keypair keys = guest_login(stage, NULL, "ann")->keys;
    for (uint64_t visit = 1; visit <= 2; visit++) {
        stage_run(stage, 300);
        stage_restart(stage);
        stage_run(stage, 100);
        guest_login(stage, &keys, "ann");
        assert_in_range(stage_avatar(stage, "ann")->record.steps_played, 300 * visit, 310 * visit);
    }
    stage_close(stage);
}

static const char *padded(const char *start) {
    static char line[390];
    snprintf(line, sizeof line, "%s %0350d", start, 0);
    return line;
}

TEST(refused_commands_fill_neither_log_even_across_visits) {
    test_stage *stage = stage_open(NULL);
    test_guest *bo = guest_login(stage, NULL, "bo"), *cy = guest_login(stage, NULL, "cy");
    OPERATOR("role assign cy builder", "", "");
    stage->log.size = 0;
    for (int i = 0; i < 700; i++) {
        if (i % 100 == 0)
            bo = guest_login(stage, &bo->keys, "bo");
        AS(bo, padded("ban ada"), "refused", "");
        AS(cy, padded("destroy"), "not_found", "");
    }
    assert_in_range(stage->log.size, 2000, 6000);
    stage_expect_log(stage, "too many lines about refused commands");
    assert_in_range(strlen(caller_ask(stage, NULL, "audit")->text), 1000, 5000);
    AS(cy, "setblock 5 5 5 stone", "", "");
    OPERATOR("audit", "", "cy: setblock 5 5 5 stone (done)");
    stage_close(stage);
}

TEST(staff_who_fill_the_audit_log_are_slowed_and_nothing_is_left_out) {
    test_stage *stage = stage_open(NULL);
    test_guest *mod = guest_login(stage, NULL, "mod");
    OPERATOR("role assign mod moderator", "", "");
    vx_log_share_charge_audit(&stage_avatar(stage, "mod")->limits.log_share, stage->now_ms,
                              2 << 20);
    const uint64_t start_ms = stage->now_ms, before = stage->server->accounts->actions_audited;
    for (int i = 0; i < 10; i++)
        AS(mod, padded("say"), "", "");
    assert_in_range(stage->now_ms - start_ms, 14000, 17000);
    assert_int_equal(stage->server->accounts->actions_audited - before, 10);
    stage_close(stage);
}

TEST(joining_over_and_over_does_not_fill_the_log) {
    test_stage *stage = stage_open(NULL);
    const vx_keypair keys = guest_login(stage, NULL, "bo")->keys;
    stage->log.size = 0;
    for (int i = 0; i < 200; i++)
        guest_login(stage, &keys, "bo");
    assert_in_range(stage->log.size, 2000, 6000);
    guest_login(stage, NULL, "cy");
    stage_expect_log(stage, "cy joined from");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresh_keys_neither_flood_the_chat_nor_silence_who_was_there),
        cmocka_unit_test(time_played_adds_up_over_visits),
        cmocka_unit_test(refused_commands_fill_neither_log_even_across_visits),
        cmocka_unit_test(staff_who_fill_the_audit_log_are_slowed_and_nothing_is_left_out),
        cmocka_unit_test(joining_over_and_over_does_not_fill_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
