#include "member.h"

#include <jansson.h>
#include <sodium.h>

#include "core/text.h"
#include "server/database/values.h"
#include "world/blocks/position.h"

enum {
    KEY_SIZE = 32,
    BUNDLE_SIZE = 1024, /* a full inventory and some data of mods */
    PLACES = 1000,
    RUN = 1,
    ROWS = 256,
    MAX_CLAIMS = 128,
    KEPT_MS = 60000,
    MIN_BEAT_MS = 200,
};

typedef vx_simulated_member member;

/* A key is its owner's number, and then bytes that look random. */
static void make_key(uint32_t number, uint8_t key[KEY_SIZE]) {
    crypto_generichash(key, KEY_SIZE, (const uint8_t *)&number, sizeof number, NULL, 0);
    memcpy(key + KEY_SIZE - sizeof number, &number, sizeof number);
}

static void put_key(vx_writer *params, uint32_t number) {
    uint8_t key[KEY_SIZE];
    make_key(number, key);
    vx_sql_put_bytes(params, (vx_bytes){key, sizeof key});
}

static vx_err get_key(vx_sql_rows *rows, uint32_t count, uint32_t *number) {
    uint8_t key[KEY_SIZE];
    vx_sql_get_raw(rows, key, sizeof key);
    VX_TRY(vx_sql_check(rows));
    memcpy(number, key + KEY_SIZE - sizeof *number, sizeof *number);
    return *number < count ? VX_OK : vx_fail(VX_ERR_INVALID, "the database was not empty");
}

static int64_t get_int(vx_sql_rows *rows) {
    return vx_sql_get_int(rows, INT64_MIN, INT64_MAX);
}

static void skip_texts(vx_sql_rows *rows, int count) {
    while (count--)
        vx_sql_get_bytes(rows, VX_SQL_MAX_BYTES);
}

/* One transaction. It frees the parameters. The rows, if wanted, last until the next such call. */
static vx_err transact(member *self, vx_pq_statement *statements, size_t count, vx_sql_rows *rows) {
    vx_writer unwanted = {0}, *answer = rows ? &self->answer : &unwanted;
    vx_err err;
    do {
        answer->size = 0;
        self->simulation->transactions++;
        err = vx_pq_connection_run(&self->connection, statements, count, answer);
    } while (err == VX_ERR_BUSY);
    if (rows)
        *rows = vx_sql_rows_of(vx_writer_bytes(answer));
    for (size_t i = 0; i < count; i++)
        vx_writer_free(&statements[i].params);
    vx_writer_free(&unwanted);
    return vx_context(err, "%s", statements[count - 1].sql);
}

static vx_err ask(member *self, const char *sql, vx_writer params, vx_sql_rows *rows) {
    return transact(self, &(vx_pq_statement){sql, params}, 1, rows);
}

static vx_writer one_int(int64_t value) {
    vx_writer params = {0};
    vx_sql_put_int(&params, value);
    return params;
}

/* ---- Membership ---- */

static void put_load(member *self, vx_writer *params) {
    vx_sql_put_int(params, self->told_present = self->present);
    vx_sql_put_int(params, PLACES);
    vx_sql_put_bool(params, false);
}

