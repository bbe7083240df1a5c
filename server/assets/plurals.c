/* ICU has these rules too, but its data is several times the size of the server, and changes with
 * its version, which a replay would notice. */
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

enum { MAX_CLAUSES = 5 };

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
    {" pt-PT ", OTHER, OTHER, 0, 1, {{0, 1, 1, ONE}}}, /* and all that are not listed */
    {" id ja km ko lo ms my th vi yue zh ", OTHER, OTHER, 0, 0, {{0}}},
    {" fr hy pt ", OTHER, OTHER, 2, 1, {{0, 0, 1, ONE}}},
    {" am bn fa gu hi kn zu ", OTHER, OTHER, 1, 1, {{0, 0, 1, ONE}}},
    {" is mk ", OTHER, OTHER, 0, 2, {{100, 11, 11, OTHER}, {10, 1, 1, ONE}}},
    {" be ru uk ", MANY, OTHER, 0, 3, {{100, 11, 14, MANY}, {10, 1, 1, ONE}, {10, 2, 4, FEW}}},
    {" bs hr sr ", OTHER, OTHER, 0, 3, {{100, 11, 14, OTHER}, {10, 1, 1, ONE}, {10, 2, 4, FEW}}},
    {" pl ", MANY, OTHER, 0, 3, {{0, 1, 1, ONE}, {100, 12, 14, MANY}, {10, 2, 4, FEW}}},
    {" cs sk ", OTHER, MANY, 0, 2, {{0, 1, 1, ONE}, {0, 2, 4, FEW}}},
    {" sl ", OTHER, FEW, 0, 3, {{100, 1, 1, ONE}, {100, 2, 2, TWO}, {100, 3, 4, FEW}}},
    {" ro ", OTHER, FEW, 0, 3, {{0, 1, 1, ONE}, {0, 0, 0, FEW}, {100, 1, 19, FEW}}},
    {" lt ", OTHER, MANY, 0, 3, {{100, 11, 19, OTHER}, {10, 1, 1, ONE}, {10, 2, 9, FEW}}},
    {" lv ", OTHER, OTHER, 0, 3, {{100, 11, 19, ZERO}, {10, 0, 0, ZERO}, {10, 1, 1, ONE}}},
    {" he ", OTHER, OTHER, 1, 2, {{0, 1, 1, ONE}, {0, 2, 2, TWO}}},
    {" ga ", OTHER, OTHER, 0, 4, {{0, 1, 1, ONE}, {0, 2, 2, TWO}, {0, 3, 6, FEW}, {0, 7, 10, MANY}}},
    {" cy ", OTHER, OTHER, 0, 5, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}, {0, 2, 2, TWO}, {0, 3, 3, FEW}, {0, 6, 6, MANY}}},
    {" ar ", OTHER, OTHER, 0, 5, {{0, 0, 0, ZERO}, {0, 1, 1, ONE}, {0, 2, 2, TWO}, {100, 3, 10, FEW}, {100, 11, 99, MANY}}},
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
