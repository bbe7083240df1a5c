/* A world on disk: its records, its pages, its spare file and its backups. Checksums would refuse
 * nearly every mutation, so an input holds what is under them, and the target seals it. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "core/args.h"
#include "fuzz/fuzz.h"
#include "fuzz/game.h"
#include "fuzz/host.h"
#include "fuzz/scratch.h"
#include "server/accounts/parked.h"
#include "server/cluster/records.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/storage/backup.h"
#include "world/storage/builder.h"
#include "world/storage/history_keys.h"
#include "world/storage/parts.h"
#include "world/storage/record.h"
#include "world/storage/spare.h"
#include "world/transfer/file_parts.h"
#include "world/transfer/world_file.h"
#include "world/transfer/world_jobs.h"
#include "world_tool/reading.h"
#include "world_tool/tool.h"

#define WORLD FUZZ_USER_DIR "/world"

/* A small world with something in every table, as a crash would leave it. */
static struct {
    vx_writer records; /* pieces: a table, a key as a blob, a value */
    vx_file database, spare, backup, export;
} sample;

static vx_err note_record(void *table, const vx_record *record) {
    FUZZ_OK(record->damage);
    vx_write_u8(&sample.records, (uint8_t) * (const vx_table *)table);
    vx_write_blob(&sample.records, record->key);
    vx_write_raw(&sample.records, record->value.data, record->value.size);
    fuzz_end_piece(&sample.records);
    return VX_OK;
}

static void copy_world(vx_store *store) {
    vx_snapshot *snapshot;
    FUZZ_OK(vx_store_snapshot(store, &snapshot));
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        const size_t before = sample.records.size;
        FUZZ_OK(vx_pages_scan(&snapshot->pages, table, (vx_key_range){0}, note_record, &table));
        if (sample.records.size == before)
            vx_panic("the sample has nothing in \"%s\"", vx_table_name(table));
    }
    const int file = open(fuzz_write_file("backup", (vx_bytes){0}), O_WRONLY | O_CLOEXEC);
    vx_backup_entry entry = {"mods/a/mod.conf", VX_SOURCE_DIR "/config/game/base/mod.conf"};
    const vx_backup_extras extras = {
        vx_text_bytes("a key"), vx_text_bytes("a = 1"), {&entry, 1, 1}};
    FUZZ_OK(vx_backup_write(&(vx_backup_file){file, "backup", NULL, NULL}, snapshot, &extras, 1,
                            &(vx_backup_summary){0}));
    close(file);
    vx_snapshot_close(snapshot);
    FUZZ_OK(vx_file_read(fuzz_path("backup"), SIZE_MAX / 2, &sample.backup));
    FUZZ_OK(vx_file_read(fuzz_path(WORLD "/" VX_DATA_FILE), SIZE_MAX / 2, &sample.database));
}

static vx_err run_job(vx_world_job *job, vx_pool *pool, vx_save *root) {
    vx_err err = VX_OK;
    for (bool done = false; !done && !err; vx_pool_poll(pool)) {
        err = vx_world_job_step(job, &done);
        vx_save_commit(root);
        FUZZ_OK(vx_store_sync(vx_save_store(root)));
    }
    vx_world_job_destroy(job);
    return err;
}

static void export_world(vx_save *root, const vx_world_record *record) {
    const vx_world_file file = {
        .descriptor = open(fuzz_write_file("export", (vx_bytes){0}), O_WRONLY | O_CLOEXEC),
        .name = "export"};
    vx_store *frozen;
    FUZZ_OK(vx_store_freeze(vx_save_store(root), &frozen));
    FUZZ_OK(vx_world_export(&file, frozen, record, &(vx_world_file_summary){0}));
    vx_store_release(frozen);
    close(file.descriptor);
    FUZZ_OK(vx_file_read(fuzz_path("export"), SIZE_MAX / 2, &sample.export));
}

