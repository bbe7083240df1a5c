#include "server/tape/tape.h"

#include "core/text.h"

static bool begins_entry(uint64_t kind) {
    return kind < VX_FACT_SETTING;
}

static void clear_lanes(vx_tape *tape) {
    for (vx_tape_lane *lane = tape->lanes; lane < tape->lanes + VX_FACT_KINDS; lane++)
        lane->observations = lane->facts.count = lane->taken = 0;
}

vx_tape *vx_tape_to_record(vx_spool *spool) {
    vx_tape *tape = VX_NEW(vx_tape);
    tape->spool = spool;
    return tape;
}

vx_err vx_tape_to_replay(int descriptor, const char *name, vx_tape **tape) {
    vx_tape *opened = VX_NEW(vx_tape);
    opened->parts = (vx_parts){.descriptor = descriptor, .name = name, .what = VX_RECORDING_WORD};
    vx_err err = vx_parts_read_preamble(&opened->parts, VX_RECORDING_FORMAT);
    if (err)
        vx_tape_destroy(opened);
    else
        *tape = opened;
    return err;
}

void vx_tape_destroy(vx_tape *tape) {
    if (!tape)
        return;
    vx_spool_destroy(tape->spool);
    for (size_t kind = 0; kind < VX_FACT_KINDS; kind++)
        vx_array_free(&tape->lanes[kind].facts);
    vx_known_files_free(&tape->files);
    vx_writer_free(&tape->draft);
    vx_writer_free(&tape->window);
    vx_parts_free(&tape->parts);
    free(tape);
}

vx_writer *vx_tape_draft(vx_tape *tape) {
    if (tape->draft.capacity > VX_RECORDING_PART_SIZE)
        vx_writer_free(&tape->draft);
    tape->draft.size = 0;
    return &tape->draft;
}

void vx_tape_note(vx_tape *tape, vx_fact kind) {
    uint8_t head[2 * VX_MAX_VARINT_SIZE];
    const uint8_t *end = vx_put_varint(vx_put_varint(head, kind), tape->draft.size);
    vx_spool_append(tape->spool, (vx_bytes){head, (size_t)(end - head)},
                    vx_writer_bytes(&tape->draft));
    if (begins_entry(kind))
        clear_lanes(tape);
}

void vx_tape_note_files(vx_tape *tape, vx_bytes packed) {
    vx_files_write_changes(&tape->files, packed, vx_tape_draft(tape));
    vx_tape_note(tape, VX_FACT_FILES);
}

uint64_t vx_tape_exchange(vx_tape *tape, vx_fact value, uint64_t live) {
    vx_tape_lane *lane = &tape->lanes[value];
    if (tape->spool && live != lane->value) {
        vx_writer *fields = vx_tape_draft(tape);
        vx_write_varint(fields, lane->observations);
        vx_write_varint(fields, lane->value = live);
        vx_tape_note(tape, value);
    } else if (lane->taken < lane->facts.count) {
        vx_reader fields = vx_reader_of(lane->facts.items[lane->taken]);
        if (vx_read_varint(&fields, UINT64_MAX) <= lane->observations) {
            lane->value = vx_read_varint(&fields, UINT64_MAX);
            lane->taken++;
        }
        vx_tape_require(tape, vx_reader_check(&fields));
    }
    lane->observations++;
    return lane->value;
}

bool vx_tape_require(vx_tape *tape, vx_err err) {
    if (err && !tape->failure) {
        tape->failure = err;
        vx_text_copy(tape->message, sizeof tape->message, vx_error_message());
    }
    return !err;
}

/* False at the end of the file, and after a failure. */
static bool read_more(vx_tape *tape) {
    if (tape->next_entry) {
        tape->window.size -= tape->next_entry;
        memmove(tape->window.data, tape->window.data + tape->next_entry, tape->window.size);
        tape->next_entry = 0;
    }
    const size_t before = tape->window.size;
    uint8_t kind = 0;
    vx_err err =
        before > VX_TAPE_MAX_ENTRY
            ? vx_fail(VX_ERR_LIMIT, "an entry has over %d MiB", VX_TAPE_MAX_ENTRY >> 20)
            : vx_parts_read(&tape->parts, 2 * (size_t)VX_RECORDING_PART_SIZE, &kind, &tape->window);
    if (err || kind != VX_RECORDING_FACTS)
        tape->window.size = before;
    return err != VX_ERR_TRUNCATED && vx_tape_require(tape, err);
}

/* How many bytes the whole facts of the next entry take. */
static size_t measure_entry(vx_tape *tape) {
    for (size_t size = 0;;) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&tape->window));
        reader.at = tape->next_entry + size;
        const uint64_t kind = vx_read_varint(&reader, UINT32_MAX);
        if (!reader.failure && size && begins_entry(kind))
            return size;
        vx_read_blob(&reader, VX_TAPE_MAX_ENTRY);
        if (!reader.failure) {
            size = reader.at - tape->next_entry;
        } else if (reader.failure == VX_ERR_TRUNCATED
                       ? !read_more(tape)
                       : !vx_tape_require(tape, vx_reader_check(&reader))) {
            tape->exhausted = true;
            return size;
        }
    }
}

vx_fact vx_tape_next_entry(vx_tape *tape, vx_reader *fields) {
    clear_lanes(tape);
    const size_t size = tape->exhausted ? 0 : measure_entry(tape);
    if (!size || tape->failure)
        return 0;
    vx_reader reader = vx_reader_of((vx_bytes){tape->window.data + tape->next_entry, size});
    tape->next_entry += size;
    const uint64_t entry = vx_read_varint(&reader, UINT32_MAX);
    *fields = vx_reader_of(vx_read_blob(&reader, size));
    for (size_t count = 0; vx_reader_left(&reader); count++) {
        if (count == VX_TAPE_MAX_FACTS) {
            vx_tape_require(tape, vx_fail(VX_ERR_LIMIT, "an entry has over %zu facts", count));
            return 0;
        }
        const uint64_t kind = vx_read_varint(&reader, UINT32_MAX);
        const vx_bytes fact = vx_read_blob(&reader, size);
        if (kind < VX_FACT_KINDS)
            vx_array_push(&tape->lanes[kind].facts, fact);
    }
    if (entry >= VX_ENTRY_START && entry <= VX_ENTRY_END)
        return (vx_fact)entry;
    vx_tape_require(tape, vx_fail(VX_ERR_VERSION, "it has an unknown entry; use a newer release"));
    return 0;
}

bool vx_tape_take(vx_tape *tape, vx_fact kind, vx_reader *fields) {
    vx_tape_lane *lane = &tape->lanes[kind];
    if (lane->taken == lane->facts.count || tape->failure)
        return false;
    *fields = vx_reader_of(lane->facts.items[lane->taken++]);
    return true;
}

bool vx_tape_take_files(vx_tape *tape) {
    vx_reader changes;
    return vx_tape_take(tape, VX_FACT_FILES, &changes) &&
           vx_tape_require(tape,
                           vx_files_unpack((vx_bytes){changes.data, changes.size}, tape->root));
}
