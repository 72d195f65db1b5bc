/* Plugins that are sound unless their option `flaw` names a way to be broken. */
#ifndef FLAWED_FLAW_H
#define FLAWED_FLAW_H

#include <keepsake/plugin.h>

extern const ks_option flaw_options[];

/* The instance is the object of options. */
ks_status flaw_open(ks_call *call, const ks_value *options, void **self, ks_error **err);
void flaw_close(void *self);

bool has_flaw(const void *self, const char *flaw);

#define FLAWED_PLUGIN(type, plugin_kind)                                                           \
    {                                                                                              \
        .size = sizeof(type), .abi = KS_ABI, .kind = (plugin_kind),                                \
        .flags = (plugin_kind) == KS_PLUGIN_BACKEND ? 0 : KS_PLUGIN_EXACT, .name = "flawed",       \
        .summary = "Broken on purpose", .options = flaw_options, .open = flaw_open,                \
        .close = flaw_close,                                                                       \
    }

#endif