/* A copy of main, which the next start loads, and in which Ann has been. */
static void add_second_world(const fuzz_host *host) {
    vx_game *main = host->server->worlds->main;
    vx_store *store = vx_save_store(main->save);
    vx_world_record record = *main->record;
    export_world(main->save, &record);
    record.number = vx_world_number_take(main->save);
    record.open = true;
    strcpy(record.name, "copy");
    vx_world_record_put(store, &record);
    vx_parked parked = {0};
    vx_parked_put_place(store, 1, &parked, &(vx_parked_place){.world = record.number});
    vx_parked_free(&parked);
    vx_pool *pool;
    FUZZ_OK(vx_pool_create(0, &pool));
    const vx_world_job_host job_host = {.root = main->save, .pool = pool};
    FUZZ_OK(run_job(vx_world_copy_start(&job_host, 0, record.number), pool, main->save));
    vx_pool_destroy(pool);
}

/* Only a member of a cluster, and a world with a long history, would have these. */
static void add_rare_records(vx_store *store) {
    vx_writer value = {0};
    uint8_t number[VX_OUTBOX_KEY_SIZE];
    vx_outbox_record_write(&value, 1, "mark", (vx_bytes){0});
    vx_store_put(store, VX_TABLE_CLUSTER, vx_outbox_key(1, number), vx_writer_bytes(&value));
    const vx_store_key list = vx_history_key_in(vx_history_region_key(vx_i3(0, -1, 0)), 2);
    vx_store_put(store, VX_TABLE_HISTORY, vx_store_key_bytes(&list), vx_text_bytes("\x01\x38"));
    value.size = 0;
    vx_write_u64(&value, 2);
    vx_store_put(store, VX_TABLE_HISTORY, vx_text_bytes("e"), vx_writer_bytes(&value));
    vx_writer_free(&value);
}

static void make_sample(void) {
    if (sample.records.size)
        return;
    fuzz_host host = {0};
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(&host));
    VX_ASSERT(fuzz_host_join(&host, 0));
    fuzz_host_furnish(&host);
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("warn Ann be careful")));
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("admit known")));
    add_rare_records(vx_save_store(host.server->worlds->main->save));
    add_second_world(&host);
    copy_world(vx_save_store(host.server->worlds->main->save));
    fuzz_host_stop(&host);
    FUZZ_OK(vx_file_read(fuzz_path(WORLD "/" VX_SPARE_FILE), VX_SPARE_MAX_SIZE, &sample.spare));
}

/* ---- Records ---- */

/* Of two with one key, the first stays. */
static void add_records(vx_builder *builder, vx_bytes pieces) {
    vx_writer sealed = {0};
    for (vx_bytes piece; fuzz_take_piece(&pieces, &piece);) {
        vx_reader reader = vx_reader_of(piece);
        const vx_table table = vx_read_u8(&reader) % VX_TABLE_COUNT;
        const vx_bytes key = vx_read_blob(&reader, VX_STORE_MAX_KEY);
        if (!key.size)
            continue;
        vx_record_seal(&sealed, table, key, vx_read_raw(&reader, vx_reader_left(&reader)));
        const vx_err err = vx_builder_add(builder, table, key, vx_writer_bytes(&sealed));
        VX_ASSERT(!err || err == VX_ERR_EXISTS);
    }
    vx_writer_free(&sealed);
}

/* The input's records replace the sample's, or join them. */
static void build_world(vx_bytes input) {
    make_sample();
    fuzz_host_wipe();
    vx_builder *builder;
    FUZZ_OK(vx_builder_open(fuzz_path(WORLD), &builder));
    add_records(builder, input);
    add_records(builder, vx_writer_bytes(&sample.records));
    FUZZ_OK(vx_builder_finish(builder, VX_OK));
}

