/* cuemu smi: what the stand-in for nvidia-smi runs. It describes the devices that a program would
 * find in this shell. They have no sensors and no driver, so those fields are N/A. */
#include "base/identity.h"
#include "base/os.h"
#include "tools/common/tool.h"
#include "tools/stand_in/flags.h"
#include <string.h>

static const char usage[] =
    "usage: nvidia-smi [options]\n\n"
    "Describes the emulated devices. --devices and --device-memory in CUEMU_OPTIONS change "
    "them.\n\n"
    "  -L, --list-gpus           prints a line for each device\n"
    "  -q, --query               prints a list of each device's properties\n"
    "  -i, --id N,...            chooses devices by index, UUID or bus\n"
    "  --query-gpu FIELD,...     prints fields such as name, compute_cap and memory.total\n"
    "  --query-compute-apps ...  prints only a header, since processes are not listed\n"
    "  --format csv[,noheader][,nounits]\n";

enum { STATUS_NOT_FOUND = 6, UUID_BYTES = 16 };

typedef struct {
  const char *list, *query, *fields, *process_fields, *format;
  GPtrArray *ids;
} SmiOptions;

#define AT(field) (int)offsetof(SmiOptions, field)
static const Flag flags[] = {
    {"list-gpus", SWITCH, AT(list), NULL, "L"},
    {"query", SWITCH, AT(query), NULL, "q"},
    {"query", SWITCH, AT(query), NULL, "a"},
    {"id", LIST, AT(ids), NULL, "i"},
    {"query-gpu", VALUE, AT(fields), NULL, NULL},
    {"query-compute-apps", VALUE, AT(process_fields), NULL, NULL},
    {"format", VALUE, AT(format), NULL, NULL},
    {"display", VALUE, UNHEEDED, NULL, "d"},
    {"loop", VALUE, UNHEEDED, NULL, "l"},
    {"loop-ms", VALUE, UNHEEDED, NULL, "lms"},
    {"filename", VALUE, UNHEEDED, NULL, "f"},
    {"xml-format", SWITCH, UNHEEDED, NULL, "x"},
    {"persistence-mode", VALUE, UNHEEDED, NULL, "pm"},
    {"power-limit", VALUE, UNHEEDED, NULL, "pl"},
    {"lock-gpu-clocks", VALUE, UNHEEDED, NULL, "lgc"},
    {"reset-gpu-clocks", SWITCH, UNHEEDED, NULL, "rgc"},
    {"compute-mode", VALUE, UNHEEDED, NULL, "c"},
    {"help", SWITCH, HELP, NULL, "h"},
    {"version", SWITCH, VERSION, NULL, NULL},
};

/* A device is a table from the names of its fields to their values. */
typedef GHashTable Device;

static char *uuid_of(unsigned number) {
  unsigned char bytes[UUID_BYTES] = DEVICE_UUID;
  bytes[UUID_BYTES - 1] = (unsigned char)number;
  GString *text = g_string_new("GPU");
  for (unsigned i = 0; i < UUID_BYTES; i++)
    g_string_append_printf(text, "%s%02x", !i || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                           bytes[i]);
  return g_string_free(text, false);
}

static char *time_now(const char *format) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  return g_date_time_format(now, format);
}

static Device *describe(unsigned number, unsigned count, uint64_t mebibytes) {
  char *memory = g_strdup_printf("%llu", (unsigned long long)mebibytes);
  char *fields[][2] = {{"index", g_strdup_printf("%u", number)},
                       {"count", g_strdup_printf("%u", count)},
                       {"name", DEVICE_NAME},
                       {"uuid", uuid_of(number)},
                       {"pci.bus_id", g_strdup_printf("00000000:%02X:00.0", number + 1)},
                       {"compute_cap", g_strdup_printf("%d.%d", DEVICE_MAJOR, DEVICE_MINOR)},
                       {"compute_mode", "Default"},
                       {"memory.total", memory},
                       {"memory.free", memory},
                       {"memory.used", "0"}, /* each process has the whole device to itself */
                       {"timestamp", time_now("%Y/%m/%d %H:%M:%S.000")}};
  Device *device = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    g_hash_table_insert(device, fields[i][0], fields[i][1]);
  return device;
}

static const char *field(Device *device, const char *name) {
  return g_hash_table_lookup(device, name);
}

