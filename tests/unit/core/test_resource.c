#include <semaphore.h>
#include <unistd.h>

#include "core/resource.h"
#include "fixture.h"

static atomic_int loads, alive;
static sem_t entered, gate, freed;
static test_disk disk;
static vx_pool *pool;
static vx_resources *resources;

static vx_err load_note(const vx_file *file, const vx_id *id, void **instance) {
    if (file->size == 0)
        return vx_fail(VX_ERR_INVALID, "it is empty");
    if (strcmp(id->text, "m:slow") == 0) {
        sem_post(&entered);
        sem_wait(&gate);
    }
    loads++;
    alive++;
    *instance = vx_copy_string((const char *)file->data);
    return VX_OK;
}

static void free_note(void *instance) {
    free(instance);
    alive--;
    sem_post(&freed);
}

static const vx_resource_type note = {"note", "notes", ".txt", 8, load_note, free_note};
static const vx_resource_type memo = {"memo", "memos", ".txt", 0, load_note, free_note};
static const vx_id thing = {"m:some/thing"};

static void start(unsigned threads) {
    loads = 0;
    sem_init(&entered, 0, 0);
    sem_init(&gate, 0, 0);
    sem_init(&freed, 0, 0);
    disk = test_disk_create();
    test_write_file(disk.data, "game/m/notes/some/thing.txt", "note");
    test_write_file(disk.data, "game/m/memos/some/thing.txt", "memo");
    assert_ok(vx_pool_create(threads, &pool));
    resources = vx_resources_create(disk.vfs, pool);
}

static void stop(void) {
    vx_resources_destroy(resources);
    vx_pool_destroy(pool);
    vx_vfs_release(disk.vfs);
    assert_int_equal(alive, 0);
}

TEST(requests_share_an_instance_until_nothing_refers_to_it) {
    start(0);
    vx_resource *first;
    vx_resource *second;
    assert_ok(vx_resource_load(resources, &note, &thing, &first));
    vx_resource_release(first);
    assert_ok(vx_resource_load(resources, &note, &thing, &first));
    assert_ok(vx_resource_load(resources, &note, &thing, &second));
    assert_ptr_equal(first, second);
    assert_int_equal(loads, 1);
    vx_resource_release(first);
    assert_int_equal(vx_resources_soft_purge(resources), 0);
    assert_string_equal(vx_resource_instance(second), "note");
    vx_resource_release(second);
    assert_int_equal(vx_resources_soft_purge(resources), 1);
    assert_int_equal(alive, 0);
    stop();
}

TEST(only_a_hard_purge_drops_the_pinned_and_it_warns_of_those_in_use) {
    start(0);
    const void *pinned = NULL;
    vx_resource *used;
    assert_ok(vx_resource_load_pinned(resources, &memo, &thing, &pinned));
    assert_ok(vx_resource_load(resources, &note, &thing, &used));
    assert_int_equal(vx_resources_soft_purge(resources), 0);
    assert_string_equal(pinned, "memo");
    test_capture_begin(STDERR_FILENO);
    size_t in_use = vx_resources_hard_purge(resources);
    assert_string_equal(strchr(test_capture_end(), 'w'),
                        "warning: note m:some/thing is dropped while still in use\n");
    assert_int_equal(in_use, 1);
    assert_int_equal(alive, 0);
    assert_fails(vx_resource_status(used), VX_ERR_CANCELLED, "purged");
    vx_resource_release(used);
    stop();
}

TEST(a_failure_names_the_resource_and_is_not_remembered) {
    start(0);
    const vx_id id = {"m:x"};
    vx_resource *resource;
    assert_fails(vx_resource_load(resources, &note, &id, &resource), VX_ERR_NOT_FOUND,
                 "note m:x: game/m/notes/x.txt");
    test_write_file(disk.data, "game/m/notes/x.txt", "123456789");
    assert_fails(vx_resource_load(resources, &note, &id, &resource), VX_ERR_LIMIT, "8 bytes");
    test_write_file(disk.data, "game/m/notes/x.txt", "");
    resource = vx_resource_request(resources, &note, &id);
    vx_pool_poll(pool);
    assert_fails(vx_resource_status(resource), VX_ERR_INVALID, "note m:x: it is empty");
    vx_resource_release(resource);
    stop();
}

TEST(a_request_loads_once_on_the_pool) {
    start(2);
    vx_resource *resource = vx_resource_request(resources, &note, &thing);
    vx_resource_release(vx_resource_request(resources, &note, &thing));
    assert_fails(vx_resource_status(resource), VX_ERR_NOT_LOADED, "still loading");
    vx_pool_wait(pool);
    vx_pool_poll(pool);
    assert_string_equal(vx_resource_instance(resource), "note");
    assert_int_equal(loads, 1);
    vx_resource_release(resource);
    stop();
}

TEST(a_pending_load_gives_way_to_a_purge_or_an_immediate_load) {
    start(0);
    vx_resource_release(vx_resource_request(resources, &memo, &thing));
    assert_int_equal(vx_resources_soft_purge(resources), 1);
    vx_resource *pending = vx_resource_request(resources, &note, &thing);
    const void *instance = NULL;
    assert_ok(vx_resource_load_pinned(resources, &note, &thing, &instance));
    assert_int_equal(vx_pool_poll(pool), 0);
    assert_ptr_equal(vx_resource_instance(pending), instance);
    assert_int_equal(loads, 1);
    vx_resource_release(pending);
    stop();
}

TEST(a_load_that_outlives_shutdown_frees_itself) {
    start(1);
    test_write_file(disk.data, "game/m/notes/slow.txt", "slow");
    vx_resource_release(vx_resource_request(resources, &note, &(vx_id){"m:slow"}));
    sem_wait(&entered);
    stop();
    sem_post(&gate);
    sem_wait(&freed);
    assert_true(loads == 1 && alive == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_share_an_instance_until_nothing_refers_to_it),
        cmocka_unit_test(only_a_hard_purge_drops_the_pinned_and_it_warns_of_those_in_use),
        cmocka_unit_test(a_failure_names_the_resource_and_is_not_remembered),
        cmocka_unit_test(a_request_loads_once_on_the_pool),
        cmocka_unit_test(a_pending_load_gives_way_to_a_purge_or_an_immediate_load),
        cmocka_unit_test(a_load_that_outlives_shutdown_frees_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
