/* A game's own functions, with names that the core and jansson also use. Neither may call them. */
#include <stdlib.h>

#define OWN(name)                                                                                  \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

OWN(call_begin)
OWN(json_delete)
OWN(json_loadb)
