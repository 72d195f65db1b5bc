#include <keepsake/text.h>

/* Only this many letters of a word are compared. */
enum { LONGEST = 48 };

struct word {
    char letters[LONGEST];
    size_t size;
};

/* Ignore case, and the difference between "-" and "_". */
static struct word fold(const char *text)
{
    struct word word = {0};
    for (; text && *text && word.size < LONGEST; text++) {
        int letter = *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text;
        word.letters[word.size++] = (char)(letter == '-' ? '_' : letter);
    }
    return word;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static unsigned distance(const struct word *a, const struct word *b)
{
    unsigned char edits[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= LONGEST; i++)
        edits[i][0] = edits[0][i] = (unsigned char)i;
    for (size_t i = 0; i < a->size; i++) {
        for (size_t j = 0; j < b->size; j++) {
            unsigned best = least(edits[i][j + 1], edits[i + 1][j]) + 1;
            best = least(best, edits[i][j] + (a->letters[i] != b->letters[j]));
            if (i && j && a->letters[i] == b->letters[j - 1] && a->letters[i - 1] == b->letters[j])
                best = least(best, edits[i - 1][j - 1] + 1);
            edits[i + 1][j + 1] = (unsigned char)best;
        }
    }
    return edits[a->size][b->size];
}

const char *ks_text_nearest(const char *word, const char *const *words)
{
    struct word typed = fold(word);
    const char *nearest = NULL;
    unsigned fewest = LONGEST + 1;
    for (; words && *words; words++) {
        struct word candidate = fold(*words);
        unsigned edits = distance(&typed, &candidate);
        if (edits < fewest) {
            fewest = edits;
            nearest = *words;
        }
    }
    return nearest;
}
