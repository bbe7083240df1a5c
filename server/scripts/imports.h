/* What a script can import: "voxeld", and the files of its own mod. */
#pragma once

#include <quickjs.h>

#include "core/array.h"
#include "core/resource.h"

typedef struct vx_script vx_script;

typedef struct vx_script_file {
    char *module, *text;
    char *real; /* `module` without symbolic links; its imports start there */
    enum {
        VX_FILE_IDLE,
        VX_FILE_COMPILING,
        VX_FILE_COMPILED, /* for an import that is still under way */
        VX_FILE_UNUSABLE
    } state;
} vx_script_file;

/* All zeroes at the start. */
typedef struct vx_imports {
    vx_resources *resources;          /* NULL if there are only `files` */
    VX_ARRAY(vx_script_file *) files; /* kept, so that a restart runs the same code */
    bool closed;                      /* main.js has run */
    unsigned depth;
    bool met_cycle;
} vx_imports;

/* Compiles and starts main.js. Returns its promise, or an exception. */
JSValue vx_script_import_main(vx_script *script);

/* Copies the files' text. */
void vx_imports_copy(vx_imports *to, const vx_imports *from);
void vx_imports_free(vx_imports *imports);
