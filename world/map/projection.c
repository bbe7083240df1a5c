#include "world/map/projection.h"

enum { NOTHING = -1 /* as a distance */, CUT_PERCENT = 55 };

static const vx_colour space = {{12, 14, 24}}, damage = {{255, 0, 255}}, covered = {{72, 76, 84}};

const char *const vx_side_names[] = {"x", "-x", "y", "-y", "z", "-z", NULL};

static const struct {
    vx_side right, down;
} views[] = {
    {VX_SIDE_NEG_Z, VX_SIDE_NEG_Y}, {VX_SIDE_POS_Z, VX_SIDE_NEG_Y}, {VX_SIDE_POS_X, VX_SIDE_POS_Z},
    {VX_SIDE_POS_X, VX_SIDE_NEG_Z}, {VX_SIDE_POS_X, VX_SIDE_NEG_Y}, {VX_SIDE_NEG_X, VX_SIDE_NEG_Y},
};

vx_side vx_view_right(vx_side from) {
    return views[from].right;
}

vx_side vx_view_down(vx_side from) {
    return views[from].down;
}

/* One line of sight that has met nothing yet. */
typedef struct line {
    vx_ivec3 at; /* but for its own axis */
    int cell;
    bool in_air;
} line;

/* Those through one column of chunks. */
typedef struct lines {
    line open[VX_CHUNK_SIDE * VX_CHUNK_SIDE];
    int count;
} lines;

/* How far a coordinate is into the box, going one way. */
static int along(const vx_projection *self, vx_side way, int32_t coordinate) {
    return way % 2 ? self->high.v[way / 2] - coordinate : coordinate - self->low.v[way / 2];
}

static int extent(const vx_projection *self, vx_side way) {
    return self->high.v[way / 2] - self->low.v[way / 2] + 1;
}

static void find_lines(const vx_projection *self, vx_ivec3 chunk, lines *found) {
    const vx_side right = vx_view_right(self->from), down = vx_view_down(self->from);
    found->count = 0;
    for (int i = 0; i < VX_CHUNK_SIDE * VX_CHUNK_SIDE; i++) {
        vx_ivec3 at = vx_i3_scale(chunk, VX_CHUNK_SIDE);
        const int x = along(self, right, at.v[right / 2] += i % VX_CHUNK_SIDE),
                  y = along(self, down, at.v[down / 2] += i / VX_CHUNK_SIDE);
        if (x >= 0 && y >= 0 && VX_MAX(x, y) < extent(self, right) && x % self->stride == 0 &&
            y % self->stride == 0)
            found->open[found->count++] =
                (line){.at = at, .cell = y / self->stride * self->size + x / self->stride};
    }
}

/* Whether it ends in the chunk. `voxels` is NULL for a damaged one. */
static bool follow(vx_projection *self, line *sight, vx_ivec3 chunk, const vx_voxels *voxels,
                   const vx_outside_chunk *focus) {
    const vx_side away = (vx_side)(self->from ^ 1);
    const unsigned axis = away / 2;
    const int32_t low = VX_MAX(chunk.v[axis] * VX_CHUNK_SIDE, self->low.v[axis]),
                  high = VX_MIN((chunk.v[axis] + 1) * VX_CHUNK_SIDE - 1, self->high.v[axis]);
    vx_ivec3 at = sight->at;
    for (int32_t step = 0; step <= high - low; step++) {
        at.v[axis] = away % 2 ? high - step : low + step;
        const vx_block block = voxels ? vx_voxels_get(voxels, vx_block_index(at)) : VX_AIR;
        const bool is_air = voxels && vx_block_type_number(block) == VX_AIR;
        if (is_air || vx_outside_leaves_out(focus, at)) {
            sight->in_air = is_air;
            continue;
        }
        self->distances[sight->cell] = (int16_t)along(self, away, at.v[axis]);
        self->cells[sight->cell] = !voxels ? damage
                                   : self->outside && !sight->in_air
                                       ? covered
                                       : self->colour_of(self->user, block);
        return true;
    }
    return false;
}

