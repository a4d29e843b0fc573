#include "emu/report/listener.h"

Listener *listeners;
bool listener_failed;

void listener_add(Listener *listener) {
  listener->next = listeners;
  listeners = listener;
}
