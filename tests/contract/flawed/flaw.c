#include "flaw.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const ks_option flaw_options[] = {
    {"flaw", KS_KIND_TEXT, 0, "How to be broken; by default, in no way"},
    {"root", KS_KIND_TEXT, KS_OPTION_PATH, "The backend's folder"},
    {0},
};

bool has_flaw(const void *self, const char *flaw)
{
    return strcmp(ks_value_get_text(self, "/flaw", ""), flaw) == 0;
}

ks_status flaw_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    if (has_flaw(options, "crashes"))
        raise(SIGABRT);
    if (has_flaw(options, "exits"))
        _Exit(0);
    if (has_flaw(options, "chatters"))
        dprintf(STDOUT_FILENO, "hello\n");
    while (has_flaw(options, "hangs"))
        pause();
    *self = ks_value_retain(options);
    return KS_OK;
}

void flaw_close(void *self)
{
    ks_value_release(self);
}
