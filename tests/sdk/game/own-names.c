/* A game's own functions, with names that the core and its libraries also use, and must not call.
 */
#include <stdlib.h>

#define OWN(name)                                                                                  \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

OWN(call_begin)
OWN(initialize)
OWN(json_delete)
OWN(json_loadb)
OWN(z_errmsg)
