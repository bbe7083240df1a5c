/* The rules agree with CLDR 48 for whole numbers, except in Cornish. ICU has them too, but its data
 * is several times the size of the server, and changes with its version, which a replay would
 * notice. */
#include "server/assets/plurals.h"

#include <math.h>
#include <stdio.h>

#include "proto/ui.h"

#define ZERO VX_PLURAL_ZERO
#define ONE VX_PLURAL_ONE
#define TWO VX_PLURAL_TWO
#define FEW VX_PLURAL_FEW
#define MANY VX_PLURAL_MANY
#define OTHER VX_PLURAL_OTHER

enum { MAX_CLAUSES = 9, MILLION = 1000000 };

/* It holds for a whole number whose remainder by `modulus` is from `low` to `high`. A modulus of 0
 * leaves the number as it is. */
typedef struct clause {
    unsigned modulus, low, high;
    vx_plural form;
} clause;

struct vx_plural_rule {
    const char *languages; /* with a space before and after each */
    vx_plural rest;        /* for a whole number that no clause takes */
    vx_plural fraction;
    double one_below; /* a fraction below this takes the singular */
    unsigned count;
    clause clauses[MAX_CLAUSES]; /* the first that holds decides */
};

const char *const vx_plural_names[] = {"zero", "one", "two", "few", "many", "other", NULL};

