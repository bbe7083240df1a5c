#include "world/storage/problems.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>

#include "core/array.h"
#include "core/log.h"
#include "core/text.h"
#include "world/storage/place.h"
#include "world/storage/record.h"

typedef struct problem {
    char *subject, *message;
    vx_table table; /* with the key of a damaged record, if it is one */
    vx_writer key;
} problem;

typedef VX_ARRAY(problem) problem_list;

struct vx_problems {
    _Atomic uint64_t checks;
    uv_mutex_t mutex;                       /* guards the rest */
    problem_list of_kind[VX_PROBLEM_KINDS]; /* oldest first */
    vx_map world_names;
};

vx_problems *vx_problems_create(void) {
    vx_problems *problems = VX_NEW(vx_problems);
    VX_ASSERT(uv_mutex_init(&problems->mutex) == 0);
    return problems;
}

static void free_problem(problem *item) {
    free(item->subject);
    free(item->message);
    vx_writer_free(&item->key);
}

void vx_problems_destroy(vx_problems *problems) {
    for (vx_problem_kind kind = 0; kind < VX_PROBLEM_KINDS; kind++) {
        VX_EACH (item, &problems->of_kind[kind])
            free_problem(item);
        vx_array_free(&problems->of_kind[kind]);
    }
    VX_MAP_EACH (entry, &problems->world_names)
        free(entry->value);
    vx_map_free(&problems->world_names);
    uv_mutex_destroy(&problems->mutex);
    free(problems);
}

static problem *find(const problem_list *list, const char *subject) {
    VX_EACH (item, list)
        if (strcmp(item->subject, subject) == 0)
            return item;
    return NULL;
}

/* Whether it is news. */
static bool note(problem_list *list, const char *subject, const char *message) {
    problem *known = find(list, subject);
    if (known ? strcmp(known->message, message) == 0 : list->count == VX_MAX_PROBLEMS)
        return false;
    if (known) {
        free(known->message);
        known->message = vx_copy_string(message);
    } else {
        vx_array_push(list, (problem){.subject = vx_copy_string(subject),
                                      .message = vx_copy_string(message)});
    }
    return true;
}

void vx_problems_set(vx_problems *problems, vx_problem_kind kind, const char *subject,
                     const char *message) {
    uv_mutex_lock(&problems->mutex);
    const bool is_news = note(&problems->of_kind[kind], subject, message);
    uv_mutex_unlock(&problems->mutex);
    if (is_news)
        vx_log_error("%s", message);
}

static void remove_problem(problem_list *list, problem *item) {
    free_problem(item);
    list->count--;
    memmove(item, item + 1, (size_t)(list->items + list->count - item) * sizeof *item);
}

void vx_problems_clear(vx_problems *problems, vx_problem_kind kind, const char *subject) {
    uv_mutex_lock(&problems->mutex);
    problem_list *list = &problems->of_kind[kind];
    problem *known = find(list, subject);
    if (known)
        remove_problem(list, known);
    uv_mutex_unlock(&problems->mutex);
}

vx_problem_summary vx_problems_summary(vx_problems *problems, vx_problem_kind kind) {
    uv_mutex_lock(&problems->mutex);
    const problem_list *list = &problems->of_kind[kind];
    vx_problem_summary summary = {.count = list->count};
    if (list->count)
        vx_text_escape(summary.first, sizeof summary.first, list->items[0].message);
    uv_mutex_unlock(&problems->mutex);
    return summary;
}

void vx_problems_note_check(vx_problems *problems) {
    problems->checks++;
}

uint64_t vx_problems_checks(const vx_problems *problems) {
    return problems->checks;
}

void vx_problems_name_world(vx_problems *problems, uint32_t world, const char *name) {
    const vx_key key = vx_key_number(world);
    uv_mutex_lock(&problems->mutex);
    free(name ? vx_map_put(&problems->world_names, key, vx_copy_string(name))
              : vx_map_remove(&problems->world_names, key));
    uv_mutex_unlock(&problems->mutex);
}

/* World 0 is not named: its view also reports for the server as a whole. */
static char *name_world(vx_problems *problems, uint32_t world, const char *message) {
    if (world == 0)
        return vx_copy_string(message);
    uv_mutex_lock(&problems->mutex);
    const char *name = vx_map_get(&problems->world_names, vx_key_number(world));
    char *named = name ? vx_format("world %s: %s", name, message)
                       : vx_format("world number %u: %s", world, message);
    uv_mutex_unlock(&problems->mutex);
    return named;
}

static char *record_subject(vx_table table, vx_bytes key) {
    char digits[2 * VX_STORE_MAX_KEY + 1] = "";
    for (size_t i = 0; i < VX_MIN(key.size, VX_STORE_MAX_KEY); i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", key.data[i]);
    return vx_format("%s key %s", vx_table_name(table), digits);
}

/* Without a message it makes one, unless the record has one. */
static void note_record(vx_store *store, vx_table table, vx_bytes key, const char *message) {
    vx_problems *problems = vx_store_problems(store);
    vx_stored_key stored;
    vx_stored_key_make(&stored, vx_store_world(store), table, key);
    table = stored.table;
    key = vx_stored_key_bytes(&stored);
    char *subject = record_subject(table, key);
    char *plain = vx_format("%s (%s); " VX_REPAIR_ADVICE, vx_error_message(), subject);
    char *text = name_world(problems, vx_world_key_of(table, key).world, message ? message : plain);
    problem_list *list = &problems->of_kind[VX_PROBLEM_DAMAGE];
    uv_mutex_lock(&problems->mutex);
    const bool known = find(list, subject);
    const bool is_news = (message || !known) && note(list, subject, text);
    if (is_news && !known) {
        list->items[list->count - 1].table = table;
        vx_write_raw(&list->items[list->count - 1].key, key.data, key.size);
    }
    uv_mutex_unlock(&problems->mutex);
    if (is_news)
        vx_log_error("%s", text);
    free(text);
    free(plain);
    free(subject);
}

void vx_store_report_record(vx_store *store, vx_table table, vx_bytes key) {
    note_record(store, table, key, NULL);
}

void vx_store_explain_record(vx_store *store, vx_table table, vx_bytes key, const char *format,
                             ...) {
    char message[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    note_record(store, table, key, message);
}

void vx_problems_forget_replaced(vx_problems *problems, const vx_batch *batch) {
    uv_mutex_lock(&problems->mutex);
    problem_list *list = &problems->of_kind[VX_PROBLEM_DAMAGE];
    for (size_t i = list->count; i-- > 0;) {
        problem *item = &list->items[i];
        if (item->key.size && vx_batch_find(batch, item->table, vx_writer_bytes(&item->key)))
            remove_problem(list, item);
    }
    uv_mutex_unlock(&problems->mutex);
}

void vx_store_report_damage(vx_store *store, const char *format, ...) {
    char message[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    vx_problems *problems = vx_store_problems(store);
    char *text = name_world(problems, vx_store_world(store), message);
    vx_problems_set(problems, VX_PROBLEM_DAMAGE, text, text);
    free(text);
}