/* The server reads every table. Returns whether it refused nothing. */
static bool serve_world(void) {
    static const char *const lines[] = {
        "actors",
        "inspect 2",
        "inspect 3",
        "inspect Ann",
        "inventory Ann",
        "players",
        "sky",
        "role show guard",
        "role of Ann",
        "area at 1 1 1",
        "bans",
        "whois Ann",
        "seen",
        "admit",
        "player export Ann",
        "invites",
        "token list",
        "audit",
        "history 2 -1 0",
        "rollback Ann 1h",
        "block-data 1 3 0",
        "setblock 1 3 0 stone",
        "setblock 1 1 1 stone",
        "spawn walker 4 0 1",
    };
    fuzz_host host = {.now_ms = 5000};
    bool sound = FUZZ_ACCEPTS(fuzz_host_start(&host));
    if (sound) {
        sound = fuzz_host_join(&host, 0);
        for (size_t i = 0; i < VX_COUNT(lines); i++)
            sound &= FUZZ_ACCEPTS(fuzz_host_command(&host, vx_text_bytes(lines[i])));
        fuzz_host_stop(&host);
    }
    return sound;
}

static void run_records(vx_bytes input) {
    build_world(input);
    const bool sound = serve_world();
    VX_ASSERT(sound || input.size);
}

static void sow_records(void) {
    enum { MOST_OF_A_TABLE = 4 };
    make_sample();
    fuzz_seed((vx_bytes){0});
    int counts[VX_TABLE_COUNT] = {0};
    vx_bytes pieces = vx_writer_bytes(&sample.records);
    for (vx_bytes piece; fuzz_take_piece(&pieces, &piece);)
        if (counts[piece.data[0]]++ < MOST_OF_A_TABLE || piece.data[0] == VX_TABLE_JOURNAL ||
            piece.data[0] == VX_TABLE_META)
            fuzz_seed(piece);
}

/* ---- Pages ---- */

static vx_err touch_record(void *user, vx_bytes key, vx_bytes sealed) {
    (void)user;
    vx_record_open(VX_TABLE_META, key, sealed);
    return VX_OK;
}

static vx_err pass_over_loss(void *user, vx_bytes low, vx_bytes high) {
    return touch_record(user, low, high);
}

static vx_err count_record(void *count, const vx_record *record) {
    (void)record;
    ++*(size_t *)count;
    return VX_OK;
}

/* Returns whether the file is sound. */
static bool read_pages(vx_pages *pages) {
    if (!FUZZ_ACCEPTS(vx_pages_read_headers(pages)))
        return false;
    for (size_t page = 0; page < sample.database.size / pages->page_size; page++) {
        vx_pages other = *pages;
        vx_pages_try_directory(&other, page);
        FUZZ_ACCEPTS(vx_pages_salvage(pages, page, touch_record, NULL));
    }
    if (!FUZZ_ACCEPTS(vx_pages_read_directory(pages)))
        return false;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        FUZZ_ACCEPTS(
            vx_pages_walk(pages, pages->tables[table],
                          &(vx_page_walk){.record = touch_record, .lost = pass_over_loss}));
    return FUZZ_ACCEPTS(vx_pages_check_format(pages)) && FUZZ_ACCEPTS(vx_pages_verify(pages, true));
}

/* LMDB trusts its pages, so it must be safe on any that the reader calls sound. */
static void use_store(const vx_pages *pages) {
    vx_store_def def = vx_store_def_default();
    def.directory = fuzz_path(WORLD);
    def.threadless = true;
    vx_store *store;
    if (!FUZZ_ACCEPTS(vx_store_open(&def, &store)))
        return;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        size_t count = 0;
        if (FUZZ_ACCEPTS(vx_store_scan(store, table, (vx_bytes){0}, 0, count_record, &count)))
            VX_ASSERT(count == pages->tables[table].records);
        vx_store_put(store, table, vx_text_bytes("key"), (vx_bytes){sample.database.data, 1500});
    }
    vx_store_commit(store);
    FUZZ_ACCEPTS(vx_store_close(store));
}

/* Each piece is an offset in the sample's database, and the bytes to put there. Returns whether
 * that changes it. */
static bool patch_world(vx_bytes input) {
    make_sample();
    const size_t size = sample.database.size;
    uint8_t *file = vx_copy(sample.database.data, size);
    for (vx_bytes piece; fuzz_take_piece(&input, &piece);) {
        vx_reader reader = vx_reader_of(piece);
        const size_t at = vx_read_u32(&reader) % size;
        if (!reader.failure)
            memcpy(file + at, piece.data + reader.at, VX_MIN(vx_reader_left(&reader), size - at));
    }
    fuzz_host_wipe();
    fuzz_write_file(WORLD "/" VX_DATA_FILE, (vx_bytes){file, size});
    const bool changed = memcmp(file, sample.database.data, size) != 0;
    free(file);
    return changed;
}

