/* What one player's allowed actions cost when a crowd is told of them, in bytes and field cells. */
#include <stdio.h>

#include "caller.h"
#include "proto/ring.h"
#include "world/field/field.h"

enum { SECOND = 1000 / VX_STEP_MS, USUAL_BYTES_PER_SECOND = 16000 /* to one player */ };

/* On a chunk's corner, where a field changes the most cells. */
static const vx_ivec3 middle = {.x = 0, .y = 3, .z = 0};

static const char *name_of(int number) {
    static char name[16];
    snprintf(name, sizeof name, "p%d", number);
    return name;
}

/* Within 8 m of the middle, and all of them predict. The first ones can reach it. */
static test_stage *open_crowd(int count) {
    test_stage *stage = stage_open("server.view_distance=2", "protection.spawn_radius=0");
    for (int i = 0; i < count; i++) {
        vx_login_packet login = {.features = VX_FEATURE_PREDICTION};
        snprintf(login.name, sizeof login.name, "%s", name_of(i));
        test_guest *guest = guest_connect(stage, NULL);
        stage_until(stage, guest->link);
        vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    }
    for (int i = 0; i < count; i++) {
        stage_until(stage, stage_avatar(stage, name_of(i)));
        const int column = (i + 9) % 15 - 7, row = (i / 15 + 7) % 15 - 7;
        stage_teleport(stage, name_of(i), column + 0.5, 0, row + 0.5);
    }
    stage_run(stage, SECOND);
    return stage;
}

typedef struct counts {
    size_t all, of[VX_PACKET_KINDS];
    uint64_t cells;
} counts;

static counts count_now(const test_stage *stage) {
    counts now = {0};
    VX_EACH (guest, &stage->guests)
        for (int kind = 0; kind < VX_PACKET_KINDS; kind++) {
            now.of[kind] += (*guest)->bytes[kind];
            now.all += (*guest)->bytes[kind];
        }
    /* Each cell that is computed takes the next revision. */
    VX_EACH_CHUNK (chunk, &stage->server->worlds->main->world->chunks)
        now.cells = VX_MAX(now.cells, chunk->field ? chunk->field->revision : 0);
    return now;
}

/* What each second costs while `act` is called before every step. */
static counts measure(test_stage *stage, const char *what, int seconds,
                      void (*act)(test_stage *stage, int step)) {
    const counts before = count_now(stage);
    const int steps = seconds * 1000 / VX_STEP_MS;
    for (int step = 0; step < steps; step++) {
        act(stage, step);
        stage_run(stage, 1);
    }
    counts rate = count_now(stage);
    for (int kind = 0; kind < VX_PACKET_KINDS; kind++)
        rate.of[kind] = (rate.of[kind] - before.of[kind]) / (size_t)seconds;
    rate.all = (rate.all - before.all) / (size_t)seconds;
    rate.cells = (rate.cells - before.cells + (size_t)seconds - 1) / (size_t)seconds;
    print_message("%s, a second: %zu bytes, %zu of fields, %zu of sounds; %u cells computed\n",
                  what, rate.all, rate.of[VX_PACKET_FIELD], rate.of[VX_PACKET_SOUND],
                  (unsigned)rate.cells);
    return rate;
}

static void send_edit(test_stage *stage, int player, vx_ivec3 at, const char *id) {
    test_guest *guest = stage->guests.items[player];
    vx_writer *outbox = guest_outbox(guest, VX_CHANNEL_MAIN);
    if (id)
        vx_write_place(outbox,
                       &(vx_place_packet){++guest->requests, at, stage_block_named(stage, id)});
    else
        vx_write_remove(outbox, &(vx_remove_packet){++guest->requests, at});
}

static void toggle(test_stage *stage, int player, vx_ivec3 at, const char *id) {
    send_edit(stage, player, at, stage_block(stage, at) == VX_AIR ? id : NULL);
}

static void rest(test_stage *stage, int step) {
    (void)stage, (void)step;
}

static void toggle_lodestone(test_stage *stage, int step) {
    if (step % 2 == 0)
        toggle(stage, 0, middle, "lodestone");
}

static void toggle_five_lodestones(test_stage *stage, int step) {
    for (int player = 0; player < 5 && step % 2 == 0; player++)
        toggle(stage, player, vx_i3(2 + player, 5, 0), "lodestone");
}

static void toggle_lamp(test_stage *stage, int step) {
    if (step % 8 < 5)
        toggle(stage, 0, middle, "lamp");
}

static void toggle_in_bursts(test_stage *stage, int step) {
    for (int i = 0; i < 50 && step % 80 == 0; i++)
        send_edit(stage, 0, middle, i % 2 ? NULL : "stone");
}

static void hit(test_stage *stage, int step) {
    test_guest *guest = stage->guests.items[0];
    if (step % 13 == 0)
        vx_write_hit(guest_outbox(guest, VX_CHANNEL_MAIN),
                     &(vx_hit_packet){.request = ++guest->requests,
                                      .actor = stage_avatar(stage, "p1")->actor.id,
                                      .tick = vx_game_tick(stage->server->worlds->main)});
}

