/* Gives the API calls that Python makes their lines. tools/python/cuemu/_callers.py finds them.
 *
 * A ctypes callback would not do: a destructor may free memory while an exception is on its way,
 * and the callback would lose that exception. The few functions of Python's stable ABI are looked
 * up in the process, so the build needs no Python. */
#include "emu/execute/tasks/queue.h"
#include "runtime/core/api.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef struct PyObject PyObject;

#define PYTHON_FUNCTIONS(X)                                                                        \
  X(int, PyGILState_Ensure, (void))                                                                \
  X(void, PyGILState_Release, (int))                                                               \
  X(void *, PyGILState_GetThisThreadState, (void))                                                 \
  X(void, PyErr_Fetch, (PyObject **, PyObject **, PyObject **))                                    \
  X(void, PyErr_Restore, (PyObject *, PyObject *, PyObject *))                                     \
  X(int, PyErr_ExceptionMatches, (PyObject *))                                                     \
  X(void, PyErr_SetInterrupt, (void))                                                              \
  X(PyObject *, PyObject_CallObject, (PyObject *, PyObject *))                                     \
  X(void *, PyLong_AsVoidPtr, (PyObject *))                                                        \
  X(void, Py_DecRef, (PyObject *))
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define AS_MEMBER(result, name, parameters) result(*name) parameters;
static struct {
  PYTHON_FUNCTIONS(AS_MEMBER)
  PyObject **interrupt;
} python;

static _Atomic(PyObject *) locator;

/* Python's lock is taken only for the calls that a report may name. */
static bool may_be_reported(const char *name) {
  static const char *const parts[] = {"Alloc",  "Malloc", "Free",    "Memcpy",
                                      "Memset", "Launch", "Register"};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (strstr(name, parts[i])) return true;
  return false;
}

static const CuemuSite *ask(PyObject *function) {
  PyObject *type, *value, *traceback;
  python.PyErr_Fetch(&type, &value, &traceback);
  PyObject *answer = python.PyObject_CallObject(function, NULL);
  const CuemuSite *site = answer ? python.PyLong_AsVoidPtr(answer) : NULL;
  if (!answer && python.PyErr_ExceptionMatches(*python.interrupt)) python.PyErr_SetInterrupt();
  python.Py_DecRef(answer);
  python.PyErr_Restore(type, value, traceback);
  return site;
}

static const CuemuSite *find_caller(const char *name) {
  PyObject *function = locator;
  if (!function || current_task || !may_be_reported(name) ||
      !python.PyGILState_GetThisThreadState())
    return NULL;
  int state = python.PyGILState_Ensure();
  const CuemuSite *site = ask(function);
  python.PyGILState_Release(state);
  return site;
}

static void *look_up(const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  if (!address) emu_fail("this Python is not supported, since it lacks %s", name);
  return address;
}

/* `function` returns a result of cuemu_python_site. */
void cuemu_python_start(PyObject *function) {
#define LOOK_UP(result, name, parameters) python.name = look_up(#name);
  PYTHON_FUNCTIONS(LOOK_UP)
  python.interrupt = look_up("PyExc_KeyboardInterrupt");
  locator = function;
  api_find_caller = find_caller;
  calling_threads.others_are_idle = true;
  /* Python has a buffer of its own, and what kernels print has to keep its place. */
  setlinebuf(stdout);
}

/* Python's objects go on freeing memory after Python can no longer run code. */
void cuemu_python_stop(void) { locator = NULL; }

/* Files and sites last as long as the process, since the final report refers to them. */
const CuemuFile *cuemu_python_file(const char *name, const char *path, const char *text) {
  CuemuFile *file = emu_alloc(sizeof *file);
  *file = (CuemuFile){emu_format("%s", name), emu_format("%s", path),
                      *text ? emu_format("%s", text) : NULL};
  return file;
}

const CuemuSite *cuemu_python_site(const CuemuFile *file, const char *function, uint32_t line,
                                   uint32_t column) {
  CuemuSite *site = emu_alloc(sizeof *site);
  *site = (CuemuSite){file, emu_format("%s", function), line, column, .flags = SITE_PYTHON};
  return site;
}