static vx_err join(member *self) {
    VX_TRY(vx_database_target_connect(&self->simulation->target, &self->connection.link));
    VX_TRY(vx_pq_connection_begin(&self->connection));
    vx_writer params = {0};
    vx_sql_put_text(&params, self->name);
    put_key(&params, self->number);
    vx_sql_put_int(&params, RUN);
    vx_sql_put_text(&params, self->group);
    vx_sql_put_text(&params, "main");
    vx_sql_put_text(&params, "127.0.0.1:26800");
    vx_sql_put_text(&params, "simulated");
    put_load(self, &params);
    vx_sql_put_int(&params, self->simulation->member_count + 1);
    vx_sql_put_null(&params);
    vx_sql_rows rows;
    VX_TRY(
        ask(self,
            "SELECT * FROM voxeld.join_cluster($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            params, &rows));
    vx_sql_next_row(&rows);
    self->operations = get_int(&rows);
    get_int(&rows);
    self->generation = get_int(&rows);
    return vx_sql_check(&rows);
}

static vx_err beat(member *self) {
    vx_writer params = one_int(RUN);
    vx_sql_put_int(&params, self->operations);
    vx_sql_put_int(&params, self->generation);
    put_load(self, &params);
    self->beat_ms = vx_pq_connection_now_ms();
    return ask(self, "SELECT * FROM voxeld.heartbeat($1, $2, $3, $4, $5, $6)", params, NULL);
}

static vx_err read_members(member *self) {
    return ask(self, "SELECT * FROM voxeld.list_members()", (vx_writer){0}, NULL);
}

/* No account changes here, so it reads from the latest change on. */
static vx_err read_accounts(member *self) {
    vx_writer params = one_int(self->account_change);
    vx_sql_put_int(&params, ROWS);
    vx_sql_rows rows;
    VX_TRY(ask(self, "SELECT * FROM voxeld.read_records($1, $2)", params, &rows));
    vx_sql_next_row(&rows);
    skip_texts(&rows, 2);
    get_int(&rows);
    get_int(&rows);
    skip_texts(&rows, 1);
    self->account_change = get_int(&rows);
    return vx_sql_check(&rows);
}

/* ---- Chat ---- */

static vx_err say(member *self) {
    vx_writer params = one_int(1);
    const char *const texts[] = {self->name, "", "", "ann", "", "Has anybody seen my iron pick?"};
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        vx_sql_put_text(&params, texts[i]);
    VX_TRY(ask(self, "SELECT voxeld.post_message($1, $2, $3, $4, $5, $6, $7)", params, NULL));
    self->simulation->errands_done++;
    return VX_OK;
}

static vx_err read_messages(member *self) {
    vx_writer params = {0};
    vx_sql_put_text(&params, self->name);
    vx_sql_put_text(&params, self->group);
    vx_sql_put_int(&params, self->message);
    vx_sql_put_int(&params, KEPT_MS);
    vx_sql_put_int(&params, ROWS);
    vx_sql_rows rows;
    VX_TRY(ask(self, "SELECT * FROM voxeld.read_messages($1, $2, $3, $4, $5)", params, &rows));
    while (vx_sql_next_row(&rows))
        self->message = get_int(&rows);
    return VX_OK;
}

static vx_err expire_messages(member *self) {
    return ask(self, "SELECT voxeld.expire_messages($1)", one_int(KEPT_MS), NULL);
}

static vx_err expire_shared(member *self) {
    return ask(self, "SELECT voxeld.expire_shared()", (vx_writer){0}, NULL);
}

/* ---- Transfers ---- */

static void begin_login(vx_simulation *simulation, uint32_t player, uint32_t at) {
    simulation->members[at].logins_due++;
    simulation->players[player].claimant = at + 1;
}

static vx_err send_player(member *self, bool to_group) {
    vx_simulation *simulation = self->simulation;
    const uint32_t count = simulation->member_count;
    const member *other =
        &simulation->members[(self->number + 1 + self->turn++ * 7 % (count - 1)) % count];
    const uint32_t player = self->idle.items[0];
    memmove(self->idle.items, self->idle.items + 1, --self->idle.count * sizeof player);
    vx_writer params = one_int(0);
    put_key(&params, player);
    vx_sql_put_text(&params, to_group ? other->group : other->name);
    vx_sql_put_text(&params, "");
    vx_sql_rows rows;
    VX_TRY(ask(self, "SELECT * FROM voxeld.reserve_place($1, $2, $3, $4)", params, &rows));
    char refusal[VX_ERROR_MESSAGE_SIZE] = "";
    vx_sql_next_row(&rows);
    vx_sql_get_text(&rows, refusal, sizeof refusal);
    if (*refusal)
        return vx_fail(VX_ERR_REFUSED, "a transfer was refused: %s", refusal);
    get_int(&rows);
    skip_texts(&rows, 2);
    uint32_t target;
    VX_TRY(get_key(&rows, count, &target));
    begin_login(simulation, player, target);
    return VX_OK;
}

static vx_err release(member *self, uint32_t player, int64_t epoch) {
    uint8_t bundle[BUNDLE_SIZE];
    randombytes_buf(bundle, sizeof bundle);
    vx_pq_statement both[] = {
        {"SELECT voxeld.begin_operation($1, $2)", one_int(++self->operations)},
        {"SELECT voxeld.release_player($1, $2, $3, $4, $5)", {0}}};
    vx_sql_put_int(&both[0].params, RUN);
    put_key(&both[1].params, player);
    vx_sql_put_text(&both[1].params, "main");
    vx_sql_put_int(&both[1].params, epoch);
    vx_sql_put_bytes(&both[1].params, (vx_bytes){bundle, sizeof bundle});
    vx_sql_put_bool(&both[1].params, false);
    self->present--;
    return transact(self, both, VX_COUNT(both), NULL);
}

static vx_err read_recalls(member *self) {
    vx_simulation *simulation = self->simulation;
    vx_sql_rows rows;
    VX_TRY(ask(self,
               "SELECT key, for_login, wanted_by FROM voxeld.recalls "
               "WHERE member = voxeld.me() AND until > now() ORDER BY until LIMIT 10000",
               (vx_writer){0}, &rows));
    for (uint32_t player; vx_sql_next_row(&rows);) {
        VX_TRY(get_key(&rows, simulation->player_count, &player));
        VX_TRY(release(self, player, simulation->players[player].epoch));
    }
    return VX_OK;
}

static vx_writer list_claims(const member *self) {
    const vx_simulation *simulation = self->simulation;
    json_t *claims = json_array();
    for (uint32_t i = 0; i < simulation->player_count && json_array_size(claims) < MAX_CLAIMS;
         i++) {
        if (simulation->players[i].claimant != self->number + 1)
            continue;
        uint8_t key[KEY_SIZE];
        char hex[2 * KEY_SIZE + 1];
        make_key(i, key);
        json_array_append_new(claims,
                              json_pack("{ss so ss si}", "key",
                                        sodium_bin2hex(hex, sizeof hex, key, sizeof key), "name",
                                        json_sprintf("bot-%u", i), "group", "main", "held", 0));
    }
    char *text = json_dumps(claims, JSON_COMPACT);
    vx_writer params = {0};
    vx_sql_put_text(&params, text);
    vx_sql_put_int(&params, VX_SQL_MAX_BYTES / 4);
    free(text);
    json_decref(claims);
    return params;
}

/* A login that has to wait asks again in each step. */
static vx_err claim(member *self) {
    vx_simulation *simulation = self->simulation;
    vx_sql_rows rows;
    VX_TRY(ask(self, "SELECT * FROM voxeld.claim_players($1, $2)", list_claims(self), &rows));
    for (uint32_t number; vx_sql_next_row(&rows);) {
        char outcome[16];
        VX_TRY(get_key(&rows, simulation->player_count, &number));
        vx_sql_get_text(&rows, outcome, sizeof outcome);
        if (strcmp(outcome, "wait") == 0)
            continue;
        if (strcmp(outcome, "granted") != 0)
            return vx_fail(VX_ERR_REFUSED, "the outcome of a claim was \"%s\"", outcome);
        skip_texts(&rows, 2);
        vx_simulated_player *player = &simulation->players[number];
        const bool is_first_login = !player->epoch;
        player->epoch = get_int(&rows);
        player->claimant = 0;
        self->logins_due--;
        self->present++;
        vx_array_push(&self->idle, number);
        vx_writer params = {0};
        put_key(&params, number);
        VX_TRY(ask(self, "SELECT * FROM voxeld.note_arrival($1)", params, NULL));
        simulation->seated += is_first_login;
    }
    return VX_OK;
}

static vx_err read_transfers(member *self) {
    vx_sql_rows rows;
    VX_TRY(ask(self, "SELECT * FROM voxeld.take_transfer_news($1)", one_int(ROWS), &rows));
    self->simulation->errands_done += rows.count;
    return VX_OK;
}

/* ---- Steps ---- */

enum { HEARTBEAT };

/* Each runs when its topic is woken, and otherwise after its pause. */
static const struct {
    const char *topic;
    uint32_t pause_ms;
    vx_err (*run)(member *self);
} chores[VX_MEMBER_CHORES] = {
    {"heartbeat", 2000, beat},           {"members", 3000, read_members},
    {"accounts", 3000, read_accounts},   {"recalls", 3000, read_recalls},
    {"transfers", 3000, read_transfers}, {"messages", 3000, read_messages},
    {"", 15000, expire_messages},        {"", 30000, expire_shared},
};

static vx_err take_wake_ups(member *self) {
    const vx_libpq *pq = self->connection.pq;
    VX_TRY(vx_pq_connection_wait(&self->connection, 0));
    for (PGnotify *note; (note = pq->notifies(self->connection.link)); pq->freemem(note))
        for (size_t i = 0; i < VX_COUNT(chores); i++)
            if (strcmp(chores[i].topic, note->extra) == 0)
                self->due_ms[i] = 0;
    return VX_OK;
}

static vx_err step(member *self, uint64_t now_ms) {
    VX_TRY(take_wake_ups(self));
    if (self->present != self->told_present && now_ms >= self->beat_ms + MIN_BEAT_MS)
        self->due_ms[HEARTBEAT] = 0;
    for (size_t i = 0; i < VX_COUNT(chores); i++) {
        if (now_ms < self->due_ms[i])
            continue;
        self->due_ms[i] = now_ms + chores[i].pause_ms;
        VX_TRY(chores[i].run(self));
    }
    for (; self->errands[VX_ERRAND_CHAT]; self->errands[VX_ERRAND_CHAT]--)
        VX_TRY(say(self));
    for (int kind = VX_ERRAND_TRANSFER; kind <= VX_ERRAND_GROUP_TRANSFER; kind++)
        for (; self->errands[kind] && self->idle.count; self->errands[kind]--)
            VX_TRY(send_player(self, kind == VX_ERRAND_GROUP_TRANSFER));
    return self->logins_due ? claim(self) : VX_OK;
}

static vx_err live(member *self) {
    vx_simulation *simulation = self->simulation;
    VX_TRY(join(self));
    for (uint32_t i = self->number; i < simulation->player_count; i += simulation->member_count)
        begin_login(simulation, i, self->number);
    /* Real servers do not start in the same moment. */
    for (size_t i = 0; i < VX_COUNT(chores); i++)
        self->due_ms[i] = vx_pq_connection_now_ms() + randombytes_uniform(chores[i].pause_ms);
    while (!simulation->stopping) {
        const uint64_t began_ms = vx_pq_connection_now_ms();
        VX_TRY(step(self, began_ms));
        const uint64_t took_ms = vx_pq_connection_now_ms() - began_ms;
        uv_sleep(VX_STEP_MS - (unsigned)(took_ms % VX_STEP_MS));
    }
    return VX_OK;
}

void vx_simulated_member_run(void *user) {
    member *self = user;
    self->connection = (vx_pq_connection){.pq = &self->simulation->target.pq, .alarm = -1};
    if (live(self)) {
        vx_text_copy(self->failure, sizeof self->failure, vx_error_message());
        self->simulation->failed = true;
    }
    vx_pq_connection_close(&self->connection);
    vx_writer_free(&self->answer);
    vx_array_free(&self->idle);
}
