/* A plug-in whose initialiser is the test's: a function that it has put in `hook`. */

#include "unigrad/plugin.h"

UG_PluginInitializer hook = NULL;

void unigrad_plugin_init(UG_Status* status) {
  if (hook != NULL) hook(status);
}