static void draw_chunk(vx_projection *self, vx_ivec3 chunk, lines *sights) {
    vx_voxels voxels;
    const bool sound = vx_slab_chunk(self->slab, chunk, &voxels),
               empty = sound && vx_voxels_are_air(&voxels);
    self->damaged_chunks += !sound;
    const vx_generator *generator = self->outside ? vx_slab_generator(self->slab, chunk) : NULL;
    vx_outside_chunk focus;
    focus.bodies.count = focus.left_out = 0;
    if (generator && !empty)
        vx_outside_focus(self->outside, generator, chunk, &focus);
    for (int i = sights->count; i--;) {
        if (empty)
            sights->open[i].in_air = true;
        else if (follow(self, &sights->open[i], chunk, sound ? &voxels : NULL, &focus))
            sights->open[i] = sights->open[--sights->count];
    }
    vx_voxels_free(&voxels);
}

int vx_projection_begin(vx_projection *self) {
    self->size = extent(self, vx_view_right(self->from)) / self->stride;
    const size_t count = (size_t)self->size * (size_t)self->size;
    self->cells = vx_alloc(count, sizeof *self->cells);
    self->distances = vx_alloc(count, sizeof *self->distances);
    for (size_t i = 0; i < count; i++) {
        self->cells[i] = space;
        self->distances[i] = NOTHING;
    }
    const unsigned axis = vx_view_down(self->from) / 2;
    return vx_chunk_of_block(self->high).v[axis] - vx_chunk_of_block(self->low).v[axis] + 1;
}

void vx_projection_draw_column(vx_projection *self, int band, int column) {
    const vx_ivec3 low = vx_chunk_of_block(self->low), high = vx_chunk_of_block(self->high);
    const unsigned axis = self->from / 2;
    vx_ivec3 chunk = low;
    chunk.v[vx_view_down(self->from) / 2] += band;
    chunk.v[vx_view_right(self->from) / 2] += column;
    lines sights;
    find_lines(self, chunk, &sights);
    for (int i = 0; i < sights.count; i++) {
        self->cells[sights.open[i].cell] = space;
        self->distances[sights.open[i].cell] = NOTHING;
    }
    for (int32_t step = 0; step <= high.v[axis] - low.v[axis] && sights.count; step++) {
        chunk.v[axis] = self->from % 2 ? low.v[axis] + step : high.v[axis] - step;
        draw_chunk(self, chunk, &sights);
    }
}

void vx_projection_draw_band(vx_projection *self, int band) {
    const unsigned across = vx_view_right(self->from) / 2;
    const int32_t last =
        vx_chunk_of_block(self->high).v[across] - vx_chunk_of_block(self->low).v[across];
    for (int32_t column = 0; column <= last; column++)
        vx_projection_draw_column(self, band, column);
}

/* At an edge the next cell stands in for the one before, so that tiles show no seam. */
static int rise_from(const int16_t *here, int offset, bool is_first) {
    const int16_t other = here[is_first ? offset : -offset];
    return other == NOTHING ? 0 : is_first ? *here - other : other - *here;
}

/* In percent. What is nearer is brighter, and the light comes from the top left. */
static int brightness(const vx_projection *self, int x, int y) {
    const int16_t *here = &self->distances[y * self->size + x];
    if (*here == NOTHING)
        return 100;
    if (*here == 0 && self->darkens_cut)
        return CUT_PERCENT;
    const int rise =
        self->size > 1 ? rise_from(here, 1, x == 0) + rise_from(here, self->size, y == 0) : 0;
    return 92 + 40 * (self->middle - *here) / extent(self, self->from) +
           9 * VX_CLAMP(rise, -3 * self->stride, 3 * self->stride) / self->stride;
}

void vx_projection_shade(vx_projection *self) {
    for (int y = 0; y < self->size; y++) {
        for (int x = 0; x < self->size; x++) {
            uint8_t *rgb = self->cells[y * self->size + x].rgb;
            const int percent = brightness(self, x, y);
            for (int i = 0; i < 3; i++)
                rgb[i] = (uint8_t)VX_MIN(rgb[i] * percent / 100, UINT8_MAX);
        }
    }
}

void vx_projection_free(vx_projection *self) {
    free(self->cells);
    free(self->distances);
}
