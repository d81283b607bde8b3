/* A library that needs a plug-in, and is none itself. */

#include "unigrad/plugin.h"

extern UG_PluginInitializer hook;

int32_t is_hooked(void) { return hook != NULL; }