static bool is_chosen(Device *device, GPtrArray *ids) {
  static const char *const keys[] = {"index", "uuid", "pci.bus_id"};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (g_ptr_array_find_with_equal_func(ids, field(device, keys[i]), g_str_equal, NULL))
      return true;
  return !ids->len;
}

static GPtrArray *chosen_devices(const SmiOptions *options) {
  g_autoptr(GPtrArray) none = g_ptr_array_new(), ids = flag_items(options->ids);
  Options run = options_in_effect(none);
  uint64_t mebibytes = os_physical_memory() >> 20;
  if (run.device_memory) mebibytes = smaller(mebibytes, run.device_memory);
  unsigned count = run.devices ? run.devices : 1;
  GPtrArray *devices = g_ptr_array_new();
  for (unsigned number = 0; number < count; number++) {
    Device *device = describe(number, count, mebibytes);
    if (is_chosen(device, ids)) g_ptr_array_add(devices, device);
  }
  return devices;
}

/* ---- CSV ---- */

/* The families of fields that NVIDIA's tool knows, and their units. The first that fits counts. */
static const struct Family {
  const char *names, *unit;
} families[] = {
    {"memory\\..*|used_gpu_memory", "MiB"},
    {"utilization\\..*|fan\\.speed", "%"},
    {"power\\.(draw.*|.*limit)|enforced\\.power\\.limit", "W"},
    {"clocks\\..*", "MHz"},
    {"index|count|name|uuid|serial|timestamp|pstate|pid|process_name|gpu_.*|compute_(cap|mode)|"
     ".*_version|display_.*|persistence_mode|(pci|pcie|temperature|power|ecc|mig|inforom|"
     "accounting|encoder|retired_pages|driver_model|clocks_[a-z_]*)\\..*",
     NULL}};

static const char *unit_of(const char *name) {
  for (const struct Family *family = families; family < families + COUNT_OF(families); family++) {
    g_autofree char *whole = g_strdup_printf("^(%s)$", family->names);
    if (g_regex_match_simple(whole, name, 0, 0)) return family->unit;
  }
  fail("nvidia-smi has no field '%s'", name);
}

static const char *usual_name(const char *name) {
  static const char *const aliases[][2] = {{"gpu_name", "name"},
                                           {"gpu_uuid", "uuid"},
                                           {"gpu_bus_id", "pci.bus_id"},
                                           {"used_memory", "used_gpu_memory"}};
  for (size_t i = 0; i < COUNT_OF(aliases); i++)
    if (strcmp(name, aliases[i][0]) == 0) return aliases[i][1];
  return name;
}

/* Without a device, this is the header. */
static char *csv_line(char **names, Device *device, bool has_units) {
  GString *line = g_string_new("");
  for (char **at = names; *at; at++) {
    const char *name = usual_name(g_strstrip(*at)), *unit = unit_of(name);
    const char *value = device ? field(device, name) : name;
    g_string_append_printf(line, "%s%s", at == names ? "" : ", ", value ? value : "[N/A]");
    if (unit && !device) g_string_append_printf(line, " [%s]", unit);
    if (unit && device && value && has_units) g_string_append_printf(line, " %s", unit);
  }
  return g_string_free(line, false);
}

static void print_csv(const SmiOptions *options, const GPtrArray *devices) {
  const char *format = options->format ? options->format : "csv";
  if (!g_regex_match_simple("^((csv|noheader|nounits)(, *|$))+$", format, 0, 0))
    fail("--format takes csv, noheader and nounits, not '%s'", format);
  g_auto(GStrv) names =
      g_strsplit(options->fields ? options->fields : options->process_fields, ",", -1);
  const char *header = csv_line(names, NULL, true);
  if (!strstr(format, "noheader")) puts(header);
  for (guint i = 0; options->fields && i < devices->len; i++)
    puts(csv_line(names, devices->pdata[i], !strstr(format, "nounits")));
}

/* ---- Text ---- */

#define EQUALS "========================================="
#define DASHES "-----------------------------------------"
#define WHOLE_RULE "+" DASHES "-------" DASHES "+\n"
#define COLUMN_RULE "+" DASHES "+------------------------+----------------------+\n"

static char *cuda_version(void) {
  return g_strdup_printf("%d.%d", DEVICE_CUDA_VERSION / 1000, DEVICE_CUDA_VERSION % 1000 / 10);
}

