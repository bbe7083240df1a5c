/* cmocka, and assertions for the project's error convention. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) test_check_ok((call), __FILE__, __LINE__)
/* The call must fail with `code`, and its message must contain `words`. */
#define assert_fails(call, code, words) test_check_fails((call), code, words, __FILE__, __LINE__)

void test_check_ok(vx_err err, const char *file, int line);
void test_check_fails(vx_err err, vx_err code, const char *words, const char *file, int line);

/* A new empty directory. It and its name last until the test program exits. */
const char *test_scratch_dir(void);
/* Writes `directory`/`name`, making the folders on the way. */
void test_write_file(const char *directory, const char *name, const char *text);
