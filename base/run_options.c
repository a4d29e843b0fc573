#include "base/run_options.h"

Options emu_options;