static void print_row(const char *left, const char *middle, const char *right) {
  printf("| %-39s | %22s | %20s |\n", left, middle, right);
}

static void print_device_rows(Device *device) {
  g_autofree char *name =
      g_strdup_printf("%3s  %-30s N/A", field(device, "index"), field(device, "name"));
  g_autofree char *bus = g_strconcat(field(device, "pci.bus_id"), " Off", NULL);
  g_autofree char *memory = g_strdup_printf("%sMiB / %6sMiB", field(device, "memory.used"),
                                            field(device, "memory.total"));
  print_row(name, bus, "N/A");
  print_row("N/A   N/A   N/A             N/A /  N/A", memory, "N/A      Default");
  print_row("", "", "N/A");
  fputs(COLUMN_RULE, stdout);
}

static void print_summary(const GPtrArray *devices) {
  printf("%s\n" WHOLE_RULE
         "| NVIDIA-SMI %-22s Driver Version: %-14s CUDA Version: %-8s |\n" COLUMN_RULE,
         time_now("%c"), "(cuemu " CUEMU_VERSION ")", "N/A", cuda_version());
  print_row("GPU  Name                 Persistence-M", "Bus-Id          Disp.A",
            "Volatile Uncorr. ECC");
  print_row("Fan  Temp   Perf          Pwr:Usage/Cap", "Memory-Usage", "GPU-Util  Compute M.");
  print_row("", "", "MIG M.");
  puts("|" EQUALS "+========================+======================|");
  for (guint i = 0; i < devices->len; i++) print_device_rows(devices->pdata[i]);
  printf("\n" WHOLE_RULE "| %-87s |\n|" EQUALS "=======" EQUALS "|\n| %-87s |\n" WHOLE_RULE,
         "Processes:", " Not listed: each process has emulated devices of its own");
}

static void print_property(int depth, const char *label, const char *value, const char *unit) {
  printf("%*s%-*s: %s%s\n", 4 * depth, "", 55 - 4 * depth, label, value, unit);
}

static void print_properties(const GPtrArray *devices) {
  puts("\n==============NVSMI LOG==============\n");
  print_property(0, "Timestamp", time_now("%c"), "");
  print_property(0, "Driver Version", "N/A", "");
  print_property(0, "CUDA Version", cuda_version(), "\n");
  print_property(0, "Attached GPUs", field(devices->pdata[0], "count"), "");
  for (guint i = 0; i < devices->len; i++) {
    Device *device = devices->pdata[i];
    printf("GPU %s\n", field(device, "pci.bus_id"));
    print_property(1, "Product Name", field(device, "name"), "");
    print_property(1, "GPU UUID", field(device, "uuid"), "");
    puts("    FB Memory Usage");
    print_property(2, "Total", field(device, "memory.total"), " MiB");
    print_property(2, "Used", field(device, "memory.used"), " MiB");
    print_property(2, "Free", field(device, "memory.free"), " MiB");
    print_property(1, "Compute Mode", field(device, "compute_mode"), "\n");
  }
}

static void print_list(const GPtrArray *devices) {
  for (guint i = 0; i < devices->len; i++)
    printf("GPU %s: %s (UUID: %s)\n", field(devices->pdata[i], "index"),
           field(devices->pdata[i], "name"), field(devices->pdata[i], "uuid"));
}

COMMAND(smi, "describes the emulated devices, as nvidia-smi would") {
  static const Syntax syntax = {"nvidia-smi", usage, flags, COUNT_OF(flags)};
  SmiOptions options = {0};
  g_autoptr(GPtrArray) unheeded = g_ptr_array_new();
  words = flags_parse(&syntax, words, &options, unheeded);
  if (*words) fail("cuemu does not support 'nvidia-smi %s'", *words);
  for (guint i = 0; i < unheeded->len; i++)
    fprintf(stderr,
            "cuemu: note: cuemu does not support nvidia-smi's --%s, and goes on without it\n",
            (char *)unheeded->pdata[i]);
  g_autoptr(GPtrArray) devices = chosen_devices(&options);
  if (!devices->len) {
    puts("No devices were found");
    return STATUS_NOT_FOUND;
  }
  if (options.fields || options.process_fields)
    print_csv(&options, devices);
  else
    (options.list ? print_list : options.query ? print_properties : print_summary)(devices);
  return 0;
}
