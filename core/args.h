/* The command line: parsed once against a table, then queried by name. Options are --name,
 * --name VALUE or --name=VALUE and may stand anywhere before a lone --. The other words, negative
 * numbers among them, are positional. Every failure is VX_ERR_USAGE. */
#pragma once

#include "core/array.h"

typedef struct vx_option {
    const char *name;  /* without the dashes */
    const char *value; /* its value's name in the help, such as "DIR"; NULL for a flag */
    const char *help;
} vx_option;

/* --help and --version need no rows. */
typedef struct vx_program {
    const char *name;
    const char *usage; /* what follows the name, such as "[OPTIONS] COMMAND"; may be NULL */
    const char *summary;
    const vx_option *options;
    size_t option_count;
    bool takes_positionals;
    const char *epilogue; /* ends the help; may be NULL */
} vx_program;

typedef struct vx_given_option {
    const vx_option *option;
    const char *value;
} vx_given_option;

/* Points into the program's table and into argv. */
typedef struct vx_args {
    const vx_program *program;
    VX_ARRAY(vx_given_option) given;
    VX_ARRAY(const char *) positionals;
    bool answered; /* the help or the version was printed, so the program should exit with 0 */
} vx_args;

/* Leaves nothing to free after a failure. */
vx_err vx_args_parse(const vx_program *program, int argc, char *const *argv, vx_args *args);
void vx_args_free(vx_args *args);
/* Parses, and calls `run` unless the help or the version was asked for. */
vx_err vx_args_run(const vx_program *program, int argc, char *const *argv,
                   vx_err (*run)(const vx_args *args));

/* `name` must be in the table. */
bool vx_args_has(const vx_args *args, const char *name);
/* The last value given, or `fallback`. */
const char *vx_args_string(const vx_args *args, const char *name, const char *fallback);
/* The values of a repeated option in order, from 0; NULL past the last. */
const char *vx_args_nth(const vx_args *args, const char *name, size_t index);
/* Both leave `*value` alone if the option was not given. */
vx_err vx_args_int(const vx_args *args, const char *name, int64_t min, int64_t max, int64_t *value);
vx_err vx_args_float(const vx_args *args, const char *name, double min, double max, double *value);

/* For the end of main(): prints the message of a failure after the program's name, and gives 0 for
 * VX_OK, 2 for VX_ERR_USAGE and 1 for the rest. */
int vx_exit_status(const vx_program *program, vx_err err);
