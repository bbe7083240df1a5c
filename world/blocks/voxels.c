#include "world/blocks/voxels.h"

#include "core/compress.h"
#include "world/blocks/choices.h"

enum { FORM_UNIFORM, FORM_PALETTE };

enum {
    /* More than a chunk can use, so that edits to the most varied one seldom repack it. */
    WIDEST_PALETTE = VX_CHUNK_VOLUME + 256,
    MAX_PLAIN_SIZE = 2 + VX_CHUNK_VOLUME * (4 + 2),
};

static unsigned bits_for(size_t palette_count) {
    unsigned bits = 1;
    while (palette_count > (size_t)1 << bits)
        bits *= 2;
    return bits;
}

static size_t palette_room(unsigned bits) {
    return bits == 16 ? WIDEST_PALETTE : (size_t)1 << bits;
}

static size_t indices_size(unsigned bits) {
    return (size_t)VX_CHUNK_VOLUME / 8 * bits;
}

/* Leaves the indices unwritten. */
static vx_voxels with_palette(const vx_block *palette, size_t count, unsigned bits) {
    vx_voxels voxels = {.bits = (uint8_t)bits, .palette_count = (uint16_t)count};
    voxels.palette = vx_realloc(NULL, palette_room(bits), sizeof(vx_block));
    voxels.expanded = vx_realloc(NULL, indices_size(bits), 1);
    memcpy(voxels.palette, palette, count * sizeof(vx_block));
    return voxels;
}

static inline void put_slot(uint8_t *indices, unsigned bits, unsigned index, unsigned slot) {
    uint8_t *byte = &indices[index * bits / 8];
    if (bits == 16) {
        byte[0] = (uint8_t)slot;
        byte[1] = (uint8_t)(slot >> 8);
        return;
    }
    unsigned shift = index * bits % 8;
    *byte = (uint8_t)((*byte & ~(((1u << bits) - 1) << shift)) | slot << shift);
}

/* Where `block` is in an ascending list, or where it belongs. */
static size_t sorted_place(const vx_block *sorted, size_t count, vx_block block) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (sorted[middle] < block)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The canonical palette: the blocks in use, ascending and without repeats. Returns its size. */
static size_t sort_used(const vx_block *palette, const bool *used, size_t count, vx_block *sorted) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!used[i])
            continue;
        size_t place = sorted_place(sorted, size, palette[i]);
        if (place < size && sorted[place] == palette[i])
            continue;
        memmove(sorted + place + 1, sorted + place, (size++ - place) * sizeof *sorted);
        sorted[place] = palette[i];
    }
    VX_ASSERT(size > 0);
    return size;
}

vx_voxels vx_voxels_pack(const vx_block *palette, size_t palette_count,
                         const uint8_t choices[VX_CHUNK_VOLUME]) {
    VX_ASSERT(palette_count <= VX_MAX_CHOICES);
    bool used[VX_MAX_CHOICES] = {0};
    vx_block sorted[VX_MAX_CHOICES];
    vx_choices_mark(choices, (unsigned)palette_count, used);
    size_t count = sort_used(palette, used, palette_count, sorted);
    if (count == 1)
        return (vx_voxels){.uniform = sorted[0]};

    uint8_t slots[VX_MAX_CHOICES] = {0};
    unsigned choice_count = 0;
    for (unsigned i = 0; i < palette_count; i++)
        if (used[i]) {
            slots[i] = (uint8_t)sorted_place(sorted, count, palette[i]);
            choice_count = i + 1;
        }
    vx_voxels voxels = with_palette(sorted, count, bits_for(count));
    vx_choices_pack(choices, choice_count, slots, voxels.bits, voxels.expanded);
    voxels.packing = VX_PACKED_CANONICALLY;
    return voxels;
}

/* A copy of palette-packed voxels with the canonical palette and room for `spare` more entries. */
static vx_voxels repack(const vx_voxels *old, size_t spare) {
    bool used[WIDEST_PALETTE] = {0};
    vx_block sorted[VX_CHUNK_VOLUME];
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        used[vx_index_at(old->expanded, old->bits, i)] = true;
    size_t count = sort_used(old->palette, used, old->palette_count, sorted);
    if (count + spare == 1)
        return (vx_voxels){.uniform = sorted[0]};

    uint16_t slots[WIDEST_PALETTE] = {0};
    for (size_t i = 0; i < old->palette_count; i++)
        slots[i] = (uint16_t)sorted_place(sorted, count, old->palette[i]);
    const unsigned bits = bits_for(count + spare);
    vx_voxels voxels = with_palette(sorted, count, bits);
    memset(voxels.expanded, 0, indices_size(bits));
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        put_slot(voxels.expanded, bits, i, slots[vx_index_at(old->expanded, old->bits, i)]);
    return voxels;
}

