/* A plug-in that registers nothing, as a valid argument for UG_LoadPlugin. */

#include "unigrad/plugin.h"

void unigrad_plugin_init(UG_Status* status) { (void)status; }
