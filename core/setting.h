/* One row of a table of settings. */
#pragma once

#include "core/array.h"
#include "core/error.h"
#include <stdbool.h>

enum { VX_CONFIG_MAX_FILE_SIZE = 1 << 20, VX_CONFIG_MAX_LINE = 4000, VX_CONFIG_MAX_STRING = 1023 };

/* Of the settings in open sections: see vx_config_open_sections(). */
enum {
    VX_CONFIG_MAX_EXTRAS = 4096,
    VX_CONFIG_MAX_OPEN_SECTION = 40,
    VX_CONFIG_MAX_EXTRA_KEY = 128
};

typedef enum vx_setting_type {
    VX_SETTING_BOOL,
    VX_SETTING_INT,
    VX_SETTING_FLOAT,
    VX_SETTING_STRING,
    VX_SETTING_CHOICE,
} vx_setting_type;

typedef struct vx_setting {
    const char *key; /* "section.name", or "name" for one above all sections */
    vx_setting_type type;
    const char *initial; /* the default, as it would be typed */
    /* A number's range; two zeroes allow any. For a string, a `max` above 0 is its most bytes. */
    double min, max;
    const char *const *choices;        /* ended by NULL */
    vx_err (*check)(const char *text); /* a further test of all but the default; may be NULL */
    const char *help;
    bool live;  /* may change while the program runs */
    bool prose; /* a string that runs to the end of its line, with any ; and # */
} vx_setting;

/* A setting that is not in the table. */
typedef struct vx_config_extra {
    char *key, *text;
    char *place; /* where it was set, such as "server.conf:12"; may be NULL */
} vx_config_extra;

typedef VX_ARRAY(vx_config_extra) vx_config_extras;
