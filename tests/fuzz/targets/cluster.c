/* What the database answers, what the outbox stores, and connection strings. */
#include "fuzz/fuzz.h"
#include "server/cluster/lifecycle.h"
#include "server/cluster/records.h"
#include "server/database/encoding.h"
#include "server/database/target.h"
#include "server/settings/cluster_settings.h"
#include "server/settings/passwords.h"

static void read_column(vx_sql_rows *rows, uint8_t choice) {
    char text[16];
    uint8_t key[VX_KEY_SIZE];
    switch (choice % 6) {
    case 0: {
        const int64_t number = vx_sql_get_int(rows, 3, 1000);
        VX_ASSERT(number >= 3 && number <= 1000);
        break;
    }
    case 1:
        (void)(vx_sql_get_null(rows) || vx_sql_get_bool(rows));
        break;
    case 2:
        VX_ASSERT(isfinite(vx_sql_get_float(rows)) || vx_sql_check(rows));
        break;
    case 3:
        vx_sql_get_text(rows, text, sizeof text);
        VX_ASSERT(memchr(text, 0, sizeof text));
        break;
    case 4:
        VX_ASSERT(vx_sql_get_bytes(rows, 40).size <= 40);
        break;
    default:
        vx_sql_get_raw(rows, key, sizeof key);
    }
}

static void run_rows(vx_bytes input) {
    const uint8_t first = fuzz_take_byte(&input);
    for (vx_sql_rows rows = vx_sql_rows_of(input); vx_sql_next_row(&rows);) {
        vx_sql_rows again = rows;
        for (uint8_t column = 0; column < 6; column++)
            read_column(&rows, (uint8_t)(first + column));
        (void)FUZZ_ACCEPTS(vx_sql_check(&rows));
        vx_cluster_member member;
        if (FUZZ_ACCEPTS(vx_cluster_member_read(&again, &member)))
            VX_ASSERT(member.up || !member.players);
    }
}

static void put_one_of_each(vx_writer *out) {
    vx_sql_put_int(out, 500);
    vx_sql_put_null(out);
    vx_sql_put_float(out, 0.1);
    vx_sql_put_text(out, "lobby");
    vx_sql_put_bytes(out, vx_text_bytes("bytes"));
    vx_sql_put_bytes(out, (vx_bytes){(const uint8_t[VX_KEY_SIZE]){1}, VX_KEY_SIZE});
}

static void sow_rows(void) {
    vx_writer seed = {0};
    vx_write_u8(&seed, 0);
    vx_write_varint(&seed, 2);
    size_t row = vx_write_begin_blob(&seed);
    put_one_of_each(&seed);
    vx_write_end_blob(&seed, row);
    row = vx_write_begin_blob(&seed);
    for (int i = 0; i < 5; i++)
        vx_sql_put_text(&seed, "main");
    vx_sql_put_bytes(&seed, (vx_bytes){(const uint8_t[VX_KEY_SIZE]){1}, VX_KEY_SIZE});
    vx_sql_put_int(&seed, 3);
    vx_sql_put_int(&seed, 100);
    vx_sql_put_bool(&seed, true);
    vx_sql_put_bool(&seed, false);
    vx_write_end_blob(&seed, row);
    fuzz_seed_written(&seed);
    vx_writer_free(&seed);
}

static void run_records(vx_bytes input) {
    vx_record record = {0};
    if (!fuzz_take_piece(&input, &record.key) || !fuzz_take_piece(&input, &record.value) ||
        !FUZZ_ACCEPTS(vx_cluster_record_check(&record)) || !record.key.size ||
        record.key.data[0] != VX_CLUSTER_KEY_OUTBOX)
        return;
    vx_outbox_record operation;
    uint8_t key[VX_OUTBOX_KEY_SIZE];
    FUZZ_OK(vx_outbox_record_read(&record, &operation));
    VX_ASSERT(vx_bytes_equal(vx_outbox_key(operation.number, key), record.key));
    vx_pq_params params = {0};
    if (FUZZ_ACCEPTS(vx_pq_params_decode(operation.params, &params)))
        for (int i = 0; i < params.count; i++)
            if (params.values[i] && !params.formats[i])
                VX_ASSERT(strlen(params.values[i]) < params.texts.size);
    vx_writer_free(&params.texts);
}

static void sow_records(void) {
    vx_writer seed = {0}, params = {0};
    vx_write_u8(&seed, VX_CLUSTER_KEY_STATE);
    fuzz_end_piece(&seed);
    vx_cluster_record_write(&seed, &(vx_cluster_record){.posted = 9, .applied = 7});
    fuzz_end_piece(&seed);
    fuzz_seed_written(&seed);
    uint8_t key[VX_OUTBOX_KEY_SIZE];
    vx_write_raw(&seed, vx_outbox_key(8, key).data, sizeof key);
    fuzz_end_piece(&seed);
    put_one_of_each(&params);
    vx_outbox_record_write(&seed, 77, "mark", vx_writer_bytes(&params));
    fuzz_end_piece(&seed);
    fuzz_seed_written(&seed);
    vx_writer_free(&seed);
    vx_writer_free(&params);
}

/* Where libpq finds the seeds' password, none of it may be left as one. */
static void check_hidden(const char *text, const char *hidden) {
    vx_database_target given, left;
    const bool valid = FUZZ_ACCEPTS(vx_database_target_parse(&given, text, NULL));
    if (valid && !vx_database_target_parse(&left, hidden, NULL))
        for (const PQconninfoOption *each = left.options; each->keyword; each++)
            VX_ASSERT(!strstr(each->keyword, "password") || !each->val ||
                      !strstr(each->val, "hunter"));
    if (valid)
        vx_database_target_free(&left);
    vx_database_target_free(&given);
}

static void run_connections(vx_bytes input) {
    char *text = fuzz_text_of(input), *hidden = vx_passwords_hide(text);
    check_hidden(text, hidden);
    (void)FUZZ_ACCEPTS(vx_cluster_address_check(text));
    const size_t length = strlen(text);
    vx_passwords_overwrite(text);
    VX_ASSERT(strlen(text) == length);
    vx_writer file = {0};
    vx_passwords_hide_in_file(input, &file);
    vx_writer_free(&file);
    free(hidden);
    free(text);
}

static void sow_connections(void) {
    fuzz_seed_text("host=db password=hunter user=a");
    fuzz_seed_text("password = 'a \\' hunter' sslpassword=b\\ hunter");
    fuzz_seed_text("postgresql://a:hunter@[::1]:5432,db/voxeld?sslmode=require");
    fuzz_seed_text("postgres://db/voxeld?user=a@b&password=hunter&port=1");
    fuzz_seed_text("[cluster]\n# password=hunter\ndatabase = \"password=hunter\"\n");
    fuzz_seed_text("[::1]:26800");
}

const fuzz_target fuzz_cluster_target = {
    "cluster",
    .max_size = 400,
    .quick_mutations = 50000,
    .decoders = {{run_rows, sow_rows},
                 {run_records, sow_records},
                 {run_connections, sow_connections}},
};
