#include "server/admin/query.h"
#include "server/accounts/admission.h"

#include <sodium.h>

#include "server/game/game.h"
#include "server/sessions/sessions.h"

#define WHOLE_DATAGRAM UINT32_C(0xffffffff)
#define SPLIT_DATAGRAM UINT32_C(0xfffffffe)

enum {
    ASK_INFO = 'T',
    ASK_PLAYERS = 'U',
    ASK_CHALLENGE = 'W',
    CHALLENGE = 'A',
    INFO = 'I',
    PLAYERS = 'D',
    INFO_PROTOCOL = 17,
    NO_APPLICATION =
        0xffff, /* qstat takes a Steam id under 200 for an older form of split answer */
    INFO_HAS_PORT = 0x80,
    CHALLENGE_SIZE = 9,
    PART_SIZE = 1248,

    CHALLENGE_PERIOD_MS = 30000, /* one is good until the next period ends */
    CHALLENGES_PER_SECOND = 2000,
    ANSWERS_PER_SECOND = 10, /* to one address, with bursts of two seconds' worth */
    DATAGRAMS_PER_SECOND = 1000,
};

static const char info_request[] = "Source Engine Query";

void vx_query_responder_init(vx_query_responder *responder,
                             void (*send)(vx_transport *transport, vx_address to,
                                          vx_bytes datagram)) {
    _Static_assert(sizeof responder->secret == crypto_shorthash_KEYBYTES, "SipHash's key");
    *responder = (vx_query_responder){.send = send};
    randombytes_buf(responder->secret, sizeof responder->secret);
}

void vx_query_responder_free(vx_query_responder *responder) {
    vx_writer_free(&responder->answer);
    vx_writer_free(&responder->part);
}

/* Never 0 or -1, with which clients ask for one. */
static uint32_t token(const vx_query_responder *responder, vx_address asker, uint64_t period) {
    const uint64_t input[] = {vx_address_network(asker), period};
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)input, sizeof input, responder->secret);
    return 1 + (uint32_t)(hash % (UINT32_MAX - 1));
}

static void write_terminated(vx_writer *out, const char *text) {
    vx_write_raw(out, text, strlen(text) + 1);
}

static uint8_t in_a_byte(uint64_t count) {
    return (uint8_t)VX_MIN(count, UINT8_MAX);
}

static void write_info(const vx_game *game, vx_sessions *sessions, vx_writer *out) {
    vx_write_u8(out, INFO);
    vx_write_u8(out, INFO_PROTOCOL);
    write_terminated(out, game->settings->name);
    write_terminated(out, vx_save_settings_of(game->save)->terrain.text);
    write_terminated(out, "voxeld"); /* the game's folder */
    write_terminated(out, "voxeld"); /* and its name */
    vx_write_u16(out, NO_APPLICATION);
    vx_write_u8(out, in_a_byte(game->common->avatars.present));
    vx_write_u8(out, in_a_byte((uint64_t)*game->settings->max_players));
    vx_write_u8(out, 0);   /* bots */
    vx_write_u8(out, 'd'); /* dedicated */
    vx_write_u8(out, 'l'); /* Linux */
    vx_write_bool(out, vx_admission_in_force(game->accounts) != VX_ADMIT_EVERYONE);
    vx_write_bool(out, false); /* anti-cheat */
    write_terminated(out, VX_VERSION);
    vx_write_u8(out, INFO_HAS_PORT);
    vx_write_u16(out, vx_sessions_transport(sessions)->address.port);
}

static void write_players(const vx_game *game, vx_sessions *sessions, vx_writer *out) {
    vx_write_u8(out, PLAYERS);
    const size_t count_at = out->size;
    vx_write_u8(out, 0);
    if (!*game->settings->query_lists_players ||
        vx_admission_in_force(game->accounts) != VX_ADMIT_EVERYONE)
        return;
    VX_EACH (avatar, &game->common->avatars.all) {
        if (out->data[count_at] == UINT8_MAX)
            break;
        if ((*avatar)->state == VX_AVATAR_LEFT)
            continue;
        vx_write_u8(out, out->data[count_at]++);
        write_terminated(out, (*avatar)->identity.name);
        vx_write_i32(out, 0); /* score */
        vx_write_f32(out, (float)vx_sessions_connected_ms(sessions, *avatar) / 1000);
    }
}

