#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/steering.h"

Steering steering;
Observer *observers;
bool observers_hear_atomics;

void observer_add(Observer *observer) {
  observer->next = observers;
  observers = observer;
  observers_hear_atomics |= observer->applied != NULL;
}
