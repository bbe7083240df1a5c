#include "server/command/rows.h"

enum { EFFORT_OF_GATHERING = 1000, EFFORT_OF_ORDERING = 300 };

typedef struct vx_rows {
    const vx_rows_def *def;
    bool gathered, nested;
    vx_writer bytes;
    size_t count, taken, described, effort;
    VX_ARRAY(uint32_t) heap; /* the rows' numbers; a heap can be sorted a little at a time */
} vx_rows;

static const void *row_at(const vx_rows *rows, size_t number) {
    return rows->bytes.data + number * rows->def->row_size;
}

static bool precedes(const vx_rows *rows, uint32_t a, uint32_t b) {
    return rows->def->compare(row_at(rows, a), row_at(rows, b)) < 0;
}

static void push_next(vx_rows *rows) {
    const uint32_t number = (uint32_t)rows->heap.count;
    vx_array_push(&rows->heap, number);
    uint32_t *heap = rows->heap.items;
    size_t place = number;
    for (; place > 0 && precedes(rows, number, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = number;
}

static uint32_t pop_first(vx_rows *rows) {
    uint32_t *heap = rows->heap.items;
    const size_t count = --rows->heap.count;
    const uint32_t first = heap[0], last = heap[count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(rows, heap[child + 1], heap[child]);
        if (!precedes(rows, heap[child], last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static void write_text(vx_call *call, const char *text) {
    vx_write_raw(&call->result.json_text, text, strlen(text));
}

void vx_call_add_row(vx_call *call, const void *row) {
    vx_write_raw(&call->rows->bytes, row, call->rows->def->row_size);
    call->rows->count++;
}

void vx_call_weigh_rows(vx_call *call, size_t effort) {
    call->rows->effort = effort;
}

void vx_call_nest_rows(vx_call *call, json_t *object, const char *key) {
    json_object_set_new(object, key, json_array());
    vx_reply_write_json(&call->result.json_text, object, vx_call_by_player(call));
    call->result.json_text.size -= strlen("[]}");
    json_decref(object);
    call->rows->nested = true;
}

bool vx_call_is_at_last_row(const vx_call *call) {
    return call->rows->taken == call->rows->count;
}

static void describe_next(vx_call *call, vx_rows *rows) {
    const size_t number = rows->def->compare ? pop_first(rows) : rows->taken;
    rows->taken++;
    json_t *json = rows->def->describe(call, row_at(rows, number));
    if (!json)
        return;
    if (rows->described++)
        write_text(call, vx_call_by_player(call) ? "," : ", ");
    vx_reply_write_json(&call->result.json_text, json, vx_call_by_player(call));
    json_decref(json);
}

bool vx_call_begin_rows(vx_call *call, const vx_rows_def *def) {
    if (call->rows)
        return false;
    call->rows = vx_copy(&(vx_rows){.def = def, .effort = def->effort}, sizeof(vx_rows));
    return true;
}

vx_err vx_call_answer_rows(vx_call *call, const vx_rows_def *def) {
    vx_call_begin_rows(call, def);
    vx_rows *rows = call->rows;
    if (!rows->gathered) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_GATHERING));
        VX_TRY(def->gather ? def->gather(call) : VX_OK);
        rows->gathered = true;
        write_text(call, "[");
    }
    while (def->compare && rows->taken == 0 && rows->heap.count < rows->count) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_ORDERING));
        push_next(rows);
    }
    while (rows->taken < rows->count) {
        VX_TRY(vx_call_spend(call, rows->effort));
        describe_next(call, rows);
    }
    write_text(call, rows->nested ? "]}" : "]");
    if (!rows->described && def->if_empty)
        vx_call_say(call, "%s", def->if_empty);
    return VX_OK;
}

void vx_call_end_rows(vx_call *call) {
    if (!call->rows)
        return;
    vx_writer_free(&call->rows->bytes);
    vx_array_free(&call->rows->heap);
    free(call->rows);
    call->rows = NULL;
}
