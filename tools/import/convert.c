#include "import/convert.h"

typedef struct conversion {
    const vx_import_model *model;
    const vx_block_types *types;
    vx_block *blocks; /* by cell value */
    bool split;
    vx_import_result *result;
} conversion;

static char *describe(const vx_import_state *state) {
    static const char *const finishes[] = {VX_IMPORT_FINISH_WORDS};
    if (state->name)
        return vx_copy_string(state->name);
    return state->finish ? vx_format("#%06x %s", state->colour, finishes[state->finish])
                         : vx_format("#%06x", state->colour);
}

static int by_source(const void *first, const void *second) {
    const vx_import_guess *a = first, *b = second;
    const int order = strcmp(a->source, b->source);
    return order ? order : a->type - b->type;
}

static int by_count(const void *first, const void *second) {
    const vx_import_guess *a = first, *b = second;
    return a->count == b->count ? by_source(a, b) : a->count < b->count ? 1 : -1;
}

/* States that differ only in their properties make one line. */
static void merge_guesses(vx_import_result *result) {
    vx_import_guess *guesses = result->guesses.items;
    if (!guesses)
        return;
    qsort(guesses, result->guesses.count, sizeof *guesses, by_source);
    size_t kept = 1;
    for (size_t i = 1; i < result->guesses.count; i++) {
        if (by_source(&guesses[kept - 1], &guesses[i]) == 0) {
            guesses[kept - 1].count += guesses[i].count;
            free(guesses[i].source);
        } else {
            guesses[kept++] = guesses[i];
        }
    }
    result->guesses.count = kept;
    qsort(guesses, kept, sizeof *guesses, by_count);
}

static void choose_blocks(conversion *self, const vx_import_table *table) {
    const vx_import_model *model = self->model;
    size_t *counts = vx_alloc(model->states.count + 1, sizeof *counts);
    for (size_t i = 0, volume = vx_import_volume(model->size); i < volume; i++)
        counts[model->cells[i]]++;
    for (size_t cell = 1; cell <= model->states.count; cell++) {
        if (counts[cell] == 0)
            continue;
        const vx_import_state *state = &model->states.items[cell - 1];
        const vx_import_match match = vx_import_table_match(table, state);
        self->blocks[cell] = match.block;
        if (match.block != VX_AIR)
            self->result->blocks += counts[cell];
        if (match.guessed)
            vx_array_push(&self->result->guesses,
                          (vx_import_guess){describe(state), vx_block_type_number(match.block),
                                            counts[cell]});
    }
    free(counts);
    merge_guesses(self->result);
}

static vx_voxels make_chunk(const conversion *self, vx_level_box box, vx_ivec3 chunk) {
    vx_ivec3 from, to;
    for (int axis = 0; axis < 3; axis++) {
        from.v[axis] = VX_MAX(chunk.v[axis] * VX_CHUNK_SIDE, box.low.v[axis]);
        to.v[axis] =
            VX_MIN((chunk.v[axis] + 1) * VX_CHUNK_SIDE, box.low.v[axis] + box.size.v[axis]);
    }
    vx_voxels voxels = {0};
    for (int y = from.y; y < to.y; y++)
        for (int z = from.z; z < to.z; z++)
            for (int x = from.x; x < to.x; x++)
                vx_voxels_set(&voxels, vx_block_index(vx_i3(x, y, z)),
                              self->blocks[*vx_import_cell(self->model, x, y, z)]);
    return voxels;
}

static vx_err format_part(const conversion *self, vx_import_part *part) {
    /* From a chunk's last block on, it touches the most chunks. */
    const vx_ivec3 worst = vx_i3(VX_CHUNK_SIDE - 1, VX_CHUNK_SIDE - 1, VX_CHUNK_SIDE - 1);
    VX_TRY(vx_level_box_check((vx_level_box){worst, part->box.size}));
    vx_level_capture capture = {.box = part->box};
    VX_EACH (type, &self->types->all)
        vx_array_push(&capture.type_ids, (*type)->id);
    const vx_level_box chunks = vx_level_box_chunks(part->box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++)
        vx_array_push(&capture.chunks, make_chunk(self, part->box, vx_level_box_block(chunks, i)));
    const vx_err err = vx_level_capture_format(&capture, &part->text);
    vx_level_capture_free(&capture);
    return err ? vx_fail(VX_ERR_LIMIT, "its text of %zu bytes is over the limit of %d",
                         part->text.size, VX_JSON_MAX_SIZE)
               : VX_OK;
}

static vx_err add_parts(const conversion *self, vx_level_box box) {
    vx_import_part part = {.box = box};
    const vx_err err = format_part(self, &part);
    if (!err) {
        vx_array_push(&self->result->parts, part);
        return VX_OK;
    }
    vx_writer_free(&part.text);
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (box.size.v[axis] > box.size.v[longest])
            longest = axis;
    if (!self->split || box.size.v[longest] == 1)
        return vx_context(err, "%d x %d x %d is too large for one level", box.size.x, box.size.y,
                          box.size.z);
    vx_level_box rest = box;
    box.size.v[longest] /= 2;
    rest.low.v[longest] += box.size.v[longest];
    rest.size.v[longest] -= box.size.v[longest];
    VX_TRY(add_parts(self, box));
    return add_parts(self, rest);
}

vx_err vx_import_convert(const vx_import_model *model, const vx_import_table *table, bool split,
                         vx_import_result *result) {
    *result = (vx_import_result){0};
    conversion self = {model, table->types, vx_alloc(model->states.count + 1, sizeof(vx_block)),
                       split, result};
    choose_blocks(&self, table);
    const vx_err err = add_parts(&self, (vx_level_box){.size = model->size});
    free(self.blocks);
    return err;
}

void vx_import_result_free(vx_import_result *result) {
    VX_EACH (part, &result->parts)
        vx_writer_free(&part->text);
    VX_EACH (guess, &result->guesses)
        free(guess->source);
    vx_array_free(&result->parts);
    vx_array_free(&result->guesses);
}
