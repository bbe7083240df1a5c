/* Recordings, replayed by the real server. Each piece of an input is a fact's kind and its fields,
 * and the target seals them. */
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "fuzz/scratch.h"
#include "server/admin/digest.h"
#include "server/replay/replay.h"
#include "server/tape/files.h"
#include "world/storage/backup.h"

enum { MAX_STEPS = 100 };

/* One real run. */
static struct {
    vx_file file;
    vx_bytes backup;
    vx_writer start; /* the first turn, with the settings and the game's files */
    vx_writer turns; /* the others, as pieces */
} sample;

static bool skips_hashes;

/* The linker puts this between the server and its hashes, so that a changed run can go on.
 * NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __real_vx_digest_step(vx_digest *digest);
void __wrap_vx_digest_step(vx_digest *digest);

void __wrap_vx_digest_step(vx_digest *digest) {
    if (!skips_hashes)
        __real_vx_digest_step(digest);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void record(const char *path) {
    fuzz_host host = {.record_path = path};
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(&host));
    VX_ASSERT(fuzz_host_join(&host, 0));
    fuzz_host_furnish(&host);
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("history 2 0 2")));
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("level save a 0 0 0 1 1 1")));
    FUZZ_ACCEPTS(fuzz_host_command(&host, vx_text_bytes("level load a")));
    FUZZ_OK(fuzz_host_command(&host, vx_text_bytes("reload-mod demo")));
    fuzz_host_stop(&host);
}

static void split_facts(vx_bytes facts) {
    for (vx_reader reader = vx_reader_of(facts); vx_reader_left(&reader);) {
        const uint8_t kind = vx_read_u8(&reader);
        const vx_bytes fields = vx_read_blob(&reader, facts.size);
        FUZZ_OK(vx_reader_check(&reader));
        if (sample.turns.size || (kind > VX_ENTRY_START && kind <= VX_ENTRY_END)) {
            fuzz_write_move(&sample.turns, kind, fields);
        } else {
            vx_write_u8(&sample.start, kind);
            vx_write_blob(&sample.start, fields);
        }
    }
}

static vx_parts parts_of(int descriptor) {
    return (vx_parts){.descriptor = descriptor, .name = "a", .what = VX_RECORDING_WORD};
}

static void make_sample(void) {
    if (sample.file.data)
        return;
    record(fuzz_path("sample"));
    FUZZ_OK(vx_file_read(fuzz_path("sample"), 1 << 20, &sample.file));
    vx_parts parts = parts_of(fuzz_open(vx_file_bytes(&sample.file)));
    vx_backup_summary backup;
    FUZZ_OK(vx_backup_verify(&(vx_backup_file){parts.descriptor, "a", NULL, NULL}, &backup));
    sample.backup = (vx_bytes){sample.file.data, backup.bytes};
    FUZZ_OK(vx_parts_read_preamble(&parts, VX_RECORDING_FORMAT));
    vx_writer facts = {0};
    while (!vx_parts_read(&parts, VX_RECORDING_PART_SIZE, &(uint8_t){0}, &facts))
        continue;
    split_facts(vx_writer_bytes(&facts));
    vx_writer_free(&facts);
    close(parts.descriptor);
    vx_parts_free(&parts);
}

/* Returns a file at its start. The facts are cut into two parts, wherever their middle is. */
static int seal(vx_bytes backup, vx_bytes facts) {
    vx_parts parts = parts_of(fuzz_open(backup));
    const size_t half = facts.size / 2;
    lseek(parts.descriptor, 0, SEEK_END);
    FUZZ_OK(vx_parts_write_preamble(&parts, VX_RECORDING_FORMAT));
    FUZZ_OK(vx_parts_write(&parts, VX_RECORDING_FACTS, (vx_bytes){facts.data, half}));
    FUZZ_OK(vx_parts_write(&parts, VX_RECORDING_FACTS,
                           (vx_bytes){facts.data + half, facts.size - half}));
    lseek(parts.descriptor, 0, SEEK_SET);
    vx_parts_free(&parts);
    return parts.descriptor;
}

/* Returns whether it has added a hash. */
static bool append_facts(vx_writer *facts, vx_bytes pieces, bool with_hashes) {
    bool hashed = false;
    for (vx_bytes piece; fuzz_take_piece(&pieces, &piece);) {
        const uint8_t kind = fuzz_take_byte(&piece);
        if (with_hashes || kind != VX_FACT_HASH) {
            vx_write_varint(facts, kind);
            vx_write_blob(facts, piece);
            hashed |= kind == VX_FACT_HASH;
        }
    }
    return hashed;
}