static void run_pages(vx_bytes input) {
    const bool changed = patch_world(input);
    vx_pages pages = {.path = fuzz_path(WORLD "/" VX_DATA_FILE)};
    pages.descriptor = open(pages.path, O_RDONLY | O_CLOEXEC);
    if (read_pages(&pages))
        use_store(&pages);
    else
        VX_ASSERT(changed);
    close(pages.descriptor);
}

/* A page has its head at the start, and its entries at the end. */
static void sow_pages(void) {
    enum { SPAN = 160 };
    make_sample();
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t at = 0; at < sample.database.size; at += page_size) {
        const size_t offsets[] = {at, at + page_size - SPAN};
        for (size_t i = 0; i < VX_COUNT(offsets); i++) {
            vx_writer seed = {0};
            vx_write_u32(&seed, (uint32_t)offsets[i]);
            vx_write_raw(&seed, sample.database.data + offsets[i],
                         i || at < 2 * page_size ? SPAN : SPAN / 4);
            fuzz_seed_written(&seed);
        }
    }
}

/* ---- Check and repair ---- */

static bool run_tool(vx_err (*command)(vx_tool *tool)) {
    static const vx_option options[] = {
        {"json", NULL, ""}, {"data-dir", "DIR", ""}, {"mods-dir", "DIR", ""}};
    static const vx_program program = {
        .name = "voxel-world", .options = options, .option_count = VX_COUNT(options)};
    char *words[] = {"voxel-world", "--json", "--data-dir=" VX_SOURCE_DIR "/" FUZZ_DATA,
                     "--mods-dir=" VX_SOURCE_DIR "/" FUZZ_DATA "/mods"};
    vx_args args;
    FUZZ_OK(vx_args_parse(&program, (int)VX_COUNT(words), words, &args));
    vx_tool tool = {.args = &args,
                    .user_dir = vx_copy_string(fuzz_path(FUZZ_USER_DIR)),
                    .world_dir = vx_copy_string(fuzz_path(WORLD)),
                    .answer = json_object()};
    const bool done = FUZZ_ACCEPTS(command(&tool));
    signal(SIGINT, SIG_DFL); /* repair defers them */
    signal(SIGTERM, SIG_DFL);
    json_decref(tool.answer);
    free(tool.user_dir);
    free(tool.world_dir);
    vx_args_free(&args);
    return done;
}

/* A repair leaves a world that passes the check, or changes nothing. */
static void check_and_repair(bool changed) {
    if (run_tool(vx_tool_check))
        return;
    VX_ASSERT(changed);
    vx_file before, after = {0};
    FUZZ_OK(vx_file_read(fuzz_path(WORLD "/" VX_DATA_FILE), SIZE_MAX / 2, &before));
    if (run_tool(vx_tool_repair)) {
        VX_ASSERT(run_tool(vx_tool_check));
        serve_world();
    } else {
        FUZZ_OK(vx_file_read(fuzz_path(WORLD "/" VX_DATA_FILE), SIZE_MAX / 2, &after));
        VX_ASSERT(vx_bytes_equal(vx_file_bytes(&before), vx_file_bytes(&after)));
    }
    vx_file_free(&before);
    vx_file_free(&after);
}

static void run_repair_of_records(vx_bytes input) {
    build_world(input);
    check_and_repair(input.size);
}

static void run_repair_of_pages(vx_bytes input) {
    check_and_repair(patch_world(input));
}

/* ---- The spare file ---- */

static void run_spare(vx_bytes input) {
    fuzz_write_file("spare/" VX_SPARE_FILE, input);
    FUZZ_ACCEPTS(vx_spare_read(fuzz_path("spare"), touch_record, NULL));
}

static void sow_spare(void) {
    make_sample();
    fuzz_seed(vx_file_bytes(&sample.spare));
}

