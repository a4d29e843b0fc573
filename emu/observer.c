#include "emu/observer.h"

Observer *observers;

void observer_add(Observer *observer) {
  observer->next = observers;
  observers = observer;
}