static void spin_and_jump(test_stage *stage, int step) {
    vx_write_input(guest_outbox(stage->guests.items[0], VX_CHANNEL_STATE),
                   &(vx_input_packet){.step = vx_game_tick(stage->server->worlds->main) + 1,
                                      .move = {{step & 4 ? 127 : -127, 0, 0}},
                                      .look = {{(int8_t)(step % 100), 0, 60}},
                                      .buttons = VX_BUTTON_JUMP});
}

static void rejoin(test_stage *stage, int step) {
    static vx_keypair keys;
    if (step == 0)
        vx_keypair_generate(&keys);
    if (step % 16)
        return;
    test_guest *guest = guest_connect(stage, &keys);
    stage_until(stage, guest->link);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_login_packet){.name = "restless"});
}

static bool has_its_field(const test_stage *stage, const char *name) {
    const vx_ivec3 home = stage_actor(stage, name)->motion.position.chunk;
    return vx_view_field(&stage_viewer(stage, name)->view, home)->revision ==
           vx_field_cell_of(stage->server->worlds->main->world, home)->revision;
}

/* What is accepted from one player reaches the others at once. */
static void toggle_lodestone_and_check(test_stage *stage, int step) {
    assert_true(has_its_field(stage, name_of(step % 200)));
    toggle_lodestone(stage, step);
}

TEST(a_lodestone_toggled_beside_200_players_adds_little_and_all_end_up_with_the_field) {
    enum { CROWD = 200, USUAL = CROWD * USUAL_BYTES_PER_SECOND };
    test_stage *stage = open_crowd(CROWD);
    measure(stage, "at rest", 2, rest);
    const counts burst = measure(stage, "one lodestone, at first", 10, toggle_lodestone_and_check);
    assert_in_range(burst.of[VX_PACKET_FIELD], 1, USUAL / 4);
    const counts one = measure(stage, "one lodestone", 20, toggle_lodestone_and_check);
    assert_in_range(one.of[VX_PACKET_FIELD], 1, USUAL / 10);
    assert_in_range(one.cells, 1, 8);
    assert_contains(stage->guests.items[0]->latest[VX_PACKET_VERDICT].verdict.reason,
                    "too many changes to force fields");
    for (int i = 0; i < CROWD; i++)
        assert_true(has_its_field(stage, name_of(i)));

    measure(stage, "five lodestones, at first", 10, toggle_five_lodestones);
    const counts five = measure(stage, "five lodestones", 20, toggle_five_lodestones);
    assert_in_range(five.of[VX_PACKET_FIELD], 1, USUAL / 4);
    assert_in_range(five.cells, 1, 40);
    stage_run(stage, 11 * SECOND);
    for (int i = 0; i < CROWD; i++)
        assert_true(has_its_field(stage, name_of(i)));
    stage_close(stage);
}

TEST(building_with_lodestones_among_friends_is_never_refused_or_late) {
    test_stage *stage = open_crowd(3);
    const vx_block lodestone = stage_block_named(stage, "lodestone");
    for (int i = 0; i < 24; i++) {
        const vx_ivec3 at = vx_i3(i % 6, -1, 1 + i / 6);
        stage_fill(stage, at, at, "air");
        stage_teleport(stage, "p0", at.x + 0.5, 0, at.z + 1.5);
        assert_true(guest_place(stage, stage->guests.items[0], at, lodestone)->accepted);
        for (int player = 0; player < 3; player++)
            assert_true(has_its_field(stage, name_of(player)));
        stage_run(stage, SECOND / 3);
    }
    stage_close(stage);
}

TEST(the_refusal_outlasts_a_visit_spares_plain_blocks_and_ends_when_it_says) {
    test_stage *stage = open_crowd(30);
    measure(stage, "one lodestone beside 30", 2, toggle_lodestone);
    test_guest *guest = guest_login(stage, &stage->guests.items[0]->keys, "p0");
    const vx_block lodestone = stage_block_named(stage, "lodestone");
    const vx_verdict_packet *verdict;
    int accepted = 0;
    for (; (verdict = guest_place(stage, guest, vx_i3(2 + accepted, 4, 1), lodestone))->accepted;)
        assert_in_range(++accepted, 1, 1);
    assert_contains(verdict->reason, "try again in ");
    const long seconds = strtol(strstr(verdict->reason, "again in ") + 9, NULL, 10);
    assert_true(
        guest_place(stage, guest, vx_i3(2, 4, -1), stage_block_named(stage, "stone"))->accepted);
    stage_run(stage, (int)seconds * (SECOND + 1));
    assert_true(guest_place(stage, guest, vx_i3(2, 4, 2), lodestone)->accepted);
    stage_close(stage);
}

