#include <unistd.h>

#include "core/resource.h"
#include "fixture.h"

static int loads, alive;
static test_disk disk;
static vx_resources *resources;

static vx_err load_note(const vx_file *file, const vx_id *id, void **instance) {
    if (file->size == 0)
        return vx_fail(VX_ERR_INVALID, "it is empty");
    (void)id;
    loads++;
    alive++;
    *instance = vx_copy_string((const char *)file->data);
    return VX_OK;
}

static void free_note(void *instance) {
    free(instance);
    alive--;
}

static const vx_resource_type note = {"note", "notes", ".txt", 8, load_note, free_note};
static const vx_resource_type memo = {"memo", "memos", ".txt", 0, load_note, free_note};
static const vx_id thing = {"m:some/thing"};

static void start(void) {
    loads = 0;
    disk = test_disk_create();
    test_write_file(disk.data, "game/m/notes/some/thing.txt", "note");
    test_write_file(disk.data, "game/m/memos/some/thing.txt", "memo");
    resources = vx_resources_create(disk.vfs);
}

static void stop(void) {
    vx_resources_destroy(resources);
    vx_vfs_release(disk.vfs);
    assert_int_equal(alive, 0);
}

TEST(requests_share_an_instance_until_nothing_refers_to_it) {
    start();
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
    start();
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
    assert_null(vx_resource_instance(used));
    vx_resource_release(used);
    stop();
}

TEST(a_failure_names_the_resource_and_is_not_remembered) {
    start();
    const vx_id id = {"m:x"};
    vx_resource *resource;
    assert_fails(vx_resource_load(resources, &note, &id, &resource), VX_ERR_NOT_FOUND,
                 "note m:x: game/m/notes/x.txt");
    test_write_file(disk.data, "game/m/notes/x.txt", "123456789");
    assert_fails(vx_resource_load(resources, &note, &id, &resource), VX_ERR_LIMIT, "8 bytes");
    test_write_file(disk.data, "game/m/notes/x.txt", "");
    assert_fails(vx_resource_load(resources, &note, &id, &resource), VX_ERR_INVALID,
                 "note m:x: it is empty");
    test_write_file(disk.data, "game/m/notes/x.txt", "mended");
    assert_ok(vx_resource_load(resources, &note, &id, &resource));
    vx_resource_release(resource);
    stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_share_an_instance_until_nothing_refers_to_it),
        cmocka_unit_test(only_a_hard_purge_drops_the_pinned_and_it_warns_of_those_in_use),
        cmocka_unit_test(a_failure_names_the_resource_and_is_not_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