static vx_err replay(vx_bytes facts, bool hashed, vx_replay_summary *summary) {
    const vx_replay_def def = {.descriptor = seal(sample.backup, facts),
                               .name = "a",
                               .root = fuzz_path("replay"),
                               .until_tick = MAX_STEPS};
    vx_file_remove_tree(def.root);
    FUZZ_OK(vx_file_make_dirs(def.root));
    skips_hashes = !hashed;
    const vx_err err = vx_replay_run(&def, summary);
    skips_hashes = false;
    close(def.descriptor);
    return err;
}

/* The input follows the sample's first turn, and may add facts to it. */
static void run_turns(vx_bytes input) {
    make_sample();
    vx_writer facts = {0};
    vx_write_raw(&facts, sample.start.data, sample.start.size);
    const bool hashed = append_facts(&facts, input, true);
    vx_replay_summary summary;
    const bool agreed = FUZZ_ACCEPTS(replay(vx_writer_bytes(&facts), hashed, &summary));
    if (vx_bytes_equal(input, vx_writer_bytes(&sample.turns)))
        VX_ASSERT(agreed && summary.complete && summary.checks);
    vx_writer_free(&facts);
}

/* Without its hashes, a run that has been changed goes on for longer. */
static void sow_turns(void) {
    make_sample();
    fuzz_seed(vx_writer_bytes(&sample.turns));
    vx_writer unchecked = {0};
    vx_bytes pieces = vx_writer_bytes(&sample.turns);
    for (vx_bytes piece; fuzz_take_piece(&pieces, &piece);) {
        const uint8_t kind = fuzz_take_byte(&piece);
        if (kind != VX_FACT_HASH)
            fuzz_write_move(&unchecked, kind, piece);
        if (kind == VX_ENTRY_CALL_END && piece.data[0] == 1)
            fuzz_seed(vx_writer_bytes(&unchecked));
    }
    fuzz_seed_written(&unchecked);
}

/* The input is the first turn's own fields, and then further settings. */
static void run_start(vx_bytes input) {
    make_sample();
    vx_writer facts = {0};
    vx_bytes fields = {0};
    fuzz_take_piece(&input, &fields);
    vx_write_u8(&facts, VX_ENTRY_START);
    vx_write_blob(&facts, fields);
    vx_reader start = vx_reader_of(vx_writer_bytes(&sample.start));
    vx_read_u8(&start);
    vx_read_blob(&start, start.size);
    vx_write_raw(&facts, start.data + start.at, vx_reader_left(&start));
    append_facts(&facts, input, false);
    append_facts(&facts, vx_writer_bytes(&sample.turns), false);
    FUZZ_ACCEPTS(replay(vx_writer_bytes(&facts), false, &(vx_replay_summary){0}));
    vx_writer_free(&facts);
}

static void sow_start(void) {
    make_sample();
    vx_reader start = {.data = sample.start.data, .size = sample.start.size, .at = 1};
    const vx_bytes fields = vx_read_blob(&start, start.size);
    vx_writer seed = {0};
    vx_write_raw(&seed, fields.data, fields.size);
    fuzz_end_piece(&seed);
    fuzz_write_move(&seed, VX_FACT_SETTING, vx_text_bytes("\x12server.max_players\00210\1"));
    fuzz_seed_written(&seed);
}

/* The framing alone: the input is the bytes of the facts. */
static void run_tape(vx_bytes input) {
    const int descriptor = seal((vx_bytes){0}, input);
    vx_replay_summary summary;
    FUZZ_ACCEPTS(vx_replay_verify(descriptor, "a", &summary));
    VX_ASSERT(summary.steps <= input.size);
    close(descriptor);
}

static void sow_tape(void) {
    make_sample();
    vx_writer seed = {0};
    vx_write_raw(&seed, sample.start.data, 2u + sample.start.data[1]);
    append_facts(&seed, (vx_bytes){sample.turns.data, 300}, true);
    fuzz_seed_written(&seed);
}

/* Files stay under the root, and out of the world's folder. */
static void run_files(vx_bytes input) {
    const char *root = fuzz_path("outer/root");
    FUZZ_ACCEPTS(vx_files_unpack(input, root));
    char *world = vx_format("%s/" VX_PACKED_USER "/world", root);
    VX_ASSERT(!vx_file_exists(world));
    free(world);
    vx_file_remove_tree(root);
    VX_ASSERT(rmdir(fuzz_path("outer")) == 0);
}

static void sow_files(void) {
    static const uint8_t packed[] = "\0\x06mods/b\0\1\x0buser/game/a\1b\1\x0emods/a/main.js\1;";
    fuzz_seed((vx_bytes){packed, sizeof packed - 1});
}

const fuzz_target fuzz_recordings_target = {
    "recordings",
    .max_size = 8000,
    .quick_mutations = 80,
    .decoders = {{run_turns, sow_turns},
                 {run_start, sow_start},
                 {run_tape, sow_tape},
                 {run_files, sow_files}},
};
