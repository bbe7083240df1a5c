/* What core reads: JSON, text files, typed words, buffers, zstd frames and the command line. */
#include <float.h>
#include <math.h>

#include "core/args.h"
#include "core/compress.h"
#include "core/dates.h"
#include "core/json.h"
#include "core/spans.h"
#include "core/text.h"
#include "fuzz/fuzz.h"

static void read_as_everything(const vx_json *node, int depth) {
    VX_ASSERT(depth <= VX_JSON_MAX_DEPTH && node->line >= 1);
    int integer = 0;
    float number = 0;
    vx_vec3 vector = {0};
    const char *text = "";
    if (FUZZ_ACCEPTS(vx_json_int(node, NULL, -1000, INT32_MAX, &integer)))
        VX_ASSERT(integer >= -1000);
    if (FUZZ_ACCEPTS(vx_json_float(node, NULL, -FLT_MAX, FLT_MAX, &number)))
        VX_ASSERT(isfinite(number));
    if (FUZZ_ACCEPTS(vx_json_vec3(node, NULL, -1, 1, &vector)))
        VX_ASSERT(vx_v3_dot(vector, vector) <= 3);
    if (FUZZ_ACCEPTS(vx_json_string(node, NULL, 16, &text)))
        VX_ASSERT(strlen(text) <= 16 && vx_text_is_utf8(text, strlen(text)));
    FUZZ_ACCEPTS(vx_json_int64(node, NULL, INT64_MIN, INT64_MAX, &(int64_t){0}));
    FUZZ_ACCEPTS(vx_json_ivec3(node, NULL, INT32_MIN, INT32_MAX, &(vx_ivec3){0}));
    FUZZ_ACCEPTS(vx_json_bool(node, NULL, &(bool){0}));
    FUZZ_ACCEPTS(vx_json_id(node, NULL, "base", &(vx_id){0}));
    FUZZ_ACCEPTS(vx_json_word(node, NULL, VX_JSON_KEYS("one", "two"), &integer));
    FUZZ_ACCEPTS(vx_json_check_keys(node, VX_JSON_KEYS("format", "boxes")));
    VX_EACH (item, node)
        read_as_everything(item, depth + 1);
}

static void run_json(vx_bytes input) {
    vx_json *root, *again;
    if (!FUZZ_ACCEPTS(vx_json_parse("a.json", input, &root)))
        return;
    FUZZ_ACCEPTS(vx_json_check_format(root, 1));
    read_as_everything(root, 0);
    char *plain = json_dumps(root->value, JSON_COMPACT);
    FUZZ_OK(vx_json_parse("b.json", vx_text_bytes(plain), &again));
    VX_ASSERT(json_equal(root->value, again->value));
    free(plain);
    vx_json_free(again);
    vx_json_free(root);
}

static void sow_json(void) {
    fuzz_seed_files("config/game/base/{spawns,shapes/stair}.json");
    fuzz_seed_text("\xef\xbb\xbf{\"Format\": 1, // why\r\n \"a\": [0.5, -1, 1e3,], /* \" */\n"
                   "\"b\\u00e9\\\"\": {\"c\": null, \"d\": true, \"e\": \"base:two\"},}");
    fuzz_seed((vx_bytes){(const uint8_t *)"\xff\xfe[\0001\0]\0", 8});
}

static void run_text_file(vx_bytes input) {
    char *text;
    if (!FUZZ_ACCEPTS(vx_text_decode("a.txt", input, &text)))
        return;
    VX_ASSERT(vx_text_is_utf8(text, strlen(text)) && !strchr(text, '\r'));
    free(text);
}

static void sow_text_file(void) {
    fuzz_seed_text("\xef\xbb\xbfone\r\ntw\xc3\xb6\rthree \xf0\x9f\x99\x82\n");
    fuzz_seed((vx_bytes){(const uint8_t *)"\xfe\xff\0a\0\r\0\n\xd8\x3d\xde\x42", 12});
}

static void check_copies(const char *text, size_t capacity) {
    char *out = vx_alloc(capacity, 1);
    VX_ASSERT(vx_text_is_printable(vx_text_escape(out, capacity, text)));
    vx_text_copy(out, capacity, text);
    VX_ASSERT(strncmp(out, text, strlen(out)) == 0);
    VX_ASSERT(!vx_text_is_utf8(text, strlen(text)) || vx_text_is_utf8(out, strlen(out)));
    free(out);
}

static void check_word(const char *word) {
    int64_t integer;
    double number;
    vx_id id, again;
    if (FUZZ_ACCEPTS(vx_parse_int(word, -5, INT64_MAX, &integer)))
        VX_ASSERT(integer >= -5);
    if (FUZZ_ACCEPTS(vx_parse_float(word, -DBL_MAX, DBL_MAX, &number)))
        VX_ASSERT(isfinite(number));
    if (FUZZ_ACCEPTS(vx_parse_duration(word, &integer)))
        VX_ASSERT(integer >= 0 && integer <= 36600 * VX_MS_PER_DAY);
    vx_span span;
    if (FUZZ_ACCEPTS(vx_parse_span(word, 20000 * VX_MS_PER_DAY, &span)))
        VX_ASSERT(span.from_ms <= span.to_ms);
    const char *mention = vx_find_duration(word);
    VX_ASSERT(!mention || (mention >= word && *mention));
    if (FUZZ_ACCEPTS(vx_id_parse(word, "base", &id))) {
        VX_ASSERT(!strchr(id.text, '.') && vx_id_path(&id)[0] != '/');
        FUZZ_OK(vx_id_parse(id.text, NULL, &again));
        VX_ASSERT(strcmp(id.text, again.text) == 0);
    }
    FUZZ_ACCEPTS(vx_parse_bool(word, &(bool){0}));
    vx_nearest nearest = {.word = word};
    vx_nearest_offer(&nearest, "stone");
    VX_ASSERT(nearest.best);
}

