/* What a script can import: "voxeld", and the files of its own mod. */
#pragma once

#include "server/scripts/runtime/script.h"

/* Compiles and starts main.js. Returns its promise, or an exception. */
JSValue vx_script_import_main(vx_script *script);

/* Copies the files' text. */
void vx_imports_copy(vx_imports *to, const vx_imports *from);
void vx_imports_free(vx_imports *imports);
