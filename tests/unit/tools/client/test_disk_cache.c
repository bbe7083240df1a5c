#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#include "client/disk_cache.h"

static bool holds(const vx_disk_cache *disk_cache, const vx_hash *name) {
    vx_file file;
    bool found = vx_disk_cache_read(disk_cache, name, SIZE_MAX, &file);
    vx_file_free(&file);
    return found;
}

TEST(a_full_disk_cache_drops_what_has_gone_unused_longest) {
    enum { ROOM = 16, FILES = 100, BLOCK = 4096 };
    const char *home = test_scratch_dir();
    vx_disk_cache disk_cache = vx_disk_cache_open(home, (uint64_t)ROOM * BLOCK);
    test_write_file(home, "cache/content/notes.txt", "somebody else's");
    vx_hash names[FILES] = {0};
    for (int i = 0; i < FILES; i++) {
        names[i].bytes[0] = (uint8_t)i;
        vx_disk_cache_put(&disk_cache, &names[i], vx_hash_bytes(&names[i]));
        int descriptor = vx_disk_cache_take(&disk_cache, &names[i]);
        futimens(descriptor, (struct timespec[]){{.tv_sec = i}, {.tv_sec = i}});
        close(descriptor);
        assert_true(holds(&disk_cache, &names[0]));
    }
    int kept = 0;
    for (int i = 0; i < FILES; i++)
        kept += holds(&disk_cache, &names[i]);
    assert_in_range(kept, ROOM / 2, ROOM);
    assert_false(holds(&disk_cache, &names[1]));
    assert_true(holds(&disk_cache, &names[FILES - 2]));
    char *notes = vx_format("%s/notes.txt", disk_cache.folder);
    assert_true(vx_file_exists(notes));
    free(notes);
    vx_disk_cache_close(&disk_cache);
}

TEST(a_disk_cache_that_cannot_be_made_keeps_nothing) {
    const char *home = test_scratch_dir();
    test_write_file(home, "cache", "a file in the folder's place");
    vx_disk_cache disk_cache = vx_disk_cache_open(home, 1 << 20);
    vx_hash name = {{1}};
    vx_disk_cache_put(&disk_cache, &name, vx_hash_bytes(&name));
    assert_false(holds(&disk_cache, &name));
    vx_disk_cache_close(&disk_cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_cache_drops_what_has_gone_unused_longest),
        cmocka_unit_test(a_disk_cache_that_cannot_be_made_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
