/* What clients send, in every state of a connection, to the real server. */
#include "core/text.h"
#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "fuzz/visit.h"
#include "proto/input_runs.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/items/dropped.h"

enum { MAX_STEPS = 80 };

/* The input speaks as Ann. With `two`, FUZZ_OTHER changes between her and Bob. */
static void play(fuzz_host *host, vx_bytes input, bool two) {
    const uint64_t end_ms = host->now_ms + MAX_STEPS * (uint64_t)VX_STEP_MS;
    size_t guest = 0;
    for (vx_bytes piece; host->now_ms < end_ms && fuzz_take_piece(&input, &piece);) {
        const uint8_t move = fuzz_take_byte(&piece);
        if (move == FUZZ_WAIT)
            fuzz_host_run(host, 1 + fuzz_take_byte(&piece) % 8);
        else if (move == FUZZ_RECONNECT)
            fuzz_host_dial(host, guest);
        else if (move == FUZZ_OTHER && two)
            guest = !guest;
        else
            fuzz_wire_play(&host->guests[guest], move, piece);
    }
    fuzz_host_run(host, 3);
}

static void start(fuzz_host *host) {
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(host));
}

static void run_visit(vx_bytes input) {
    fuzz_host host = {0};
    start(&host);
    fuzz_host_dial(&host, 0);
    play(&host, input, false);
    fuzz_host_stop(&host);
}

static void sow_visit(void) {
    vx_writer seed = {0};
    fuzz_overhear_visit(VX_FROM_CLIENT, true, &seed);
    fuzz_seed_written(&seed);
    fuzz_write_move(&seed, FUZZ_UNSEALED, (vx_bytes){(const uint8_t[65]){0}, 65});
    fuzz_seed_written(&seed);
}

/* Nothing that a stranger sends gets past the allow list. */
static void run_stranger(vx_bytes input) {
    fuzz_host host = {.setting = "server.allow_list=true"};
    start(&host);
    fuzz_host_dial(&host, 0);
    play(&host, input, false);
    VX_ASSERT(vx_save_settings_of(host.server->worlds->main->save)->next_player_number == 1);
    fuzz_host_stop(&host);
}

static void sow_packet(vx_writer *seed, vx_writer *packet) {
    fuzz_write_packet(seed, vx_writer_bytes(packet));
    vx_writer_free(packet);
}

static void sow_stranger(void) {
    vx_writer seed = {0}, packet = {0};
    vx_write_invite(&packet, &(vx_invite_packet){"0123456789abcdef0123"});
    sow_packet(&seed, &packet);
    vx_write_login(&packet, &(vx_login_packet){.name = "Ann"});
    sow_packet(&seed, &packet);
    fuzz_write_move(&seed, FUZZ_WAIT, vx_text_bytes("\4"));
    fuzz_seed_written(&seed);
}

static void start_with_both(fuzz_host *host) {
    start(host);
    VX_ASSERT(fuzz_host_join(host, 0) && fuzz_host_join(host, 1));
}

/* Nothing that a mere player sends disconnects another. */
static void run_player(vx_bytes input) {
    fuzz_host host = {0};
    start_with_both(&host);
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("spawn demo:hen 1 0 2")));
    play(&host, input, false);
    VX_ASSERT(host.guests[1].link);
    fuzz_host_stop(&host);
}