static bool afford(vx_game *game, vx_allowance *allowance, uint64_t per_second) {
    if (vx_allowance_take(allowance, vx_game_ms(game), 1000000 / per_second, 2 * per_second))
        return true;
    vx_refusals_add(&game->stats->refusals, "query", "limit");
    return false;
}

static void send_answer(vx_query_responder *responder, vx_game *game, vx_sessions *sessions,
                        vx_address to) {
    const vx_bytes whole = vx_writer_bytes(&responder->answer);
    const size_t parts = (whole.size + PART_SIZE - 1) / PART_SIZE;
    if (parts == 1) {
        responder->send(vx_sessions_transport(sessions), to, whole);
        return;
    }
    responder->split_answers =
        (responder->split_answers + 1) & INT32_MAX; /* the top bit means compressed */
    for (size_t i = 0; i < parts; i++) {
        if (i > 0 && !afford(game, &responder->datagrams, DATAGRAMS_PER_SECOND))
            return;
        vx_writer *part = &responder->part;
        part->size = 0;
        vx_write_u32(part, SPLIT_DATAGRAM);
        vx_write_u32(part, responder->split_answers);
        vx_write_u8(part, (uint8_t)parts);
        vx_write_u8(part, (uint8_t)i);
        vx_write_u16(part, PART_SIZE);
        vx_write_raw(part, whole.data + i * PART_SIZE,
                     VX_MIN(whole.size - i * PART_SIZE, (size_t)PART_SIZE));
        responder->send(vx_sessions_transport(sessions), to, vx_writer_bytes(part));
    }
}

/* `challenge` is 0 if the request has none. */
static bool read_request(vx_bytes datagram, uint8_t *kind, uint32_t *challenge) {
    vx_reader reader = vx_reader_of(datagram);
    bool known = vx_read_u32(&reader) == WHOLE_DATAGRAM;
    *kind = vx_read_u8(&reader);
    if (*kind == ASK_INFO)
        known &= vx_bytes_equal(vx_read_raw(&reader, sizeof info_request),
                                (vx_bytes){(const uint8_t *)info_request, sizeof info_request});
    else
        known &= *kind == ASK_PLAYERS || *kind == ASK_CHALLENGE;
    *challenge = vx_reader_left(&reader) >= sizeof *challenge ? vx_read_u32(&reader) : 0;
    return known && !reader.failure && datagram.size >= CHALLENGE_SIZE;
}

bool vx_query_is_request(vx_bytes datagram) {
    return read_request(datagram, &(uint8_t){0}, &(uint32_t){0});
}

bool vx_query_take(vx_query_responder *responder, vx_game *game, vx_sessions *sessions,
                   vx_address from, vx_bytes datagram) {
    uint8_t kind;
    uint32_t challenge;
    if (!*game->settings->query_enabled || !read_request(datagram, &kind, &challenge))
        return false;
    const uint64_t period = 1 + vx_game_ms(game) / CHALLENGE_PERIOD_MS;
    const uint32_t expected = token(responder, from, period);
    responder->answer.size = 0;
    vx_write_u32(&responder->answer, WHOLE_DATAGRAM);
    if (kind == ASK_CHALLENGE ||
        (challenge != expected && challenge != token(responder, from, period - 1))) {
        /* Not from the address's own allowance, or anyone could spend that in its name. */
        vx_write_u8(&responder->answer, CHALLENGE);
        vx_write_u32(&responder->answer, expected);
        if (afford(game, &responder->challenges, CHALLENGES_PER_SECOND))
            send_answer(responder, game, sessions, from);
        return true;
    }
    const size_t bucket = token(responder, from, UINT64_MAX) % VX_COUNT(responder->by_address);
    if (afford(game, &responder->by_address[bucket], ANSWERS_PER_SECOND) &&
        afford(game, &responder->datagrams, DATAGRAMS_PER_SECOND)) {
        if (kind == ASK_INFO)
            write_info(game, sessions, &responder->answer);
        else
            write_players(game, sessions, &responder->answer);
        send_answer(responder, game, sessions, from);
    }
    return true;
}
