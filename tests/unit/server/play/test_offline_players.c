#include "caller.h"

#include <stdio.h>

#include "server/game/game.h"
#include "server/game/offline.h"
#include "server/game/presence.h"
#include "server/sessions/sessions.h"

static void set_coins(test_stage *stage, uint32_t number, const char *value) {
    vx_game *game = stage->server->worlds->main;
    const vx_data_place place = {
        vx_game_store(game), vx_mod_data_bucket(vx_player_mod_data(game->common, number), "demo"),
        number, "demo", VX_MAX_PLAYER_DATA};
    assert_ok(vx_mod_data_put(&place, "coins", value));
}

/* Players p1, p2 and so on, who have never been online. */
static void add_players(test_stage *stage, unsigned count) {
    vx_accounts *accounts = stage->server->worlds->main->accounts;
    for (unsigned i = 1; i <= count; i++) {
        vx_public_key key = {{1, (uint8_t)i, (uint8_t)(i >> 8)}};
        vx_player player = {0};
        char name[16];
        snprintf(name, sizeof name, "p%u", i);
        vx_player_register(accounts, &key, &player, name, true);
        vx_player_put(accounts->store, &key, &player, vx_accounts_scratch(accounts));
    }
}

TEST(storage_lasts_while_it_is_used_and_is_then_looked_up_again) {
    test_stage *stage = stage_open(NULL);
    add_players(stage, 1);
    stage_run_script(
        stage, "const wait = (s) => new Promise(done => setTimeout(done, s * 1000));"
               "vx.on('start', async () => { const { storage } = await vx.players.lookup('p1');"
               "for (const n of [1, 2]) { await wait(40); storage.set('n', n); }"
               "await wait(62); try { storage.get('n'); } catch (e) { console.log(e.message); }"
               "await vx.players.lookup('p1'); console.log('n is', storage.get('n')); });");
    stage_run(stage, 142 * 1000 / VX_STEP_MS);
    stage_expect_log(stage, "use players.lookup()");
    stage_expect_log(stage, "n is 2");
    stage_close(stage);
}

TEST(more_players_than_are_kept_can_be_gone_through) {
    test_stage *stage = stage_open("scripts.budget_ms=10000");
    add_players(stage, VX_MAX_KEPT_PLAYERS + 904);
    stage_run_script(stage,
                     "async function each(work) { for (let first = 1; first < 5000; first += 1000)"
                     "  (await Promise.all(Array.from({ length: 1000 },"
                     "    (_, i) => vx.players.lookup(`p${first + i}`)))).forEach(work); }"
                     "vx.on('start', async () => { let right = 0;"
                     "await each(p => p.storage.set('name', p.name));"
                     "await each(p => right += p.storage.get('name') === p.name);"
                     "console.log(right, 'are right'); });");
    stage_expect_log(stage, "5000 are right");
    assert_int_equal(stage->server->worlds->main->common->offline.kept.count, VX_MAX_KEPT_PLAYERS);
    stage_close(stage);
}

/* The pool runs this before a login's look-up, which it then lets read early. */
typedef struct intruder {
    vx_task task;
    test_stage *stage;
    void (*meanwhile)(test_stage *stage);
    bool done;
} intruder;

static void do_nothing(vx_task *task) {
    (void)task;
}

static void intrude(vx_task *task) {
    intruder *self = VX_CONTAINER_OF(task, intruder, task);
    VX_EACH (session, &self->stage->server->sessions->joining) {
        vx_lookup *lookup = (*session)->lookup;
        if (!lookup)
            continue;
        lookup->task.run(&lookup->task);
        lookup->task.run = do_nothing;
        self->meanwhile(self->stage);
        self->done = true;
        return;
    }
}

static void log_in_while(test_stage *stage, const vx_keypair *keys,
                         void (*meanwhile)(test_stage *stage)) {
    test_guest *guest = guest_connect(stage, keys);
    stage_until(stage, guest->link);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_login_packet){.name = "ada"});
    intruder self = {.stage = stage, .meanwhile = meanwhile};
    for (int waited = 0; !self.done; waited++) {
        assert_in_range(waited, 0, 100);
        self.task = (vx_task){.run = intrude, .finish = do_nothing, .release = do_nothing};
        assert_ok(vx_pool_submit(stage->pool, &self.task));
        stage_run(stage, 1);
    }
}

static void earn_and_leave(test_stage *stage) {
    set_coins(stage, 1, "5");
    vx_session_end(stage->server->sessions, stage_session(stage, "ada"), VX_CLOSE_KICKED, "kicked",
                   "goodbye");
}

static void earn_offline(test_stage *stage) {
    set_coins(stage, 1, "6");
}

static void earn_offline_and_be_dropped(test_stage *stage) {
    set_coins(stage, 1, "7");
    vx_offline_free(&stage->server->worlds->main->common->offline);
}

TEST(a_login_never_brings_back_older_data) {
    static const struct {
        void (*meanwhile)(test_stage *stage);
        const char *expected;
    } cases[] = {{earn_and_leave, "joined with 5"},
                 {earn_offline, "joined with 6"},
                 {earn_offline_and_be_dropped, "joined with 7"}};
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "vx.on('join', ({ player }) => console.log('joined with',"
                            "player.storage.get('coins')));"
                            "vx.registerCommand('keep', { run() { vx.players.lookup('ada')"
                            ".then(() => console.log('kept')); } });");
    vx_keypair keys;
    vx_keypair_generate(&keys);
    guest_login(stage, &keys, "ada");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        if (i > 0) {
            vx_sessions_kick(stage->server->sessions, 0, "kicked", "goodbye");
            OPERATOR("keep", "", "");
            stage_expect_log(stage, "kept");
        }
        log_in_while(stage, &keys, cases[i].meanwhile);
        stage_expect_log(stage, cases[i].expected);
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(storage_lasts_while_it_is_used_and_is_then_looked_up_again),
        cmocka_unit_test(more_players_than_are_kept_can_be_gone_through),
        cmocka_unit_test(a_login_never_brings_back_older_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