static void sow_player(void) {
    vx_writer seed = {0}, packet = {0};
    for (uint8_t step = 0; step < 3; step++) {
        vx_write_input(&packet, &(vx_input_packet){18u + step, {{0, 0, 127}}, {{90, 0, 90}}, step});
        sow_packet(&seed, &packet);
    }
    vx_write_input_runs(&packet,
                        (vx_input_packet[]){{24, {{0, 0, 127}}, {{90, 0, 90}}, 1},
                                            {23, {{0, 0, 127}}, {{90, 0, 90}}, 1},
                                            {22, {{127, 0, 0}}, {{90, 0, 90}}, 0},
                                            {.step = 21}},
                        4);
    sow_packet(&seed, &packet);
    vx_write_ack(&packet, &(vx_ack_packet){1});
    sow_packet(&seed, &packet);
    fuzz_write_move(&seed, FUZZ_WAIT, vx_text_bytes("\3"));
    fuzz_seed_written(&seed);

    vx_write_place(&packet, &(vx_place_packet){1, vx_i3(2, 0, 0), vx_block_make(2, 3)});
    sow_packet(&seed, &packet);
    vx_write_remove(&packet, &(vx_remove_packet){2, vx_i3(2, -1, 1)});
    sow_packet(&seed, &packet);
    vx_write_hit(&packet, &(vx_hit_packet){3, 2, 15});
    sow_packet(&seed, &packet);
    vx_write_use(&packet, &(vx_use_packet){4, 3, 15});
    sow_packet(&seed, &packet);
    vx_write_use_block(&packet, &(vx_use_block_packet){5, vx_i3(1, 3, 0), 3});
    sow_packet(&seed, &packet);
    fuzz_seed_written(&seed);

    vx_write_form_answer(&packet,
                         &(vx_form_answer_packet){1, 1, 0, vx_text_bytes("\1\2ho\2\1\3\1")});
    sow_packet(&seed, &packet);
    vx_write_act(&packet, &(vx_act_packet){2, "demo:ask"});
    sow_packet(&seed, &packet);
    vx_write_close_form(&packet, &(vx_close_form_packet){3});
    sow_packet(&seed, &packet);
    vx_write_stay(&packet, &(vx_stay_packet){1, "it is full"});
    sow_packet(&seed, &packet);
    fuzz_seed_written(&seed);

    vx_write_say(&packet, &(vx_say_packet){"h\xc3\xa9llo"});
    sow_packet(&seed, &packet);
    vx_write_say(&packet, &(vx_say_packet){"/kick Bob"});
    sow_packet(&seed, &packet);
    vx_write_command(&packet, &(vx_command_packet){1, "help area"});
    sow_packet(&seed, &packet);
    vx_write_client_message(&packet,
                            &(vx_client_message_packet){1, "demo:echo", vx_text_bytes("hello")});
    vx_write_u8(&seed, FUZZ_PLAINTEXT);
    fuzz_write_move(&seed, VX_CHANNEL_MAIN, vx_writer_bytes(&packet));
    vx_writer_free(&packet);
    fuzz_seed_written(&seed);
}

/* Nothing that a player sends makes items. Each recipe makes as many as it needs. */
static void run_items(vx_bytes input) {
    fuzz_host host = {0};
    start_with_both(&host);
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("give Ann stone 120")));
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("give Ann stair 5")));
    const vx_avatar_id id = vx_avatar_named(&host.server->worlds->main->common->avatars, "Ann")->id;
    play(&host, input, false);
    const vx_avatar *ann = vx_avatar_get(&host.server->worlds->main->common->avatars, id);
    if (ann && ann->belongings.main)
        VX_ASSERT(vx_inventory_count(ann->belongings.main, NULL) +
                      vx_inventory_count(ann->belongings.grid, NULL) <=
                  125);
    fuzz_host_stop(&host);
}

static void sow_items(void) {
    static const vx_move_item_packet moves[] = {{1, 1, 0, "base:stone", 3, 2, 1, ""},
                                                {2, 1, 0, "base:stone", 2, 2, 4, ""},
                                                {3, 1, 1, "base:stone", 21, 1, 2, "base:stair"},
                                                {4, 1, 0, "base:stone", 9, 1, -1, ""}};
    vx_writer seed = {0}, packet = {0};
    for (size_t i = 0; i < VX_COUNT(moves); i++) {
        vx_write_move_item(&packet, &moves[i]);
        sow_packet(&seed, &packet);
    }
    vx_write_craft(&packet, &(vx_craft_packet){5, "demo:pair", true, 9});
    sow_packet(&seed, &packet);
    vx_write_craft(&packet, &(vx_craft_packet){6, "demo:back", false, 2});
    sow_packet(&seed, &packet);
    vx_write_hold(&packet, &(vx_hold_packet){3});
    sow_packet(&seed, &packet);
    fuzz_seed_written(&seed);
}

/* No terrain has cores, so no digging, placing or dropping makes more of them. */
static void run_survival(vx_bytes input) {
    fuzz_host host = {.setting = "players.mode=survival"};
    start_with_both(&host);
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("give Ann core 5")));
    play(&host, input, true);
    const vx_game *game = host.server->worlds->main;
    const vx_level *level = vx_game_level(game);
    const vx_item_filter core = {.id = {"base:core"}};
    uint32_t count = 0;
    VX_EACH (avatar, &game->common->avatars.all)
        if ((*avatar)->belongings.main)
            count += vx_inventory_count((*avatar)->belongings.main, &core);
    VX_EACH (actor, &level->actors) {
        const vx_dropped *dropped = vx_dropped_of(level, *actor);
        if (dropped && strcmp(dropped->item.text, core.id.text) == 0)
            count += (uint32_t)dropped->count;
    }
    VX_ASSERT(count <= 5);
    fuzz_host_stop(&host);
}