static unsigned find_or_add_slot(vx_voxels *voxels, vx_block block) {
    for (unsigned slot = 0; slot < voxels->palette_count; slot++)
        if (voxels->palette[slot] == block)
            return slot;
    if (voxels->palette_count == palette_room(voxels->bits)) {
        vx_voxels full = *voxels;
        *voxels = repack(&full, 1);
        vx_voxels_free(&full);
    }
    VX_ASSERT(voxels->palette);
    voxels->palette[voxels->palette_count] = block;
    return voxels->palette_count++;
}

/* ---- The kept encoding ---- */

/* After the palette come its size, as one more entry, and its bytes. */
static vx_bytes kept_encoding(const vx_voxels *voxels) {
    const vx_block *size = voxels->palette + voxels->palette_count;
    return (vx_bytes){(const uint8_t *)(size + 1), *size};
}

static bool keeps_encoding(const vx_voxels *voxels) {
    return vx_voxels_are_encoded(voxels) || vx_voxels_are_patch(voxels);
}

/* Returns the room of `extra` bytes that follows it. */
static uint8_t *keep(vx_voxels *voxels, vx_bytes encoding, size_t extra) {
    const size_t count = voxels->palette_count;
    vx_block *palette = vx_realloc(NULL, (count + 1) * sizeof *palette + encoding.size + extra, 1);
    if (count)
        memcpy(palette, voxels->palette, count * sizeof *palette);
    palette[count] = (vx_block)encoding.size;
    memcpy(palette + count + 1, encoding.data, encoding.size);
    free(voxels->palette);
    voxels->palette = palette;
    return (uint8_t *)(palette + count + 1) + encoding.size;
}

void vx_voxels_keep_encoding(vx_voxels *voxels, vx_bytes encoding) {
    keep(voxels, encoding, 0);
    voxels->packing = VX_PACKED_AND_ENCODED;
}

void vx_voxels_shrink(vx_voxels *voxels) {
    /* Those that edits have made uniform are encoded as such, without indices. */
    if (voxels->expanded && keeps_encoding(voxels) &&
        kept_encoding(voxels).data[0] == FORM_PALETTE) {
        free(voxels->expanded);
        voxels->expanded = NULL;
    }
}

/* ---- Patches ---- */

/* A patch follows the encoding: a byte for the number of runs, and the runs. */
typedef struct __attribute__((packed)) patch_run {
    unsigned first : 12, extra : 4; /* it covers `first` and so many blocks after it */
    uint8_t slot;
} patch_run;

enum { MAX_RUNS = UINT8_MAX, MAX_RUN_EXTRA = 15 };

static const patch_run *kept_runs(const vx_voxels *voxels, size_t *count) {
    const vx_bytes encoding = kept_encoding(voxels);
    *count = encoding.data[encoding.size];
    return (const void *)(encoding.data + encoding.size + 1);
}

bool vx_voxels_keep_as_patch(vx_voxels *voxels, vx_voxels *similar, const uint16_t *differing,
                             size_t count) {
    if (voxels->bits % 16 == 0 || similar->bits % 16 == 0)
        return false;
    const uint8_t *indices = vx_voxels_indices(voxels);
    patch_run runs[MAX_RUNS];
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t slot = (uint8_t)vx_index_at(indices, voxels->bits, differing[i]);
        patch_run *last = run_count ? &runs[run_count - 1] : NULL;
        if (last && last->slot == slot && last->extra < MAX_RUN_EXTRA &&
            last->first + last->extra + 1 == differing[i])
            last->extra++;
        else if (run_count < MAX_RUNS)
            runs[run_count++] = (patch_run){.first = differing[i], .slot = slot};
        else
            return false;
    }
    const vx_bytes encoding = vx_voxels_encoded(similar);
    if (encoding.data[0] != FORM_PALETTE)
        return false;
    uint8_t *patch = keep(voxels, encoding, 1 + run_count * sizeof *runs);
    patch[0] = (uint8_t)run_count;
    memcpy(patch + 1, runs, run_count * sizeof *runs);
    voxels->packing = VX_PACKED_AS_PATCH;
    return true;
}