/* clang-format off */
static const vx_plural_rule rules[] = {
    {"", OTHER, OTHER, 0, 1, {{0, 1, 1, ONE}}}, /* all that are not listed */
    {" bm bo dz hnj id ig ii ja jbo jv kde kea km ko lkt lo ms my nqo osa sah ses sg su th to tpi vi wo yo yue zh ",
     OTHER, OTHER, 0, 0, {{0}}},
    {" ca es it lld pt-PT scn vec ", OTHER, OTHER, 0, 3, {{0, 0, 0, OTHER}, {0, 1, 1, ONE}, {MILLION, 0, 0, MANY}}},
    {" fr pt ", OTHER, OTHER, 2, 2, {{0, 0, 1, ONE}, {MILLION, 0, 0, MANY}}},
    {" ff hy kab ", OTHER, OTHER, 2, 1, {{0, 0, 1, ONE}}},
    {" am as bn doi fa gu hi kn kok pcm zu ", OTHER, OTHER, 1, 1, {{0, 0, 1, ONE}}},
    {" ak bho csw guw ln mg nso pa si ti wa ", OTHER, OTHER, 0, 1, {{0, 0, 1, ONE}}},
    {" da ", OTHER, OTHER, 2, 1, {{0, 1, 1, ONE}}},
    {" tzm ", OTHER, OTHER, 0, 2, {{0, 0, 1, ONE}, {0, 11, 99, ONE}}},
    {" ceb fil tl ", ONE, ONE, 0, 3, {{10, 4, 4, OTHER}, {10, 6, 6, OTHER}, {10, 9, 9, OTHER}}},
    {" blo cv ksh ", OTHER, OTHER, 0, 2, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}}},
    {" lag ", OTHER, OTHER, 2, 2, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}}},
    {" iu naq sat se sma smi smj smn sms ", OTHER, OTHER, 0, 2, {{0, 1, 1, ONE}, {0, 2, 2, TWO}}},
    {" shi ", OTHER, OTHER, 1, 2, {{0, 0, 1, ONE}, {0, 2, 10, FEW}}},
    {" is mk ", OTHER, OTHER, 0, 2, {{100, 11, 11, OTHER}, {10, 1, 1, ONE}}},
    {" be ru uk ", MANY, OTHER, 0, 3, {{100, 11, 14, MANY}, {10, 1, 1, ONE}, {10, 2, 4, FEW}}},
    {" bs hr sr ", OTHER, OTHER, 0, 3, {{100, 11, 14, OTHER}, {10, 1, 1, ONE}, {10, 2, 4, FEW}}},
    {" pl ", MANY, OTHER, 0, 3, {{0, 1, 1, ONE}, {100, 12, 14, MANY}, {10, 2, 4, FEW}}},
    {" cs sk ", OTHER, MANY, 0, 2, {{0, 1, 1, ONE}, {0, 2, 4, FEW}}},
    {" sl ", OTHER, FEW, 0, 3, {{100, 1, 1, ONE}, {100, 2, 2, TWO}, {100, 3, 4, FEW}}},
    {" dsb hsb ", OTHER, OTHER, 0, 3, {{100, 1, 1, ONE}, {100, 2, 2, TWO}, {100, 3, 4, FEW}}},
    {" ro ", OTHER, FEW, 0, 3, {{0, 1, 1, ONE}, {0, 0, 0, FEW}, {100, 1, 19, FEW}}},
    {" lt ", OTHER, MANY, 0, 3, {{100, 11, 19, OTHER}, {10, 1, 1, ONE}, {10, 2, 9, FEW}}},
    {" sgs ", OTHER, MANY, 0, 4, {{0, 2, 2, TWO}, {100, 11, 19, OTHER}, {10, 1, 1, ONE}, {10, 2, 9, FEW}}},
    {" lv prg ", OTHER, OTHER, 0, 3, {{100, 11, 19, ZERO}, {10, 0, 0, ZERO}, {10, 1, 1, ONE}}},
    {" he ", OTHER, OTHER, 1, 2, {{0, 1, 1, ONE}, {0, 2, 2, TWO}}},
    {" ga ", OTHER, OTHER, 0, 4, {{0, 1, 1, ONE}, {0, 2, 2, TWO}, {0, 3, 6, FEW}, {0, 7, 10, MANY}}},
    {" cy ", OTHER, OTHER, 0, 5, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}, {0, 2, 2, TWO}, {0, 3, 3, FEW}, {0, 6, 6, MANY}}},
    {" gd ", OTHER, OTHER, 0, 5, {{0, 1, 1, ONE}, {0, 11, 11, ONE}, {0, 2, 2, TWO}, {0, 12, 12, TWO}, {0, 3, 19, FEW}}},
    {" gv ", OTHER, MANY, 0, 3, {{10, 1, 1, ONE}, {10, 2, 2, TWO}, {20, 0, 0, FEW}}},
    {" br ", OTHER, OTHER, 0, 9, {{0, 0, 0, OTHER}, {MILLION, 0, 0, MANY}, {100, 10, 19, OTHER}, {100, 70, 79, OTHER},
                                  {100, 90, 99, OTHER}, {10, 1, 1, ONE}, {10, 2, 2, TWO}, {10, 3, 4, FEW}, {10, 9, 9, FEW}}},
    {" mt ", OTHER, OTHER, 0, 5, {{0, 0, 0, FEW}, {0, 1, 1, ONE}, {0, 2, 2, TWO}, {100, 3, 10, FEW}, {100, 11, 19, MANY}}},
    {" ar ars ", OTHER, OTHER, 0, 5, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}, {0, 2, 2, TWO}, {100, 3, 10, FEW}, {100, 11, 99, MANY}}},
};
/* clang-format on */

const vx_plural_rule *vx_plural_rule_of(const char *language) {
    vx_language each;
    for ((void)vx_language_parse(language, &each); each.tag[0]; vx_language_widen(&each)) {
        char word[sizeof each.tag + 2];
        snprintf(word, sizeof word, " %s ", each.tag);
        for (size_t i = 0; i < VX_COUNT(rules); i++)
            if (strstr(rules[i].languages, word))
                return &rules[i];
    }
    return &rules[0];
}

vx_plural vx_plural_of(const vx_plural_rule *rule, double number) {
    number = fabs(number);
    if (number != floor(number))
        return number < rule->one_below ? ONE : rule->fraction;
    for (const clause *each = rule->clauses; each < rule->clauses + rule->count; each++) {
        const double rest = each->modulus ? fmod(number, each->modulus) : number;
        if (rest >= each->low && rest <= each->high)
            return each->form;
    }
    return rule->rest;
}
