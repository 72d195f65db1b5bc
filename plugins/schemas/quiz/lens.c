#include "lens.h"

#include "text.h"

enum { MOST_SPELLINGS = 4 };

/* Each lens's name, then its synonyms. None ends in "s", because plurals are cut first. */
static const char *const spellings[QUIZ_NO_LENS][MOST_SPELLINGS] = {
    [QUIZ_PURPOSE] = {"purpose", "goal"},
    [QUIZ_RESPONSIBILITY] = {"responsibility", "responsibilitie", "role", "ownership"},
    [QUIZ_INTERACTION] = {"interaction", "flow", "data-flow", "collaboration"},
    [QUIZ_INVARIANT] = {"invariant", "guarantee", "constraint"},
    [QUIZ_TRADEOFF] = {"tradeoff", "trade-off", "design-rationale", "rationale"},
};

const char *quiz_lens_name(enum quiz_lens lens)
{
    return lens == QUIZ_NO_LENS ? NULL : spellings[lens][0];
}

enum quiz_lens quiz_lens_named(ks_span name)
{
    enum quiz_lens lens = 0;
    while (lens < QUIZ_NO_LENS && ks_span_compare(name, ks_span_of(spellings[lens][0])) != 0)
        lens++;
    return lens;
}

static bool spells(ks_span topic, const char *spelling)
{
    size_t i = 0;
    for (; i < topic.size && spelling[i]; i++) {
        bool is_gap = topic.data[i] == '_' || topic.data[i] == ' ';
        if (is_gap ? spelling[i] != '-' : quiz_upper(topic.data[i]) != quiz_upper(spelling[i]))
            return false;
    }
    return i == topic.size && !spelling[i];
}

enum quiz_lens quiz_lens_of_concept(ks_span topic)
{
    topic = quiz_trim(topic);
    while (topic.size && quiz_upper(topic.data[topic.size - 1]) == 'S')
        topic.size--;
    for (enum quiz_lens lens = 0; lens < QUIZ_NO_LENS; lens++)
        for (size_t i = 0; i < MOST_SPELLINGS && spellings[lens][i]; i++)
            if (spells(topic, spellings[lens][i]))
                return lens;
    return QUIZ_NO_LENS;
}
