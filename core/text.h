/* Text that people typed. */
#pragma once

#include "core/memory.h"

bool vx_text_is_utf8(const char *text, size_t size);
/* UTF-8 without control characters, line separators or direction overrides. Direction marks pass,
 * and so do embeddings and isolates that the text closes again. */
bool vx_text_is_printable(const char *text);
/* Copies, spelling what is not printable as \xNN, and cuts at a whole character. Returns `out`. */
char *vx_text_escape(char *out, size_t capacity, const char *text);
/* Copies, and cuts at a whole character if the text does not fit. */
void vx_text_copy(char *out, size_t capacity, const char *text);
/* Makes A-Z lower case in place. */
void vx_text_fold(char *text);
/* Cuts the spaces off both ends in place, and returns the new start. */
char *vx_text_trim(char *text);
/* Turns a text file into UTF-8 with \n line ends and no BOM. It may be UTF-8, or UTF-16 with a BOM.
 * Messages give `name` and the line. The caller frees `*text`. */
vx_err vx_text_decode(const char *name, vx_bytes file, char **text);

/* The whole text must be the number; the message quotes it and gives the range. */
vx_err vx_parse_int(const char *text, int64_t min, int64_t max, int64_t *value);
vx_err vx_parse_float(const char *text, double min, double max, double *value);
/* true, yes, on, 1 and their opposites, in any letter case. */
vx_err vx_parse_bool(const char *text, bool *value);
/* The index of the text among `words`, which NULL ends, in any letter case. */
vx_err vx_parse_word(const char *text, const char *const *words, int *index);
/* Writes "a, b or c", cut to fit. Returns `out`. */
char *vx_text_list(char *out, size_t capacity, const char *const *words);

/* Finds the likeliest meaning of a mistyped word: set `word`, then offer each valid one. */
typedef struct vx_nearest {
    const char *word;
    const char *best; /* NULL until something is offered */
    size_t distance;
} vx_nearest;

void vx_nearest_offer(vx_nearest *nearest, const char *candidate);

/* Splits a line in place at spaces; double quotes group words, and \ escapes inside them. */
vx_err vx_text_split(char *line, char **words, size_t max_words, size_t *count);