static void sow_survival(void) {
    vx_writer seed = {0}, packet = {0};
    vx_write_remove(&packet, &(vx_remove_packet){1, vx_i3(2, -1, 1)});
    sow_packet(&seed, &packet);
    vx_write_use_item(&packet, &(vx_use_item_packet){2, true, vx_i3(1, -1, 1), VX_SIDE_POS_Y});
    sow_packet(&seed, &packet);
    vx_write_drop_item(&packet, &(vx_drop_item_packet){3, 0, 2});
    sow_packet(&seed, &packet);
    vx_write_stop_digging(&packet, &(vx_stop_digging_packet){1});
    sow_packet(&seed, &packet);
    vx_write_remove(&packet, &(vx_remove_packet){4, vx_i3(2, -1, 0)});
    sow_packet(&seed, &packet);
    for (int i = 0; i < 9; i++)
        fuzz_write_move(&seed, FUZZ_WAIT, vx_text_bytes("\7"));
    fuzz_seed_written(&seed);
}

static void run_admins(vx_bytes input) {
    fuzz_host host = {.players_are_admins = true};
    start_with_both(&host);
    play(&host, input, true);
    fuzz_host_stop(&host);
}

static void sow_admins(void) {
    static const char *const visits[][4] = {
        {"select 0 0 0 2 2 2", "level save a selection", "level load a 4 0 4", "undo"},
        {"fly on", "teleport Bob 40 5 0", "spawn walker 2 0 2", "kick Ann bye"},
    };
    for (size_t visit = 0; visit < VX_COUNT(visits); visit++) {
        vx_writer seed = {0}, packet = {0};
        for (size_t i = 0; i < VX_COUNT(visits[0]); i++) {
            vx_command_packet command = {.number = 1};
            vx_text_copy(command.line, sizeof command.line, visits[visit][i]);
            vx_write_command(&packet, &command);
            sow_packet(&seed, &packet);
            fuzz_write_move(&seed, FUZZ_WAIT, vx_text_bytes("\3"));
            if (i == 2 && visit)
                fuzz_write_move(&seed, FUZZ_OTHER, (vx_bytes){0});
        }
        fuzz_seed_written(&seed);
    }
}

/* The codec alone, which is a thousand times as quick: what it reads it can write again. */
static void run_codec(vx_bytes input) {
    const uint8_t way = fuzz_take_byte(&input);
    vx_reader reader = vx_reader_of(input);
    vx_packet packet;
    if (!FUZZ_ACCEPTS(vx_read_packet(&reader, way & 1, (way >> 1) % VX_CHANNEL_COUNT, &packet)))
        return;
    vx_writer again = {0};
#define WRITE_AGAIN(NAME, name, ...)     \
    if (packet.kind == VX_PACKET_##NAME) \
        vx_write_##name(&again, &packet.name);
    VX_PACKETS(WRITE_AGAIN)
    VX_ASSERT(again.size <= packet.size);
    reader = vx_reader_of(vx_writer_bytes(&again));
    FUZZ_OK(vx_read_packet(&reader, way & 1, (way >> 1) % VX_CHANNEL_COUNT, &packet));
    vx_writer_free(&again);
}

static void sow_codec(void) {
    vx_writer seed = {0};
#define SOW_BLANK(NAME, name, number, sender, channel, help)          \
    vx_write_u8(&seed, VX_FROM_##sender | VX_CHANNEL_##channel << 1); \
    vx_write_##name(&seed, &(vx_##name##_packet){0});                 \
    fuzz_seed_written(&seed);
    VX_PACKETS(SOW_BLANK)
}

const fuzz_target fuzz_server_target = {
    "server",
    .max_size = 5000, /* over the largest message */
    .quick_mutations = 300,
    .decoders = {{run_visit, sow_visit},
                 {run_stranger, sow_stranger},
                 {run_player, sow_player},
                 {run_admins, sow_admins},
                 {run_codec, sow_codec},
                 {run_items, sow_items},
                 {run_survival, sow_survival}},
};
