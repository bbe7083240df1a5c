#include "world/storage/scrub.h"

#include <uv.h>

#include "world/storage/problems.h"
#include "world/storage/record.h"

/* At most 20 MiB a second. */
enum { SLICE_BYTES = 1 << 20, SLICE_PAUSE_MS = 50, PASS_PAUSE_MS = 24 * 3600 * 1000 };

struct vx_scrub {
    vx_store *store;
    vx_database *database;
    uv_thread_t thread;
    uv_mutex_t mutex; /* guards `stopping` */
    uv_cond_t stopped;
    bool stopping;

    vx_table table;
    vx_writer next_key; /* where the table's next slice starts */
    size_t page_size, slice_bytes;
    bool table_ended;
};

static vx_err count_pages(void *user, size_t first, size_t count) {
    (void)first;
    vx_scrub *scrub = user;
    scrub->slice_bytes += count * scrub->page_size;
    return VX_OK;
}

/* VX_ERR_BUSY ends the slice, if it is long enough. */
static vx_err go_on_from(vx_scrub *scrub, vx_bytes key, bool after_it) {
    if (scrub->slice_bytes < SLICE_BYTES)
        return VX_OK;
    scrub->next_key.size = 0;
    vx_write_raw(&scrub->next_key, key.data, key.size);
    if (after_it)
        vx_write_u8(&scrub->next_key, 0);
    scrub->table_ended = false;
    return VX_ERR_BUSY;
}

static vx_err check_record(void *user, vx_bytes key, vx_bytes sealed) {
    vx_scrub *scrub = user;
    if (vx_record_open(scrub->table, key, sealed).damage == VX_ERR_CORRUPT)
        vx_store_report_record(scrub->store, scrub->table, key);
    return go_on_from(scrub, key, true);
}

static vx_err report_lost(void *user, vx_bytes low, vx_bytes high) {
    (void)low;
    vx_scrub *scrub = user;
    vx_store_report_damage(scrub->store, "%s", vx_error_message());
    scrub->slice_bytes += scrub->page_size;
    return high.size ? go_on_from(scrub, high, false) : VX_OK;
}

static vx_err check_slice(void *user, const vx_pages *pages) {
    vx_scrub *scrub = user;
    scrub->page_size = pages->page_size;
    scrub->table_ended = true;
    /* Nothing reads the range once a callback has replaced the key. */
    const vx_page_walk walk = {.range = {vx_writer_bytes(&scrub->next_key), 0},
                               .user = scrub,
                               .record = check_record,
                               .pages = count_pages,
                               .lost = report_lost};
    vx_err err = vx_pages_walk(pages, pages->tables[scrub->table], &walk);
    return scrub->table_ended ? err : VX_OK;
}

static vx_err check_free_list(void *user, const vx_pages *pages) {
    vx_scrub *scrub = user;
    vx_err err = vx_pages_verify(pages, false);
    if (err == VX_ERR_CORRUPT)
        vx_store_report_damage(scrub->store, "%s", vx_error_message());
    return err;
}

/* False once it is to stop. */
static bool pause_for(vx_scrub *scrub, uint64_t ms) {
    const uint64_t end_ns = uv_hrtime() + ms * 1000000;
    uv_mutex_lock(&scrub->mutex);
    for (uint64_t now_ns; !scrub->stopping && (now_ns = uv_hrtime()) < end_ns;)
        uv_cond_timedwait(&scrub->stopped, &scrub->mutex, end_ns - now_ns);
    const bool goes_on = !scrub->stopping;
    uv_mutex_unlock(&scrub->mutex);
    return goes_on;
}

/* False if it was stopped. */
static bool check_table(vx_scrub *scrub) {
    scrub->next_key.size = 0;
    for (;;) {
        /* It fails while the database is being opened again. */
        const vx_err err = vx_database_read(scrub->database, check_slice, scrub);
        if (!err && scrub->table_ended)
            return true;
        if (!pause_for(scrub, SLICE_PAUSE_MS))
            return false;
        scrub->slice_bytes = 0;
    }
}

static void run(void *user) {
    vx_scrub *scrub = user;
    do {
        (void)vx_database_read(scrub->database, check_free_list, scrub);
        for (scrub->table = 0; scrub->table < VX_TABLE_COUNT; scrub->table++)
            if (!check_table(scrub))
                return;
        vx_problems_note_check(vx_store_problems(scrub->store));
    } while (pause_for(scrub, PASS_PAUSE_MS));
}

static void destroy(vx_scrub *scrub) {
    vx_writer_free(&scrub->next_key);
    uv_cond_destroy(&scrub->stopped);
    uv_mutex_destroy(&scrub->mutex);
    free(scrub);
}

vx_err vx_scrub_start(vx_store *store, vx_database *database, vx_scrub **scrub) {
    vx_scrub *made = VX_NEW(vx_scrub);
    made->store = store;
    made->database = database;
    VX_ASSERT(uv_mutex_init(&made->mutex) == 0);
    VX_ASSERT(uv_cond_init(&made->stopped) == 0);
    const int result = uv_thread_create(&made->thread, run, made);
    if (result) {
        destroy(made);
        return vx_fail(VX_ERR_IO, "cannot start the thread that checks the world: %s",
                       uv_strerror(result));
    }
    *scrub = made;
    return VX_OK;
}

void vx_scrub_stop(vx_scrub *scrub) {
    if (!scrub)
        return;
    uv_mutex_lock(&scrub->mutex);
    scrub->stopping = true;
    uv_cond_signal(&scrub->stopped);
    uv_mutex_unlock(&scrub->mutex);
    uv_thread_join(&scrub->thread);
    destroy(scrub);
}