TEST(no_other_action_adds_a_tenth_to_what_a_bystander_is_sent) {
    enum { CROWD = 20 };
    const struct {
        const char *what;
        void (*act)(test_stage *stage, int step);
    } actions[] = {{"lamps", toggle_lamp},
                   {"bursts of edits", toggle_in_bursts},
                   {"hits", hit},
                   {"spinning and jumping", spin_and_jump},
                   {"joining again", rejoin}};
    test_stage *stage = open_crowd(CROWD);
    stage_fill(stage, vx_i3(8, -3, 8), vx_i3(8, -3, 8), "lodestone");
    stage_fill(stage, vx_i3(0, 13, 0), vx_i3(0, 13, 0), "lodestone");
    stage_run(stage, 5 * SECOND);
    const test_guest *bystander = stage->guests.items[CROWD - 1];
    size_t at_rest = 0, worst = 0;
    for (size_t i = 0; i <= VX_COUNT(actions); i++) {
        size_t bytes = 0;
        for (int kind = 0; kind < VX_PACKET_KINDS; kind++)
            bytes -= bystander->bytes[kind];
        const uint64_t began_ms = stage->now_ms;
        measure(stage, i ? actions[i - 1].what : "at rest", 8, i ? actions[i - 1].act : rest);
        for (int kind = 0; kind < VX_PACKET_KINDS; kind++)
            bytes += bystander->bytes[kind];
        bytes = bytes * 1000 / (stage->now_ms - began_ms);
        print_message("  %zu to a bystander\n", bytes);
        at_rest = i ? at_rest : bytes;
        worst = VX_MAX(worst, bytes);
    }
    assert_in_range(worst - at_rest, 1, USUAL_BYTES_PER_SECOND / 10);
    stage_close(stage);
}

static size_t chunks_kept;

static void count_kept(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    for (size_t i = 0;
         packet->kind == VX_PACKET_CACHE_KEEP && i < 4 * packet->cache_keep.marks.size; i++)
        chunks_kept += vx_ring_get_mark(packet->cache_keep.marks, i) == VX_MARK_CACHED;
}

TEST(repeated_cache_misses_have_few_chunks_hashed_again) {
    enum { RADIUS = 5, SECONDS = 10, ALLOWED = 24000 + SECONDS * 4000 };
    for (int with_hashes = 0; with_hashes < 2; with_hashes++) {
        test_stage *stage = stage_open("server.view_distance=8");
        test_guest *guest = guest_connect(stage, NULL);
        guest->on_packet = count_kept;
        stage_until(stage, guest->link);
        vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN),
                       &(vx_login_packet){.name = "Ann", .features = VX_FEATURE_CACHE});
        stage_until(stage, guest->latest[VX_PACKET_CACHE_OFFER].cache_offer.radius == 8);
        const vx_ivec3 centre = stage_viewer(stage, "Ann")->view.centre;
        const uint8_t radius = with_hashes ? RADIUS : 8;
        vx_ring ring = {0};
        vx_writer marks = {0}, hashes = {0};
        assert_ok(vx_ring_list(&ring, centre, radius));
        for (size_t i = 0; i < 250; i++) {
            vx_chunk *chunk = vx_world_chunk(stage->server->worlds->main->world, ring.items[i]);
            vx_ring_set_mark(&marks, i, VX_MARK_CACHED);
            if (with_hashes)
                vx_write_u64(&hashes,
                             vx_ring_hash(&guest->keys.public_key, vx_chunk_encoded(chunk)));
        }
        const unsigned offers = guest->counts[VX_PACKET_CACHE_OFFER];
        for (int step = 0; step < SECONDS * SECOND; step++) {
            for (int i = 0; i < 3; i++)
                vx_write_cache_miss(guest_outbox(guest, VX_CHANNEL_MAIN),
                                    &(vx_cache_miss_packet){.centre = centre,
                                                            .radius = radius,
                                                            .marks = vx_writer_bytes(&marks),
                                                            .hashes = vx_writer_bytes(&hashes)});
            stage_run(stage, 1);
        }
        const size_t hashed =
            chunks_kept + (guest->counts[VX_PACKET_CACHE_OFFER] - offers) * ring.count;
        print_message("%zu chunks were hashed again\n", hashed);
        assert_in_range(hashed, 24000, ALLOWED);
        assert_false(guest->closed);
        vx_array_free(&ring);
        vx_writer_free(&marks);
        vx_writer_free(&hashes);
        stage_close(stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_lodestone_toggled_beside_200_players_adds_little_and_all_end_up_with_the_field),
        cmocka_unit_test(building_with_lodestones_among_friends_is_never_refused_or_late),
        cmocka_unit_test(the_refusal_outlasts_a_visit_spares_plain_blocks_and_ends_when_it_says),
        cmocka_unit_test(no_other_action_adds_a_tenth_to_what_a_bystander_is_sent),
        cmocka_unit_test(repeated_cache_misses_have_few_chunks_hashed_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
