#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#include "client/shelf.h"

static bool holds(const vx_shelf *shelf, const vx_hash *name) {
    vx_file file;
    bool found = vx_shelf_read(shelf, name, SIZE_MAX, &file);
    vx_file_free(&file);
    return found;
}

TEST(a_full_shelf_drops_what_has_gone_unused_longest) {
    enum { ROOM = 16, FILES = 100, BLOCK = 4096 };
    const char *home = test_scratch_dir();
    vx_shelf shelf = vx_shelf_open(home, (uint64_t)ROOM * BLOCK);
    test_write_file(home, "cache/content/notes.txt", "somebody else's");
    vx_hash names[FILES] = {0};
    for (int i = 0; i < FILES; i++) {
        names[i].bytes[0] = (uint8_t)i;
        vx_shelf_put(&shelf, &names[i], vx_hash_bytes(&names[i]));
        int descriptor = vx_shelf_take(&shelf, &names[i]);
        futimens(descriptor, (struct timespec[]){{.tv_sec = i}, {.tv_sec = i}});
        close(descriptor);
        assert_true(holds(&shelf, &names[0]));
    }
    int kept = 0;
    for (int i = 0; i < FILES; i++)
        kept += holds(&shelf, &names[i]);
    assert_in_range(kept, ROOM / 2, ROOM);
    assert_false(holds(&shelf, &names[1]));
    assert_true(holds(&shelf, &names[FILES - 2]));
    char *notes = vx_format("%s/notes.txt", shelf.folder);
    assert_true(vx_file_exists(notes));
    free(notes);
    vx_shelf_close(&shelf);
}

TEST(a_shelf_that_cannot_be_made_keeps_nothing) {
    const char *home = test_scratch_dir();
    test_write_file(home, "cache", "a file in the folder's place");
    vx_shelf shelf = vx_shelf_open(home, 1 << 20);
    vx_hash name = {{1}};
    vx_shelf_put(&shelf, &name, vx_hash_bytes(&name));
    assert_false(holds(&shelf, &name));
    vx_shelf_close(&shelf);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_shelf_drops_what_has_gone_unused_longest),
        cmocka_unit_test(a_shelf_that_cannot_be_made_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
