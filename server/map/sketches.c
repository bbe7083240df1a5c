#include "server/map/sketches.h"

#include "world/storage/unsaved.h"

static bool is_same_tile(const vx_sketch *a, const vx_sketch *b) {
    return a->from == b->from && a->is_public == b->is_public && a->is_cut == b->is_cut &&
           vx_i3_equal(a->low, b->low) && vx_i3_equal(a->high, b->high) && a->near == b->near &&
           a->far == b->far;
}

static void drop(vx_sketches *sketches, vx_sketch *sketch) {
    free(sketch->cells);
    free(sketch->distances);
    *sketch = sketches->items[--sketches->count];
}

static void drop_oldest(vx_sketches *sketches) {
    vx_sketch *oldest = sketches->items;
    VX_EACH (each, sketches)
        if (each->made_tick < oldest->made_tick)
            oldest = each;
    drop(sketches, oldest);
}

void vx_sketches_lend(vx_sketches *sketches, vx_sketch *sketch, const void *borrower,
                      uint64_t tick) {
    sketch->made_tick = tick;
    VX_EACH (each, sketches) {
        if (!is_same_tile(each, sketch))
            continue;
        if (each->cells && tick - each->made_tick < VX_SKETCH_STEPS) {
            *sketch = *each;
            each->cells = NULL;
            each->distances = NULL;
        }
        drop(sketches, each);
        break;
    }
    if (sketches->count == VX_MAX_SKETCHES)
        drop_oldest(sketches);
    vx_sketch lent = *sketch;
    lent.borrower = borrower;
    lent.cells = NULL;
    lent.distances = NULL;
    memset(lent.changed, 0, sizeof lent.changed);
    vx_array_push(sketches, lent);
}

void vx_sketches_return(vx_sketches *sketches, vx_sketch *sketch, const void *borrower) {
    VX_EACH (each, sketches) {
        if (each->borrower != borrower)
            continue;
        if (!sketch) {
            drop(sketches, each);
            return;
        }
        each->borrower = NULL;
        each->cells = sketch->cells;
        each->distances = sketch->distances;
        sketch->cells = NULL;
        sketch->distances = NULL;
        return;
    }
}

void vx_sketches_touch(vx_sketches *sketches, vx_ivec3 chunk) {
    VX_EACH (each, sketches) {
        if (!vx_chunk_between(chunk, each->low, each->high))
            continue;
        const vx_ivec3 within = vx_i3_sub(chunk, each->low);
        each->changed[within.v[vx_view_down(each->from) / 2]] |=
            UINT32_C(1) << within.v[vx_view_right(each->from) / 2];
    }
}

void vx_sketches_free(vx_sketches *sketches) {
    VX_EACH (each, sketches) {
        free(each->cells);
        free(each->distances);
    }
    vx_array_free(sketches);
}
