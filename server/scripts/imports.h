/* What a script can import: "voxeld", and the files of its own mod. */
#pragma once

#include "server/scripts/runtime.h"

/* Compiles and starts main.js. Returns its promise, or an exception. */
JSValue vx_script_import_main(vx_script *script);