/* ---- Backups ---- */

/* A backup unpacks only if it verifies, and a failure leaves no world. */
static void check_backup(int descriptor) {
    const vx_backup_file file = {descriptor, "backup", NULL, NULL};
    vx_backup_summary verified, unpacked;
    lseek(descriptor, 0, SEEK_SET);
    const bool sound = FUZZ_ACCEPTS(vx_backup_verify(&file, &verified));
    lseek(descriptor, 0, SEEK_SET);
    fuzz_host_wipe();
    if (FUZZ_ACCEPTS(vx_backup_unpack_all(&file, fuzz_path(FUZZ_USER_DIR), &unpacked)))
        VX_ASSERT(sound && unpacked.records == verified.records &&
                  unpacked.files == verified.files);
    else
        VX_ASSERT(!vx_file_exists(fuzz_path(WORLD "/" VX_DATA_FILE)));
    close(descriptor);
}

static void run_backup(vx_bytes input) {
    check_backup(fuzz_open(input));
}

static void sow_backup(void) {
    make_sample();
    fuzz_seed(vx_file_bytes(&sample.backup));
}

/* Each piece is a part's kind and its content. */
static void run_backup_parts(vx_bytes input) {
    vx_parts parts = {.descriptor = fuzz_open((vx_bytes){0}), .name = "a", .what = "backup"};
    FUZZ_OK(vx_parts_write_preamble(&parts, VX_BACKUP_FORMAT));
    for (vx_bytes piece; fuzz_take_piece(&input, &piece);) {
        const uint8_t kind = fuzz_take_byte(&piece);
        FUZZ_OK(vx_parts_write(&parts, kind, piece));
    }
    check_backup(parts.descriptor);
    vx_parts_free(&parts);
}

static void sow_backup_parts(void) {
    make_sample();
    vx_parts parts = {
        .descriptor = fuzz_open(vx_file_bytes(&sample.backup)), .name = "a", .what = "backup"};
    FUZZ_OK(vx_parts_read_preamble(&parts, VX_BACKUP_FORMAT));
    vx_writer seed = {0}, content = {0};
    for (uint8_t kind; !vx_parts_read(&parts, 1 << 20, &kind, &content); content.size = 0)
        fuzz_write_move(&seed, kind, vx_writer_bytes(&content));
    fuzz_seed_written(&seed);
    vx_writer_free(&content);
    close(parts.descriptor);
    vx_parts_free(&parts);
}

/* ---- Exported worlds ---- */

static vx_err import_into(vx_opened *server, int descriptor) {
    vx_world_record record;
    VX_TRY(vx_world_file_peek(descriptor, "export", &record));
    record.number = vx_world_number_take(server->save);
    record.open = true;
    strcpy(record.name, "imported");
    vx_world_record_put(vx_save_store(server->save), &record);
    vx_world_job_host host = {.root = server->save, .types = server->types};
    FUZZ_OK(vx_pool_create(0, &host.pool));
    const vx_err err = run_job(vx_world_import_start(&host, record.number, descriptor, "export"),
                               host.pool, server->save);
    vx_pool_destroy(host.pool);
    return err;
}

/* What an import accepts passes the check, and can be loaded. */
static bool check_import(int descriptor) {
    build_world((vx_bytes){0});
    vx_opened server;
    FUZZ_OK(vx_opened_open(fuzz_path(WORLD), NULL, &server));
    const bool accepted = FUZZ_ACCEPTS(import_into(&server, descriptor));
    vx_opened_close(&server);
    close(descriptor);
    if (accepted) {
        VX_ASSERT(run_tool(vx_tool_check));
        serve_world();
    }
    return accepted;
}

/* The sample's three parts before its end. */
static void read_export(vx_writer parts[VX_PART_END]) {
    make_sample();
    vx_parts file = {
        .descriptor = fuzz_open(vx_file_bytes(&sample.export)), .name = "a", .what = "export"};
    FUZZ_OK(vx_parts_read_preamble(&file, VX_WORLD_FILE_FORMAT));
    for (int i = VX_PART_WORLD; i < VX_PART_END; i++)
        FUZZ_OK(vx_parts_read(&file, VX_MAX_WORLD_PART, &(uint8_t){0}, &parts[i]));
    close(file.descriptor);
    vx_parts_free(&file);
}