static void run_words(vx_bytes input) {
    const size_t capacity = 1 + (size_t)fuzz_take_byte(&input);
    char *line = fuzz_text_of(input), *words[8];
    size_t count;
    check_copies(line, capacity);
    check_word(line);
    if (FUZZ_ACCEPTS(vx_text_split(vx_text_trim(line), words, VX_COUNT(words), &count)))
        for (size_t i = 0; i < count; i++)
            check_word(words[i]);
    free(line);
}

static void sow_words(void) {
    fuzz_seed_text("\x10 -12 2.5e3 1h30m \"a \\\" b\" Mod:some/thing yes \xe2\x80\xae\x1b");
}

/* What one kind of field gives is written again, and must give the same bytes the second time. */
static void copy_field(uint8_t kind, vx_reader *reader, vx_writer *out) {
    char text[24] = "";
    switch (kind % 8) {
    case 0:
        vx_write_varint(out, vx_read_varint(reader, UINT64_MAX >> kind / 4));
        break;
    case 1:
        vx_write_svarint(out, vx_read_svarint(reader));
        break;
    case 2: {
        const vx_vec3 vector = vx_read_vec3(reader);
        VX_ASSERT(reader->failure || isfinite((double)vector.x + vector.y + vector.z));
        vx_write_vec3(out, vector);
        break;
    }
    case 3: {
        const double number = vx_read_f64(reader);
        VX_ASSERT(reader->failure || isfinite(number));
        vx_write_f64(out, number);
        break;
    }
    case 4:
        vx_write_ivec3(out, vx_read_ivec3(reader));
        break;
    case 5:
        vx_write_blob(out, vx_read_blob(reader, kind));
        break;
    case 6:
        vx_read_string(reader, text, sizeof text);
        VX_ASSERT(reader->failure || vx_text_is_utf8(text, strlen(text)));
        vx_write_string(out, text);
        break;
    default:
        vx_write_bool(out, vx_read_bool(reader));
        vx_write_u16(out, vx_read_u16(reader));
        vx_write_u64(out, vx_read_u64(reader));
    }
}

static vx_err copy_fields(vx_bytes fields, vx_writer *out) {
    vx_reader reader = vx_reader_of(fields);
    while (!reader.failure && vx_reader_left(&reader)) {
        const uint8_t kind = vx_read_u8(&reader);
        vx_write_u8(out, kind);
        copy_field(kind, &reader, out);
        VX_ASSERT(reader.at <= reader.size);
    }
    return vx_reader_check(&reader);
}

static void run_buffer(vx_bytes input) {
    vx_writer once = {0}, twice = {0};
    if (FUZZ_ACCEPTS(copy_fields(input, &once))) {
        FUZZ_OK(copy_fields(vx_writer_bytes(&once), &twice));
        VX_ASSERT(once.size <= input.size);
        VX_ASSERT(vx_bytes_equal(vx_writer_bytes(&once), vx_writer_bytes(&twice)));
    }
    vx_writer_free(&once);
    vx_writer_free(&twice);
}

static void sow_buffer(void) {
    for (char kind = 0; kind < 8; kind++)
        fuzz_seed((vx_bytes){(const uint8_t[16]){(uint8_t)kind, 1, 'a'}, 16});
}

static void run_compressed(vx_bytes input) {
    enum { MOST = 4096 };
    vx_writer plain = {0};
    if (FUZZ_ACCEPTS(vx_decompress(&plain, input, MOST)))
        VX_ASSERT(plain.size <= MOST);
    vx_writer_free(&plain);
}

static void sow_compressed(void) {
    vx_writer frame = {0};
    vx_compress(&frame, vx_text_bytes("stone stone stone stone stone stone air air air"));
    fuzz_seed_written(&frame);
}

static void run_arguments(vx_bytes input) {
    static const vx_option options[] = {{"port", "N", ""}, {"json", NULL, ""}};
    static const vx_program program = {"a", .options = options, .option_count = VX_COUNT(options),
                                       .takes_positionals = true};
    char *line = fuzz_text_of(input), *words[16];
    size_t count;
    vx_args args;
    int64_t port = 0;
    /* --help and --version would print. */
    if (!vx_text_split(line, words, VX_COUNT(words), &count) && count &&
        !memmem(input.data, input.size, "h", 1) && !memmem(input.data, input.size, "v", 1) &&
        FUZZ_ACCEPTS(vx_args_parse(&program, (int)count, words, &args))) {
        FUZZ_ACCEPTS(vx_args_int(&args, "port", 0, 65535, &port));
        VX_ASSERT(port >= 0 && port <= 65535 && args.positionals.count < count);
        vx_args_free(&args);
    }
    free(line);
}

static void sow_arguments(void) {
    fuzz_seed_text("a --port 1 --json -3 --port=80 word -- --json");
}

const fuzz_target fuzz_core_target = {
    "core",
    .max_size = 1024,
    .quick_mutations = 10000,
    .decoders = {{run_json, sow_json},
                 {run_text_file, sow_text_file},
                 {run_words, sow_words},
                 {run_buffer, sow_buffer},
                 {run_compressed, sow_compressed},
                 {run_arguments, sow_arguments}},
};