vx_bytes vx_voxels_similar_encoded(const vx_voxels *voxels) {
    VX_ASSERT(vx_voxels_are_patch(voxels));
    return kept_encoding(voxels);
}

size_t vx_voxels_differing(const vx_voxels *voxels, uint16_t differing[VX_CHUNK_VOLUME]) {
    VX_ASSERT(vx_voxels_are_patch(voxels));
    size_t run_count, count = 0;
    const patch_run *runs = kept_runs(voxels, &run_count);
    for (size_t i = 0; i < run_count; i++)
        for (int k = 0; k <= runs[i].extra; k++)
            differing[count++] = (uint16_t)(runs[i].first + k);
    return count;
}

/* `plain` is the similar voxels, decompressed. Blocks of theirs that the palette lacks are all in
 * the runs. */
static void apply_patch(const vx_voxels *voxels, vx_bytes plain, uint8_t *indices) {
    vx_reader reader = vx_reader_of(plain);
    const unsigned count = vx_read_u16(&reader);
    uint8_t slots[VX_MAX_CHOICES] = {0}, choices[VX_CHUNK_VOLUME];
    for (unsigned i = 0; i < count; i++) {
        const vx_block block = vx_read_u32(&reader);
        for (unsigned slot = 0; slot < voxels->palette_count; slot++)
            if (voxels->palette[slot] == block)
                slots[i] = (uint8_t)slot;
    }
    vx_choices_unpack(plain.data + reader.at, bits_for(count), choices);
    vx_choices_pack(choices, count, slots, voxels->bits, indices);
    size_t run_count;
    const patch_run *runs = kept_runs(voxels, &run_count);
    for (size_t i = 0; i < run_count; i++)
        for (int k = 0; k <= runs[i].extra; k++)
            put_slot(indices, voxels->bits, (unsigned)(runs[i].first + k), runs[i].slot);
}

/* ---- Expanding ---- */

static void copy_indices(const vx_voxels *voxels, uint8_t *copy) {
    const size_t size = indices_size(voxels->bits);
    const uint8_t *indices = __atomic_load_n(&voxels->expanded, __ATOMIC_ACQUIRE);
    if (indices) {
        memcpy(copy, indices, size);
        return;
    }
    const vx_bytes encoding = kept_encoding(voxels);
    vx_writer plain = {0};
    VX_ASSERT(
        !vx_decompress(&plain, (vx_bytes){encoding.data + 1, encoding.size - 1}, MAX_PLAIN_SIZE));
    if (vx_voxels_are_patch(voxels))
        apply_patch(voxels, vx_writer_bytes(&plain), copy);
    else
        memcpy(copy, plain.data + plain.size - size, size);
    vx_writer_free(&plain);
}

