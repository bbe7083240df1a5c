/* A folder for decoders that read files. It is removed when the process exits. */
#pragma once

#include "core/file.h"

/* The path of `name` in it, with the folders on the way made. It lasts as long as the process. */
const char *fuzz_path(const char *name);
/* Returns the file's path. */
const char *fuzz_write_file(const char *name, vx_bytes content);
/* A file without a name, open for reading and writing at its start. The caller closes it. */
int fuzz_open(vx_bytes content);