static void free_export(vx_writer parts[VX_PART_END]) {
    for (int i = 0; i < VX_PART_END; i++)
        vx_writer_free(&parts[i]);
}

/* Puts `value` in the place of the record with that index, and returns how many there are. */
static size_t replace_record(vx_writer *records, size_t index, bool as_key, vx_bytes value) {
    vx_slice slice = {0};
    vx_reader reader = vx_reader_of(vx_writer_bytes(records));
    vx_table table;
    for (vx_record record; vx_slice_next(&reader, &table, &record);) {
        if (slice.count == index)
            *(as_key ? &record.key : &record.value) = value;
        vx_slice_add(&slice, table, record.key, record.value);
    }
    vx_writer_free(records);
    *records = slice.bytes;
    return slice.count;
}

/* Two bytes say what the rest replaces in the sample: a part, or a record's value or key. */
static void run_export(vx_bytes input) {
    vx_writer parts[VX_PART_END] = {0};
    read_export(parts);
    const bool unchanged = input.size == 0;
    const uint8_t what = fuzz_take_byte(&input), index = fuzz_take_byte(&input);
    const size_t count = replace_record(
        &parts[VX_PART_RECORDS], what >= VX_PART_END ? index : SIZE_MAX, what > VX_PART_END, input);
    vx_parts file = {.descriptor = fuzz_open((vx_bytes){0}), .name = "a", .what = "export"};
    FUZZ_OK(vx_parts_write_preamble(&file, VX_WORLD_FILE_FORMAT));
    for (int kind = VX_PART_WORLD; kind < VX_PART_END; kind++)
        FUZZ_OK(vx_parts_write(&file, (uint8_t)kind,
                               kind == what ? input : vx_writer_bytes(&parts[kind])));
    vx_write_varint(&parts[0], count);
    FUZZ_OK(vx_parts_write(&file, VX_PART_END, vx_writer_bytes(&parts[0])));
    const bool accepted = check_import(file.descriptor);
    VX_ASSERT(accepted || !unchanged);
    vx_parts_free(&file);
    free_export(parts);
}

static void seed_export(int what, size_t index, vx_bytes content) {
    vx_writer seed = {0};
    vx_write_u8(&seed, (uint8_t)what);
    vx_write_u8(&seed, (uint8_t)index);
    vx_write_raw(&seed, content.data, content.size);
    fuzz_seed_written(&seed);
}

static void sow_export(void) {
    enum { MOST_OF_A_TABLE = 2 };
    vx_writer parts[VX_PART_END] = {0};
    read_export(parts);
    fuzz_seed((vx_bytes){0});
    seed_export(VX_PART_WORLD, 0, vx_writer_bytes(&parts[VX_PART_WORLD]));
    seed_export(VX_PART_MEMBERS, 0, vx_writer_bytes(&parts[VX_PART_MEMBERS]));
    int counts[VX_TABLE_COUNT] = {0};
    vx_reader reader = vx_reader_of(vx_writer_bytes(&parts[VX_PART_RECORDS]));
    vx_table table;
    vx_record record;
    for (size_t index = 0; vx_slice_next(&reader, &table, &record); index++) {
        if (counts[table]++ < MOST_OF_A_TABLE || table == VX_TABLE_META)
            seed_export(VX_PART_END, index, record.value);
        if (counts[table] == 1)
            seed_export(VX_PART_END + 1, index, record.key);
    }
    free_export(parts);
}

const fuzz_target fuzz_records_target = {
    "records",
    .max_size = 6000,
    .quick_mutations = 200,
    .decoders = {{run_records, sow_records},
                 {run_pages, sow_pages},
                 {run_spare, sow_spare},
                 {run_backup, sow_backup},
                 {run_backup_parts, sow_backup_parts},
                 {run_repair_of_records, sow_records},
                 {run_repair_of_pages, sow_pages},
                 {run_export, sow_export}},
};