const uint8_t *vx_voxels_expand(const vx_voxels *voxels) {
    uint8_t *indices = vx_realloc(NULL, indices_size(voxels->bits), 1), *earlier = NULL;
    copy_indices(voxels, indices);
    if (__atomic_compare_exchange_n(&((vx_voxels *)voxels)->expanded, &earlier, indices, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return indices;
    free(indices); /* another reader was quicker */
    return earlier;
}

/* ---- Changing and copying ---- */

void vx_voxels_set(vx_voxels *voxels, unsigned index, vx_block block) {
    VX_ASSERT(index < VX_CHUNK_VOLUME);
    if (vx_voxels_get(voxels, index) == block)
        return;
    if (voxels->bits == 0) {
        free(voxels->palette);
        *voxels = with_palette(&voxels->uniform, 1, 1);
        memset(voxels->expanded, 0, indices_size(1));
    } else if (keeps_encoding(voxels)) {
        voxels->palette = vx_realloc(voxels->palette, palette_room(voxels->bits), sizeof(vx_block));
    }
    unsigned slot = find_or_add_slot(voxels, block);
    put_slot(voxels->expanded, voxels->bits, index, slot);
    voxels->packing = VX_PACKED_LOOSELY;
}

void vx_voxels_unpack(const vx_voxels *voxels, vx_block blocks[VX_CHUNK_VOLUME]) {
    const unsigned bits = voxels->bits;
    const vx_block *palette = voxels->palette, uniform = voxels->uniform;
    uint8_t indices[2 * VX_CHUNK_VOLUME], choices[VX_CHUNK_VOLUME];
    if (bits)
        copy_indices(voxels, indices);
    if (bits % 16 == 0) {
        for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
            blocks[i] = bits ? palette[vx_index_at(indices, 16, i)] : uniform;
        return;
    }
    vx_choices_unpack(indices, bits, choices);
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        blocks[i] = palette[choices[i]];
}

vx_voxels vx_voxels_copy(const vx_voxels *voxels) {
    if (voxels->bits == 0)
        return (vx_voxels){.uniform = voxels->uniform};
    vx_voxels copy = with_palette(voxels->palette, voxels->palette_count, voxels->bits);
    copy_indices(voxels, copy.expanded);
    if (voxels->packing == VX_PACKED_CANONICALLY)
        copy.packing = VX_PACKED_CANONICALLY;
    return copy;
}

vx_voxels vx_voxels_copy_shrunk(const vx_voxels *voxels) {
    VX_ASSERT(voxels->bits && !voxels->expanded);
    size_t size =
        (voxels->palette_count + (size_t)1) * sizeof(vx_block) + kept_encoding(voxels).size;
    if (vx_voxels_are_patch(voxels)) {
        size_t run_count;
        kept_runs(voxels, &run_count);
        size += 1 + run_count * sizeof(patch_run);
    }
    vx_voxels copy = *voxels;
    copy.palette = vx_copy(voxels->palette, size);
    return copy;
}

void vx_voxels_free(vx_voxels *voxels) {
    free(voxels->palette);
    free(voxels->expanded);
    *voxels = (vx_voxels){0};
}

/* ---- Encoding and decoding ---- */

static void encode_canonical(const vx_voxels *voxels, vx_writer *writer) {
    if (voxels->bits == 0) {
        vx_write_u8(writer, FORM_UNIFORM);
        vx_write_u32(writer, voxels->uniform);
        return;
    }
    vx_writer plain = {0};
    vx_writer_grow(&plain,
                   2 + voxels->palette_count * sizeof(vx_block) + indices_size(voxels->bits));
    vx_write_u16(&plain, voxels->palette_count);
    for (size_t i = 0; i < voxels->palette_count; i++)
        vx_write_u32(&plain, voxels->palette[i]);
    vx_write_raw(&plain, voxels->expanded, indices_size(voxels->bits));
    vx_write_u8(writer, FORM_PALETTE);
    vx_compress(writer, vx_writer_bytes(&plain));
    vx_writer_free(&plain);
}

/* Through the generator's packing where the palette allows, as that is several times faster. */
static vx_voxels canonical_copy(const vx_voxels *voxels) {
    if (voxels->bits == 16)
        return repack(voxels, 0);
    uint8_t choices[VX_CHUNK_VOLUME];
    vx_choices_unpack(vx_voxels_indices(voxels), voxels->bits, choices);
    return vx_voxels_pack(voxels->palette, voxels->palette_count, choices);
}

void vx_voxels_follow_renames(vx_voxels *voxels, const vx_successors *successors) {
    voxels->uniform = vx_block_successor(successors, voxels->uniform);
    bool any = false;
    for (size_t i = 0; successors->count && voxels->bits && i < voxels->palette_count; i++)
        any |= vx_block_successor(successors, voxels->palette[i]) != voxels->palette[i];
    if (!any)
        return;
    vx_voxels_indices(voxels); /* a patch is expanded by its old palette */
    for (size_t i = 0; i < voxels->palette_count; i++)
        voxels->palette[i] = vx_block_successor(successors, voxels->palette[i]);
    const vx_voxels renamed = canonical_copy(voxels);
    vx_voxels_free(voxels);
    *voxels = renamed;
}

static bool is_loose(const vx_voxels *voxels) {
    return voxels->bits && (voxels->packing == VX_PACKED_LOOSELY || vx_voxels_are_patch(voxels));
}

void vx_voxels_encode(const vx_voxels *voxels, vx_writer *writer) {
    if (vx_voxels_are_encoded(voxels)) {
        vx_write_raw(writer, kept_encoding(voxels).data, kept_encoding(voxels).size);
    } else if (is_loose(voxels)) {
        vx_voxels canonical = canonical_copy(voxels);
        encode_canonical(&canonical, writer);
        vx_voxels_free(&canonical);
    } else {
        encode_canonical(voxels, writer);
    }
}

vx_bytes vx_voxels_encoded(vx_voxels *voxels) {
    if (vx_voxels_are_encoded(voxels))
        return kept_encoding(voxels);
    /* When a chunk is sent depends on timing, so whether it is uniform must not depend on that. */
    if (is_loose(voxels)) {
        vx_voxels canonical = canonical_copy(voxels);
        if (canonical.bits) {
            vx_voxels_free(voxels);
            *voxels = canonical;
            voxels->packing = VX_PACKED_CANONICALLY;
        }
    }
    vx_writer writer = {0};
    vx_voxels_encode(voxels, &writer);
    vx_voxels_keep_encoding(voxels, vx_writer_bytes(&writer));
    vx_writer_free(&writer);
    return kept_encoding(voxels);
}

static vx_block read_block(vx_reader *reader, size_t type_count) {
    vx_block block = vx_read_u32(reader);
    if (vx_block_type_number(block) >= type_count)
        vx_reader_reject(reader, "a block's type is unknown");
    if (vx_block_orientation(block) >= VX_ORIENTATIONS)
        vx_reader_reject(reader, "a block's orientation is out of range");
    return block;
}

static vx_err check_end(vx_reader *reader) {
    if (vx_reader_left(reader) > 0)
        vx_reader_reject(reader, "bytes follow the last block");
    return vx_reader_check(reader);
}

/* The highest of the bytes under `mask`. The fixed inner length lets compilers use vectors. */
static uint8_t highest_masked(vx_bytes bytes, uint8_t mask) {
    enum { RUN = VX_CHUNK_VOLUME / 8 };
    uint8_t highest = 0;
    for (const uint8_t *run = bytes.data; run < bytes.data + bytes.size; run += RUN)
        for (size_t i = 0; i < RUN; i++) {
            uint8_t value = run[i] & mask;
            highest = VX_MAX(highest, value);
        }
    return highest;
}

static unsigned highest_slot(vx_bytes indices, unsigned bits) {
    unsigned highest = 0;
    if (bits == 16) {
        for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
            highest = VX_MAX(highest, vx_index_at(indices.data, bits, i));
        return highest;
    }
    for (unsigned shift = 0; shift < 8; shift += bits) {
        unsigned slot = highest_masked(indices, (uint8_t)(((1u << bits) - 1) << shift)) >> shift;
        highest = VX_MAX(highest, slot);
    }
    return highest;
}

static vx_err decode_palette(vx_bytes plain, size_t type_count, vx_voxels *voxels) {
    vx_reader reader = vx_reader_of(plain);
    size_t count = vx_read_u16(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (count < 2 || count > VX_CHUNK_VOLUME)
        return vx_fail(VX_ERR_INVALID, "a palette has 2 to %d blocks, not %zu", VX_CHUNK_VOLUME,
                       count);
    vx_block palette[VX_CHUNK_VOLUME];
    for (size_t i = 0; i < count; i++)
        palette[i] = read_block(&reader, type_count);
    const unsigned bits = bits_for(count);
    vx_bytes indices = vx_read_raw(&reader, indices_size(bits));
    VX_TRY(check_end(&reader));
    if (highest_slot(indices, bits) >= count)
        return vx_fail(VX_ERR_INVALID, "an index is outside the palette of %zu blocks", count);
    *voxels = with_palette(palette, count, bits);
    memcpy(voxels->expanded, indices.data, indices.size);
    return VX_OK;
}

vx_err vx_voxels_decode(vx_bytes bytes, size_t type_count, vx_voxels *voxels) {
    if (bytes.size > VX_VOXELS_MAX_ENCODED)
        return vx_fail(VX_ERR_LIMIT, "a chunk takes at most %d bytes, not %zu",
                       VX_VOXELS_MAX_ENCODED, bytes.size);
    vx_reader reader = vx_reader_of(bytes);
    unsigned form = vx_read_u8(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (form == FORM_UNIFORM) {
        vx_block block = read_block(&reader, type_count);
        VX_TRY(check_end(&reader));
        *voxels = (vx_voxels){.uniform = block};
        return VX_OK;
    }
    if (form != FORM_PALETTE)
        return vx_fail(VX_ERR_VERSION, "chunk form %u is unknown to this version", form);
    vx_writer plain = {0};
    vx_err err =
        vx_decompress(&plain, vx_read_raw(&reader, vx_reader_left(&reader)), MAX_PLAIN_SIZE);
    if (!err)
        err = decode_palette(vx_writer_bytes(&plain), type_count, voxels);
    vx_writer_free(&plain);
    return err;
}
