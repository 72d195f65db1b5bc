/* The seeds reach every migration field and every pruning rule. */
#include "support/fuzz.h"

#define CATALOGUE                                                                                  \
    "{'gameId': 'g', 'saveVersion': 3, 'startRoom': 'a', 'items': ['i', '1'], 'places': ['p'],"    \
    " 'rooms': {'a': {'name': 'A', 'props': {'p': ['s']}, 'actors': ['c']}, '2': {}},"             \
    " 'characters': {'c': {'room': 'a'}, 'd': {}}, 'players': {'h': {}, 'k': {'room': 'x'}},"      \
    " 'scripts': {'s': {'steps': ['t']}, 'u': {'length': 1}},"                                     \
    " 'migrations': [{'from': 1, 'renameFlag': {'f': '0'}, 'dropFlag': ['g'],"                     \
    "   'renameItem': {'j': 'i'}, 'dropItem': ['k'], 'renameRoom': {'b': 'a', 'c': '2'},"          \
    "   'renameProp': {'a.q': 'a.p'}, 'renameActor': {'a.d': 'a.c'}, 'renamePlace': {'q': 'p'}},"  \
    "  {'from': 2, 'renameCounter': {'a': 'b'}, 'dropCounter': ['c'], 'renameSeen': {'a': 'b'},"   \
    "   'dropSeen': ['c'], 'renameScript': {'r': 's'}, 'dropScript': ['v'],"                       \
    "   'renameScriptStep': {'s': {'u': 't'}}, 'renameCharacter': {'e': 'c'},"                     \
    "   'renamePlayer': {'g': 'h'}}]}"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A record holds either form of save, so one slot reaches the whole decoder. */
    return fuzz_slot("'codec': {'plugin': 'adventure', 'record': true, 'catalogue': " CATALOGUE "}",
                     data, size);
}
